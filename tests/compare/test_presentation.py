"""What is seen and heard decides a program's verdict."""

import io

import msgpack
import pytest

import simcore
from simcore.replay.records import deflate, pack_with_checksum
from simcore.replay.replay import bytes_of
from support.paths import ROOT
from support.shown import image, shown, sound, text

HERO, FOE, SCORE = image("hero.png", 20, 30), image("foe.png", 28, 30), text("Score: 10")
SCENE = [HERO, FOE, SCORE]
SWORD = sound("sword.wav")
AGAIN = sound("sword.wav", times=0)


def scene(later=SCENE, start=51):
    return lambda tick: later if tick >= start else SCENE


@pytest.mark.parametrize(
    ("later", "verdict", "line"),
    [
        ([HERO, FOE, text("Score: 0")], "events", 'text "Score: 10" → "Score: 0" at (12, 8)'),
        ([HERO, FOE], "events", 'text "Score: 10" at (12, 8) is no longer drawn'),
        ([HERO, FOE, text("Score: 10", colour="#ff0000")], "motion", "at (12, 8): #ffffff → #ff0000"),
        ([HERO, FOE, text("Score: 10", 13)], "motion", 'text "Score: 10" moves from (12, 8) to (13, 8)'),
        ([HERO, FOE, text("Score: 10", font="ui.ttf#2b")], "motion", "at (12, 8): ui.ttf has changed"),
        ([HERO, SCORE], "motion", "foe.png at (28, 30) is no longer drawn"),
        ([*SCENE, image("coin.png", 90, 5)], "motion", "coin.png at (90, 5) is new"),
        ([HERO, image("bat.png", 28, 30), SCORE], "motion", "foe.png → bat.png at (28, 30)"),
        ([HERO, image("foe.png", 28, 30, "edited"), SCORE], "motion", "foe.png at (28, 30) has other pixels"),
        ([HERO, image("foe.png", 28, 30, steps=(("flip", 1, 0),)), SCORE], "motion", "as it is → flip 1 0"),
        ([FOE, HERO, SCORE], "motion", "hero.png is now drawn over foe.png at (28, 30)"),
        ([image("hero.png", 22, 30), image("foe.png", 30, 30), SCORE], "motion", "and 1 other thing with it"),
    ],
)
@pytest.mark.parametrize("blitter", ["a", "another"])
def test_a_changed_picture_is_told_in_the_games_terms_on_any_machine(later, verdict, line, blitter):
    found = simcore.diff(shown(scene()), shown(scene(later), blitter=blitter))
    assert (found.verdict, found.first.tick, found.first.field) == (verdict, 51, "picture")
    (told,) = [one for one in str(found).splitlines() if "tick 51, " in one]
    assert told.startswith("  picture  tick 51, ")
    assert told.endswith(line)
    assert found.to_data()["noticeable"] is True


def test_one_new_thing_is_told_before_the_many_that_it_hides():
    crowd = [image("foe.png", 20 * n, 30) for n in range(9)]
    found = simcore.diff(shown(lambda _: crowd), shown(lambda _: [image("curtain.png", 0, 200)]))
    assert "  picture  tick 0, curtain.png at (0, 200) is new" in str(found).splitlines()


def test_text_that_differs_only_after_other_things_do_is_still_events():
    def draw(tick):
        return SCENE if tick < 10 else [HERO, SCORE if tick < 40 else text("Score: 0")]

    found = simcore.diff(shown(scene()), shown(draw))
    assert (found.verdict, found.first.tick) == ("events", 10)
    assert 'tick 40, text "Score: 10" → "Score: 0"' in str(found)


@pytest.mark.parametrize(
    ("sounds", "tick", "line"),
    [
        ({}, 43, "sword.wav no longer plays"),
        ({43: [SWORD, SWORD]}, 43, "sword.wav now plays"),
        ({45: [SWORD]}, 43, "sword.wav plays 2 ticks later"),
        ({42: [SWORD]}, 42, "sword.wav plays 1 tick sooner"),
        ({43: [SWORD], 44: [sound("sword.wav", "stop")]}, 44, "sword.wav is now stopped"),
        ({43: [sound("sword.wav", volume=50)]}, 43, "sword.wav has volume 100% → 50%"),
        ({43: [sound("sword.wav", times=-1)], 47: [AGAIN]}, 47, "sword.wav now repeats"),
        ({43: [sound("sword.wav", content="other")]}, 43, "sword.wav sounds different"),
    ],
)
def test_a_changed_sound_is_events(sounds, tick, line):
    found = simcore.diff(shown(scene(), {43: [SWORD]}), shown(scene(), sounds))
    assert (found.verdict, found.first.tick, found.first.field) == ("events", tick, "sound")
    assert f"  sound    tick {tick}, {line}" in str(found).splitlines()


def test_a_loop_counts_only_once_it_is_heard_and_its_length_may_follow_the_decoder():
    looped = {43: [sound("sword.wav", times=-1)]}
    found = simcore.diff(shown(scene(), {43: [SWORD]}), shown(scene(), looped))
    assert found.verdict == "identical" and "1 time → for ever, but this play is too short" in found.notes[0]
    found = simcore.diff(*(shown(scene(), looped | {tick: [AGAIN]}) for tick in (47, 48)))
    assert (found.verdict, found.notes) == ("identical", [])


