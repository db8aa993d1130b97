"""`explore` gives a program a suite, and `solve` wins it."""

import io
import json
import re
import sys
import tomllib
from base64 import b64decode
from pathlib import Path

import pytest
from PIL import Image

import simcore
from programs.games import loop, scenario, write
from simcore import limits
from simcore.search.core.budget import Budget
from simcore.search.explore.archive import Archive
from simcore.search.explore.explorer import Explorer
from simcore.search.explore.exploring import explore_in
from simcore.search.explore.parts import Parts
from simcore.search.explore.report import exploration_page
from simcore.search.explore.suite import choose_tests
from simcore.search.explore.walker import GRID, Walk, Walker, Way
from simcore.subjects import subject_of
from simcore.subjects.protocol import Coverage
from support.commands import cli

pytestmark = pytest.mark.slow

# A small button opens the shop, where Return and Escape in one frame crash.
SHOP = loop(
    """
    button, shop, coins = pygame.Rect(131, 7, 3, 3), None, 0
    def open_shop():
        return {"sword": 3}
    def buy():
        global coins
        coins -= shop["sword"]
    def cheat():
        global coins
        coins = 99
    """,
    """
    keys = [event.key for event in events if event.type == pygame.KEYDOWN]
    for event in events:
        if event.type == pygame.MOUSEBUTTONDOWN and button.collidepoint(event.pos):
            shop = open_shop()
    if shop:
        if pygame.K_ESCAPE in keys:
            shop = {}
        if pygame.K_RETURN in keys:
            buy()
    """,
)


def explored(folder, *options, status=1):
    done = cli("explore", "main.py", "-o", "tests", "--budget", 16_000, "--json", *options, cwd=folder)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def texts(folder):
    return {file.name: file.read_text() for file in (folder / "tests").glob("*.toml")}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("shop"), SHOP)
    return folder, explored(folder, "--workers", 1, "--report", "report.html")


def test_a_crash_behind_a_button_is_shrunk_to_a_failing_test(shop):
    folder, result = shop
    [finding] = result["findings"]
    assert finding["kind"] == "crash" and "KeyError: 'sword'" in finding["text"]
    keys = [item for item in finding["scenario"]["script"] if "hold" in item]
    assert {item["hold"] for item in keys} == {"return", "escape"} and len(finding["scenario"]["script"]) <= 6
    [test] = (folder / "tests").glob("crash-key-error-*.sim.toml")
    assert "KeyError" in cli("run", test).stderr


def test_the_suite_passes_and_runs_all_but_the_code_that_nothing_calls(shop):
    folder, result = shop
    passing = [test for test in result["tests"] if "crash" not in test]
    assert all("only this test ran" in (folder / test).read_text() for test in passing)
    done = cli("test", *passing, "--coverage", "suite.lcov", "--workers", 1, cwd=folder)
    assert done.returncode == 0 and f"{result['coverage']:.0%}" in done.stdout
    rows = (folder / "suite.lcov").read_text().splitlines()
    missed = [
        SHOP.splitlines()[int(row[3:-2]) - 1] for row in rows if row.startswith("DA") and row[-2:] == ",0"
    ]
    assert rows[0] == "SF:main.py" and missed == ["    coins = 99"]
    assert result["coverage"] == (result["statements"] - 1) / result["statements"]
    report = (folder / "report.html").read_text()
    assert "<td>cheat (main.py:" in report and "data:image/webp" in report


def test_two_workers_write_the_same_suite_and_a_second_run_adds_only_new_code(shop, tmp_path):
    write(tmp_path, SHOP)
    explored(tmp_path, "--workers", 2)
    assert texts(tmp_path) == (old := texts(shop[0]))
    write(tmp_path, SHOP.replace("    if shop:", "    if pygame.K_c in keys:\n        cheat()\n    if shop:"))
    result = explored(tmp_path, "--workers", 1, "--budget", 8000)
    assert [name for name in result["tests"] if "crash" not in name] == [str(Path("tests/cheat.sim.toml"))]
    assert old.items() <= texts(tmp_path).items()
    assert [item["hold"] for item in tomllib.loads(texts(tmp_path)["cheat.sim.toml"])["script"]] == ["c"]


def test_it_waits_types_and_varies_the_seed(tmp_path):
    each = """
        if frame == 20 and piece != safe: [][0]
        if any(event.type == pygame.KEYDOWN and event.unicode.isalpha() for event in events): {}[0]
        idle = 0 if events else idle + 1
        if idle == 400: 1 / 0
    """
    setup = "import random\npiece, safe, idle = random.random(), random.Random(0).random(), 0"
    with (
        Budget(16_000, workers=1) as budget,
        Explorer(budget, scenario(tmp_path, loop(setup, each)), 0) as explorer,
    ):
        for _ in explorer.walks():
            if len(explorer.archive.sightings) == 3:
                break
    causes = {place.partition(",")[0] for _, place in explorer.archive.sightings}
    assert causes == {"IndexError", "KeyError", "ZeroDivisionError"}


def test_cheap_drawing_spares_what_the_game_looks_at(tmp_path):
    setup = "screen, canvas = pygame.display.set_mode((400, 400)), pygame.Surface((400, 400))"
    each = """
        canvas.fill((frame, 0, 0))
        width = pygame.draw.rect(screen, "red", (0, 0, 30, 30)).width
        blank = getattr(canvas, "get_clip")().width == 0
    """
    with subject_of(scenario(tmp_path, loop(setup, each))).scout() as scout:
        scout.play([], 20)
        assert (scout.variable("width"), scout.variable("blank")) == (30, True)


