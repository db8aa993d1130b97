"""An audit's report, in a browser."""

import pytest
from playwright.sync_api import expect

from support import faulty_levels
from support.commands import cli
from support.pages import assert_fits_a_phone
from support.playing import write_level


@pytest.mark.slow
def test_the_report_shows_a_finding_explains_its_columns_and_fits_a_phone(page, tmp_path):
    file = write_level(tmp_path, faulty_levels.free_win().to_data(), "free.sim.json")
    done = cli("audit", file, "--workers", 1, "--budget", 5000, "--report", "audit.html", cwd=tmp_path)
    assert done.returncode == 1
    page.goto((tmp_path / "audit.html").as_uri())
    expect(page.get_by_text("it is won with no input").last).to_be_visible()
    page.get_by_text("What the columns mean").click()
    expect(page.get_by_text("The least ink that any win used")).to_be_visible()
    assert_fits_a_phone(page)
