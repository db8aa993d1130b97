"""Builds the service's own pages. Each is one file that asks nothing of any other server."""

from functools import cache

from simcore.viewer.bundle import read_asset
from simcore.viewer.html_page import page


@cache
def front_page() -> str:
    return page("Run and verify", [read_asset("service/front.html")], "service/front-page.js", live=True)


@cache
def api_page() -> str:
    return page("API", [read_asset("service/api.html")], "service/api-page.js", live=True)