def test_what_is_made_anew_on_every_frame_is_made_once_unless_the_game_reads_it(tmp_path):
    setup = "tile, last = pygame.Surface((4, 4)), (None, None)"
    each = """
        tile.fill((frame, 0, 0))
        shown, read = pygame.transform.scale(tile, (300, 300)), pygame.transform.scale(tile, (400, 400))
        red, reused = read.get_at((0, 0))[0], shown is last[0]
        last = shown, read
    """
    with subject_of(scenario(tmp_path, loop(setup, each))).scout() as scout:
        scout.play([], 20)
        assert (scout.variable("red"), scout.variable("reused")) == (20, True)


def test_a_fall_is_no_new_ground_and_a_descent_is(tmp_path):
    each = "hero.y += 3 if frame < 200 else 12"
    with Walker(scenario(tmp_path, loop("hero = pygame.Rect(0, 0, 2, 2)", each))) as walker:
        walk = walker.follow(Way(0, [], 400), notes_cells=True)
    assert max(bucket[1] for sort, _, bucket in walk.cells if sort == "place") == (199 * 3 + 15) // GRID


@pytest.mark.skipif(sys.platform != "linux", reason="needs forks")
def test_a_game_that_watches_for_devices_is_forked_and_its_snapshots_stay_in_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 200 << 20)
    # As SDL does in pygame-ce. This socket joins no group, and sends nothing.
    setup = (
        "import socket\ndevices = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 15)\ndevices.bind((0, 0))"
    )
    game = scenario(tmp_path, loop(setup, "if frame % 20 == 0: heap = b'x' * (30 << 20)"), ignore=["heap"])
    with subject_of(game).scout() as scout:
        saved = []
        for tick in range(20, 220, 20):
            saved.append(scout.snapshot())
            scout.play([], tick)
        waiting = list(scout._waiting.values())
        assert 3 < len(waiting) < 7 and sum(one.memory("Pss_Anon") for one in waiting) < 200 << 20
        scout.restore(saved[1])
        scout.play([], 40)
        assert scout.variable("frame") == 40 and saved[1]._state in scout._waiting


def test_what_only_cheap_drawing_or_simcore_causes_is_no_finding(tmp_path):
    each = """
        if getattr(screen, "get_clip")().width == 0 and frame == 30: 1 / 0
        if pygame.key.get_pressed()[pygame.K_i] and frame < 30: input()
    """
    game = scenario(tmp_path, loop("screen = pygame.display.set_mode((400, 400))", each))
    result = simcore.explore(game, tmp_path / "tests", budget=1200, workers=1)
    assert not result.findings
    assert "reads from the terminal" in result.notes[0] and "did not show again" in result.notes[-1]


def test_an_interrupt_keeps_what_was_found(tmp_path):
    def interrupt(spent, sent=[]):  # noqa: B006
        if spent > 2000 and not sent:
            sent.append(spent)
            raise KeyboardInterrupt

    with Budget(workers=1, progress=interrupt) as budget:
        result, _ = explore_in(budget, scenario(tmp_path, loop()), tmp_path / "tests", 0, 1)
    assert result.interrupted and result.searched < 3000
    assert [test.with_suffix("").with_suffix(".replay").exists() for test in result.tests] == [True]


@pytest.mark.parametrize(("text", "legible"), [("'sk-0987'", True), ("os.environ['GAME_API_KEY']", False)])
def test_a_report_paints_over_a_secret(text, legible, tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_API_KEY", "sk-1234567890")
    each = f"screen.fill('black'); screen.blit(font.render({text}, False, 'red'), (5, 5))"
    game = scenario(tmp_path, loop("import os\nfont = pygame.font.Font(None, 30)", each))
    with Budget(100, workers=1) as budget:
        page = exploration_page("main.py", *explore_in(budget, game, tmp_path / "tests", 0, 1))
    [data] = re.findall(r'webp;base64,([^"]+)', page)
    colours = Image.open(io.BytesIO(b64decode(data))).convert("RGB").getcolors(160 * 120)
    assert any(red > green + 80 for _, (red, green, _) in colours) == legible and "1234567" not in page


def test_solve_heads_for_the_win_and_repair_falls_back_on_it(tmp_path):
    each = """
        keys = pygame.key.get_pressed()
        x += 3 * (keys[pygame.K_d] - keys[pygame.K_a])
        if keys[pygame.K_s] or keys[pygame.K_w]: x = 0
    """
    game = scenario(
        tmp_path, loop("x = 0", each), 900, expect={"outcome": "won"}, win={"var": "x", "at_least": 1500}
    )
    result = simcore.repair(game, budget=40_000, workers=1)
    assert result.found and result.replay.outcome == "won" and result.replay.final_vars()["x"] >= 1500
    with pytest.raises(simcore.SimcoreError, match="no `win`"):
        simcore.solve(scenario(tmp_path, loop()))


def test_a_function_that_several_files_define_is_named_with_its_module(tmp_path):
    for name in ("shop", "chase"):
        write(tmp_path, f"def play():\n    pass\ndef open_{name}():\n    pass", f"{name}.py")
    parts = Parts(tmp_path, ["shop.py", "chase.py"]).grouped([("shop.py", 2), ("shop.py", 4)])
    assert [part.title for part in parts] == ["shop play", "open_shop"]


@pytest.mark.parametrize(("late_lines", "ticks"), [(1, [50]), (10, [5040])])
def test_a_long_play_is_a_test_only_if_it_adds_much(late_lines, ticks):
    ran = {("main.py", line): 10 if line < 100 else 5000 for line in range(100 + late_lines)}
    archive = Archive()
    archive.add(Walk(Way(0, [], 6000), 0, 6000, sound_until=6000, coverage=Coverage(Path(), {}, ran)))
    assert [draft.way.tick for draft in choose_tests(archive, set())] == ticks
