"""A real game is tested on its picture and sound, and lists what it draws only when it must."""

import io
import shutil

import msgpack
import pytest
from typer.testing import CliRunner

import simcore
from programs.games import START, loop, scenario, write
from simcore.golden.results import Policy, run_test
from simcore.replay.records import deflate, inflate, pack_with_checksum
from simcore.replay.replay import bytes_of
from simcore.subjects import subject_of
from simcore.subjects.program.process import GameProcess
from simcore_cli.main import application
from support.paths import ROOT

FROZEN = ROOT / "tests" / "frozen"
SETUP = "font, beep = pygame.font.Font(None, 20), pygame.mixer.Sound(buffer=bytes(4000))"
GAME = loop(
    SETUP,
    """
    screen.fill("black")
    pygame.draw.rect(screen, "red", (frame, 50, 10, 10))
    screen.blit(font.render(f"Score: {frame // 5}", True, "white"), (12, 8))
    if frame == 7: beep.play()
    """,
)


@pytest.fixture
def jobs(monkeypatch):
    """Every job that a game is started with."""
    found, start = [], GameProcess.start
    monkeypatch.setattr(GameProcess, "start", lambda *given: found.append(given[1]) or start(*given))
    return found


def with_golden(folder, game=GAME, keys=""):
    write(folder, game)
    test = write(folder, f'ticks = 12\n[program]\nrun = "main.py"\n{keys}', "t.sim.toml")
    run_test(test, Policy()).accept()
    return test


def command(*words):
    done = CliRunner().invoke(application(), list(map(str, words)))
    return done.exit_code, done.stdout


def test_a_failure_names_the_text_the_shape_and_the_sound(tmp_path, jobs):
    test = with_golden(tmp_path, keys="screen = true")
    assert run_test(test, Policy()).ok
    assert [(job["drawn"], bool(job["text_sizes"])) for job in jobs] == [(True, False), (False, True)]

    write(tmp_path, GAME.replace('"red"', '"blue"').replace("// 5", "// 6").replace("beep.play()", "pass"))
    result = run_test(test, Policy())
    assert (result.verdict, result.diff.first.field, result.diff.noticeable) == ("events", "picture", True)
    lines = result.explanation.splitlines()
    assert lines[1:3] == [
        "  picture  tick 0, #ff0000 rect → #0000ff rect at (0, 50)",
        '           tick 5, text "Score: 1" → "Score: 0" at (12, 8)',
    ]
    assert "  sound    tick 7, sound " in result.explanation
    assert "no longer plays" in result.explanation
    assert "vars.screen" not in result.explanation


def test_accepting_a_run_that_had_no_list_writes_a_whole_golden(tmp_path, jobs):
    test = with_golden(tmp_path)
    write(tmp_path, GAME.replace("frame == 7", "frame == 8"))
    result = run_test(test, Policy())
    assert (result.verdict, result.run.presentation.has_list) == ("events", False)
    result.accept()
    assert (jobs[-1]["drawn"], jobs[-1]["text_sizes"]) == (True, [])
    golden = simcore.load_replay(result.golden).presentation
    assert [tick for tick, _ in golden.sounds()] == [8]
    assert [item.look.name for item in next(golden.pictures()).items][-1] == "Score: 0"


def test_a_golden_from_another_machine_passes_by_the_list_and_says_so(tmp_path):
    golden = with_golden(tmp_path).with_name("t.replay")
    head, chunk, footer = msgpack.Unpacker(io.BytesIO(golden.read_bytes()))
    chunk["packed"] = deflate(inflate(chunk["packed"]) | {"pixels": [[0, "0123abcd"]]})
    facts = inflate(footer["packed"])
    facts["presentation"]["canary"]["blitter"] = "another"
    footer["packed"] = deflate(facts)
    golden.write_bytes(stored := b"".join(map(pack_with_checksum, (head, chunk, footer))))
    status, output = command("test", tmp_path, "--update")
    assert (status, output.count("That check is weaker"), golden.read_bytes()) == (0, 1, stored)
    write(tmp_path, GAME.replace("(frame, 50", "(frame, 51"))
    status, output = command("test", tmp_path)
    assert (status, "rect moves from (0, 50) to (0, 51)" in output) == (1, True)


def test_a_game_that_only_draws_is_tested_and_a_batch_does_not_pay_for_its_picture(tmp_path, jobs):
    game = f"{START}for n in range(99):\n    screen.fill((n, 0, 0))\n    pygame.display.flip()"
    subject = subject_of(scenario(tmp_path, game))
    whole, summary = subject.run(), subject.summarise()
    assert (whole.final_vars(), len(set(whole.presentation.pixels()))) == ({}, 11)
    assert summary.hash == whole.hash
    assert not any(jobs[-1].get(key) for key in ("pixels", "drawn", "sound"))


def test_a_secret_on_the_screen_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_TOKEN", "hunter2-Zq81x7")
    draw = 'screen.blit(font.render(f"key {os.environ[\'GAME_TOKEN\']}", True, "white"), (frame, 0))'
    test = with_golden(tmp_path, loop(f"import os\n{SETUP}", f"screen.fill('black')\n{draw}"))
    golden = simcore.load_replay(test.with_name("t.replay"))
    held = repr([list(golden.presentation.pictures()), golden.presentation.text_sizes()])
    assert "key <masked>" in held
    assert "hunter2" not in held + repr(bytes_of(golden))
    monkeypatch.setenv("GAME_TOKEN", "another-9Kd02mw55")
    assert run_test(test, Policy()).ok


def test_goldens_of_release_0_2_pass_and_update_adds_the_rest(tmp_path):
    for file in (FROZEN / "0.2.0" / "programs").glob("shooter.*"):
        shutil.copy(file, tmp_path)
    shutil.copy(tmp_path / "shooter.sim.toml", tmp_path / "twin.sim.toml")
    shutil.copy(tmp_path / "shooter.replay", tmp_path / "twin.replay")
    status, output = command("test", tmp_path, "--workers", 1)
    assert (status, output.count("--update"), "2 goldens hold no picture or sound" in output) == (0, 1, True)
    status, output = command("test", tmp_path / "twin.sim.toml", "--update")
    assert (status, output.splitlines()[-1], "--update" in output) == (0, "1 updated", False)
    updated = simcore.load_replay(tmp_path / "twin.replay").presentation
    assert (updated.compared, updated.has_list) == ({"picture", "sound", "state"}, True)
