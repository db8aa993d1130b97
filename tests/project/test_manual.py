"""The manual's own examples and links."""

import json
import os
import re
import shutil

import pytest

import simcore
from programs.games import loop
from simcore.replay.trace import trace_line
from support.doc_examples import Reader
from support.editor_files import write
from support.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def a_game(reader):
    """Files that the pages take a reader to have."""
    rows = {"Ground": "1,1,2,1", "Water": "0,0,0,3", "Background": "3,3,0,0"}
    layers = "".join(
        f'<layer name="{name}" width="4" height="1" offsety="96"><data encoding="csv">{row}</data></layer>'
        for name, row in rows.items()
    )
    tiles = "".join(
        f'<tile id="{number}"><properties><property name="{name}" type="bool" value="true"/>'
        "</properties></tile>"
        for number, name in enumerate(["collides", "isSpike"])
    )
    write(
        reader.folder,
        "map.tmx",
        f"""<map width="4" height="4" tilewidth="32" tileheight="32">
        <tileset firstgid="1" tilewidth="32" tileheight="32">{tiles}</tileset>{layers}
        <objectgroup name="Objects"><object id="1" name="Spawn Point" x="16" y="60"/></objectgroup></map>""",
    )
    write(reader.folder, "main.py", loop())
    node = {"__type__": "cc.Node", "_components": [{"__id__": 2}, {"__id__": 3}]}
    parts = [{"__type__": "cc.RigidBody"}, {"__type__": "cc.PhysicsCircleCollider", "_radius": 8}]
    write(reader.folder, "ball.prefab", [{"__type__": "cc.Prefab", "data": {"__id__": 1}}, node, *parts])
    write(reader.folder, "grid.txt", "@..b\nXXXX")
    write(reader.folder, "cup.ndjson", '{"drawing": [[[0, 20, 80, 100], [0, 90, 90, 0]]]}\n' * 3)
    write(reader.folder, "samples.json", [{"x": x, "y": 0, "rotate": 0} for x in range(9)])
    for name, example in (("run", "bridge"), ("old", "cup"), ("new", "shelter")):
        shutil.copy(ROOT / "replays" / f"{example}.replay", reader.folder / f"{name}.replay")


def a_weakened_jump(reader):
    a_game(reader)
    tutorial = (ROOT / "docs/tutorial-existing-game.md").read_text("utf-8")
    for text, name in re.findall(r"^```\w+\n(# (\S+)\n.*?)^```", tutorial, re.DOTALL | re.MULTILINE):
        write(reader.folder, name, text)
    reader.do("simcore test tests --update && sed -i.old s/-9.0/-7.0/ main.py")


def a_trace(reader):
    script = [simcore.Press("right", tick=0), simcore.Hold("jump", 5, tick=2)]
    replay = simcore.run(
        simcore.Scenario(level={"tiles": {"rows": ["@" + "." * 9 + "G", "#" * 11]}}, script=script)
    )
    replay.save(reader.folder / "level.replay")
    frames = [json.loads(trace_line(frame).replace('"hero"', '"Player"')) for frame in replay.frames()]
    for frame in frames:
        frame["bodies"]["Player"]["y"] = 480 - frame["bodies"]["Player"]["y"]
    for name in ("game", "before", "after"):
        write(reader.folder, f"{name}.jsonl", "\n".join(map(json.dumps, frames)))


def a_repository(reader):
    """In it, one golden has changed since the last commit."""
    reader.do("git init -q . && cp replays/lift.replay replays/cup.replay && git add replays")
    reader.do("git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Goldens")
    reader.refresh()


def is_a_frame(reader, block):
    assert simcore.load_trace(write(reader.folder, "line.jsonl", block)).frame(7).bodies["hero"].grounded


def is_the_error(reader, block):
    write(
        reader.folder,
        "bad.json",
        {"level": {"bodies": [{"id": "ball", "shape": {"circle": 1}, "bounce": -1}]}},
    )
    assert json.loads(reader.do("curl --data-binary @bad.json localhost:8000/v1/runs", [22])) == json.loads(
        block
    )


def is_the_export(reader, block):
    write(reader.folder, "floor.txt", "###")
    assert json.loads(reader.do("simcore export floor.txt")) == json.loads(block)


# These take ten CPU seconds or more each. CI runs them too.
LONG = ("batch", "search", "testing", "tutorial")
PROPS = {"README.md": a_weakened_jump, "traces.md": a_trace, "testing.md": a_repository}
JSON = {"traces.md": is_a_frame, "service.md": is_the_error, "exporting.md": is_the_export}


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.release] * page.name.startswith(LONG))
        for page in PAGES
        if "```" in page.read_text("utf-8")
    ],
)
def test_every_example_works_as_shown(page, tmp_path):
    for tool in re.findall(r"^(curl|git) ", page.read_text("utf-8"), re.MULTILINE):
        if not shutil.which(tool) and not os.environ.get("CI"):
            pytest.skip(f"needs {tool}")
    with Reader(tmp_path) as reader:
        PROPS.get(page.name, a_game)(reader)
        reader.read(page, JSON.get(page.name))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
