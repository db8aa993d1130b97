"""The service's front page and API page, in a browser, on a server that has a token."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import simcore
from simcore.service.api import create_app
from simcore.service.server import Server
from simcore.service.store import Store, Summary
from support.pages import assert_fits_a_phone
from support.paths import ROOT
from support.scenarios import scenario
from support.service import edited

pytestmark = pytest.mark.slow

CUP = ROOT / "replays" / "cup.replay"
WALK = """
script = [{ tick = 0, press = "right" }]
expect.outcome = "won"
level.tiles.rows = ["@....G", "######"]
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store", 1 << 20)


@pytest.fixture
def server(pool, store):
    """Its `close` stops it early."""
    with ExitStack() as stack:
        stack.url = stack.enter_context(Server(token="sesame").running(create_app(store, pool, 8)))
        yield stack


@pytest.fixture
def page(browser, server):
    """The front page. The test fails if a script throws, or if anything is asked of another server."""
    context, faults = browser.new_context(http_credentials={"username": "me", "password": "sesame"}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: sent.url.startswith((server.url, "data:")) or faults.append(sent.url))
    page = context.new_page()
    page.goto(server.url)
    yield page
    context.close()
    assert faults == []


def run(page, text):
    page.get_by_label("Scenario").fill(text)
    page.get_by_role("button", name="Run").click()


def upload(page, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(files)


def opened_by(control):
    with control.page.context.expect_page() as opening:
        control.click()
    return opening.value


def test_a_scenario_is_pasted_mended_run_and_watched(page, store, server):
    result = page.get_by_role("article")
    page.get_by_role("button", name="Use an example").click()
    page.keyboard.press("Control+Enter")
    expect(result).to_contain_text("ranwon at tick")
    run(page, WALK.replace("right", "rigth"))
    expect(result).to_contain_text("script[0].press: unknown key 'rigth'")
    run(page, WALK.replace("right", "jump"))
    expect(result).to_contain_text("expect.outcome: expected won")
    expect(page.get_by_role("listitem")).to_have_text([re.compile("undecided"), re.compile("won")])
    viewer = opened_by(result.get_by_role("link", name="Watch"))
    expect(viewer.locator("#outcome")).to_contain_text("undecided")
    expect(viewer.locator("#tick")).not_to_have_value("0")
    page.get_by_role("link", name="API").click()
    page.get_by_role("link", name="Replays").click()
    expect(page.get_by_label("Scenario")).to_have_value(WALK.replace("right", "jump"))

    newest = page.get_by_role("listitem").first
    short_id = newest.locator("label").inner_text().split()[0]
    file = store.file(short_id)
    assert page.request.get(f"{server.url}/v1/replays/{short_id}").body() == file.read_bytes()
    twin = file.with_stem(short_id.ljust(64, "0"))
    twin.touch()
    assert "several ids" in page.request.get(f"{server.url}/v1/replays/{short_id}").json()["error"]
    file.unlink()
    gone = opened_by(newest.get_by_role("link", name="Watch"))
    expect(gone.get_by_role("heading")).to_have_text("Not found")
    gone.get_by_role("link", name="Home").click()
    expect(gone.get_by_role("heading", name="Stored replays")).to_be_visible()


def test_files_are_verified_or_run_and_two_are_compared(page, tmp_path):
    files = {
        "cup": CUP.read_bytes(),  # A replay is known by its content.
        "forged.replay": edited(CUP.read_bytes(), footer={"outcome": "lost"}),
        "walk.toml": WALK.encode("utf-16"),
        "&lt;idle&gt; é.toml": WALK.replace("right", "jump").encode(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    upload(page, [tmp_path / name for name in files])
    results = ["é.tomlbroke its expect", "walk.tomlran", "forged.replaynot verified", "cupverified"]
    expect(page.get_by_role("article")).to_contain_text(results)
    expect(page.get_by_role("listitem")).to_contain_text(["&lt;idle&gt; é.toml", "walk.toml", "cup"])
    assert_fits_a_phone(page)

    compare = page.get_by_role("button", name="Compare")
    page.get_by_label("cup").check()
    expect(compare).to_be_disabled()
    page.get_by_label("walk.toml").check()
    page.get_by_label("idle").check()
    expect(page.get_by_label("cup")).not_to_be_checked()
    viewer = opened_by(compare)
    expect(viewer.locator("#verdict")).to_contain_text("outcome")
    expect(viewer.locator("#title")).to_have_text(re.compile(r"walk.toml \(\w{8}\) and &lt;idle&gt; é.toml"))


@pytest.mark.chromium_only
def test_a_dropped_replay_is_stored_and_downloads_whole(page):
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "a"));
            return transfer;
        }""",
        list(CUP.read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    with page.expect_download() as download:
        page.get_by_role("listitem").get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == CUP.read_bytes()


def test_the_list_is_paged_and_says_when_the_store_is_full_or_the_server_gone(page, store, server, tmp_path):
    for ticks in range(53):
        replay = simcore.run(scenario({}, ticks=ticks))
        replay.save(tmp_path / "one.replay")
        store.add(Summary.of(replay), tmp_path / "one.replay", None)
    (tmp_path / "store" / "ballast").write_bytes(bytes(store.quota.limit - store.quota.measure()))
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("listitem")).to_have_count(50)
    page.get_by_role("button", name="Show older").click()
    expect(page.get_by_role("listitem")).to_have_count(53)
    expect(page.get_by_role("button", name="Show older")).to_be_hidden()
    expect(page.locator("#usage")).to_have_text("The store holds 1 MB of its 1 MB.")
    run(page, WALK)
    expect(page.get_by_role("article")).to_contain_text("the store is full")
    server.close()
    run(page, WALK)
    expect(page.get_by_role("article")).to_contain_text("The server does not answer")


def test_the_api_page_shows_every_route_and_sends_them(page, store):
    page.get_by_role("link", name="API").click()
    paths = create_app(store, type("Idle", (), {"workers": 1})(), 1).openapi()["paths"]
    routes = [method.upper() + path for path, methods in paths.items() for method in methods]
    expect(page.locator("#routes summary")).to_contain_text(routes)

    def send(route, **fields):
        card = page.locator(f"#{route}")
        card.locator("summary").click()
        for name, value in fields.items():
            card.get_by_label(name, exact=True).fill(value)
        card.get_by_role("button", name="Send").click()
        return card

    card = send("run_scenario", name="it's mine")
    expect(card.get_by_role("status")).to_contain_text('"outcome": "won"')
    expect(card).to_contain_text("/v1/runs?name=it%27s+mine'")
    (stored,), _ = store.list_page("", 9)
    expect(send("diff_replays", id=stored.id, other=stored.id)).to_contain_text('"verdict": "identical"')
    expect(send("fetch_replay", id="nothing")).to_contain_text("Status 404")
    card.get_by_role("link", name="Scenario").click()
    page.locator("#Scenario").get_by_role("link", name="Level").click()
    expect(page.locator("#Level").get_by_text("gravity", exact=True)).to_be_visible()
    assert_fits_a_phone(page)