def test_renamed_files_and_another_way_to_the_same_pixels_pass():
    old = shown(scene(), {43: [SWORD]}, pixels=str)
    new = shown(
        scene([image("atlas.png", 0, 0)]), {43: [sound("blade.wav", content="sword.wav")]}, pixels=str
    )
    found = simcore.diff(old, new)
    assert (found.verdict, found.noticeable, found.notes) == ("identical", False, [])


def test_pixels_that_the_list_cannot_explain_fail_only_where_machines_draw_alike():
    old = shown(scene())
    assert "tick 0, the pixels differ" in str(simcore.diff(old, shown(scene(), pixels=str)))
    found = simcore.diff(old, shown(scene(), blitter="another"))
    assert found.verdict == "identical"
    assert ["(blitter)" in note and "weaker" in note for note in found.notes] == [True]


def test_with_no_pixels_the_list_decides_and_masked_text_never_fails():
    def run(*texts):
        return shown(lambda _: [HERO, *texts], pixels=lambda _: "")

    assert simcore.diff(run(text("Hi <masked>")), run(text("Hi you", 10))).verdict == "identical"
    found = simcore.diff(run(text("Hi <masked>")), run(text("Bye <masked>")))
    assert (found.verdict, found.notes) == ("events", [])


def test_a_variable_fails_and_says_that_nobody_would_notice():
    found = simcore.diff(shown(scene()), shown(scene(), hp=2))
    assert (found.verdict, found.first.field, found.noticeable) == ("events", "vars.hp", False)
    assert found.to_data()["notes"] == ["nothing seen or heard differs"]


@pytest.mark.parametrize("part", ["picture", "sound", "state"])
def test_only_what_compare_lists_counts(part):
    changes = {"picture": {"draw": scene([HERO])}, "sound": {"sounds": {1: [SWORD]}}, "state": {"hp": 2}}
    for changed, keys in changes.items():
        found = simcore.diff(shown(scene()), shown(**{"draw": scene(), **keys}, compare=[part]))
        assert (found.verdict != "identical") == (changed == part)


def test_the_list_goes_on_from_one_chunk_to_the_next():
    def draw(tick):
        return [image("tile.png", 16 * n - tick, 0) for n in range(5)] + [text(str(tick // 1000))]

    pictures = list(shown(draw, ticks=1100).presentation.pictures())
    assert [picture.items for picture in pictures] == [draw(tick) for tick in range(1101)]


def test_the_frozen_version_3_file_opens_whole():
    """It is the run of v3_game.py, which says what to expect."""
    replay = simcore.load_replay(ROOT / "tests" / "frozen" / "v3.replay")
    held = replay.presentation
    assert (replay.reader.header.format, replay.ticks, simcore.verify(replay).ok) == (3, 1030, True)
    assert (held.compared, "blitter" in held.canary) == ({"picture", "sound", "state"}, True)
    pictures = list(held.pictures())
    for tick in (0, 99, 1030):
        drawn = [(item.look.name, item.x, item.y) for item in pictures[tick].items]
        assert drawn == [("#000080", 0, 0), ("#ff0000", tick // 10, 50), (f"Score: {tick // 500}", 12, 8)]
    assert len({picture.pixels for picture in pictures}) == 1030 // 10 + 1
    assert [(tick, one.event, one.volume) for tick, one in held.sounds()] == [
        (7, "start", 50),
        (1027, "start", 50),
    ]
    assert [size[1] for size in held.text_sizes()] == ["Score: 0", "Score: 1", "Score: 2"]


LOOK = [0, [["image", "a.png", ["a"], [], 1, 1, ""]]]


@pytest.mark.parametrize(
    "draw_list",
    [
        b"not zlib",
        deflate({"drawn": [[0, [[0, 0, 0]]]]}),
        deflate({"looks": [LOOK], "drawn": [[0, [[-1, 0, 0]]]]}),
        deflate({"looks": [LOOK], "drawn": [[0, [[0, 1, 0, 0]]]]}),
        deflate({"looks": [LOOK], "drawn": [[0, [[0, "x", 0]]]]}),
        deflate({"looks": [[0, [["text", "Hi", [], [], 1, 1, ""]]]]}),
        deflate({"looks": [[0, [["image", "a.png", [["a"]], [], 1, 1, ""]]]]}),
        deflate(
            {
                "looks": [LOOK],
                "drawn": [[0, [[0, 0, 0]]], *([n + 1, [[0, 1000**n, 0, 0]] * 1000] for n in range(3))],
            }
        ),
    ],
    ids=["zlib", "no look", "negative", "no last frame", "text", "no font", "nested", "bomb"],
)
def test_a_damaged_list_gets_a_plain_error(tmp_path, draw_list):
    head, chunk, footer = msgpack.Unpacker(io.BytesIO(bytes_of(shown(scene()))))
    records = head, chunk | {"draw_list": draw_list}, footer
    (tmp_path / "a.replay").write_bytes(b"".join(map(pack_with_checksum, records)))
    with pytest.raises(
        simcore.ReplayError, match=r"a\.replay: the file is damaged: the drawn items from tick 0"
    ):
        simcore.verify(simcore.load_replay(tmp_path / "a.replay"))
