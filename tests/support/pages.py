"""Checks that hold for any page of ours."""

PHONE = {"width": 360, "height": 700}


def assert_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
