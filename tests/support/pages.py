"""Checks that hold for any page of ours."""

from support.accessibility import small_targets, text_contrasts

PHONE = {"width": 360, "height": 700}


def assert_fits_a_phone(page):
    """Checks the page's width, the size of its touch targets and the contrast of its text."""
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert small_targets(page) == []
    assert [(text, ratio) for text, ratio in text_contrasts(page) if ratio < 4.5] == []
