"""A program steps, and rewinds by a fork or by playing again. It leaves no process and no file."""

import gc
import random
import subprocess
import sys
from pathlib import Path

import pytest
from gymnasium.utils.env_checker import check_env

import simcore
from programs.games import ARCADE_PYTHON, loop, needs_arcade, scenario
from simcore import Hold, Press, Release, limits
from simcore.child.keeper import processes
from simcore.subjects import subject_of
from simcore.subjects.program.process import GameProcess
from support.batches import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks a game")

SETUP = """
    import os, random, sqlite3, time
    hero, score, beeps = pygame.Rect(0, 0, 8, 8), 0, 0
    diary, database = open("diary.txt", "w+"), sqlite3.connect("scores.db")
    database.execute("create table scores (score)")
    beep = pygame.mixer.Sound(buffer=bytes(9000))
    pygame.time.set_timer(pygame.USEREVENT, 70)
"""
EACH_FRAME = """
    keys = pygame.key.get_pressed()
    hero.x += keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
    hero.y += random.randrange(3)
    beeps += sum(event.type == pygame.USEREVENT for event in events)
    if keys[pygame.K_SPACE]:
        score += 1
        beep.play()
        print(hero.x, file=diary, flush=True)
        database.execute("insert into scores values (?)", (score,))
        database.commit()
        open(f"save-{hero.x}", "w").close()
    written, files = open("diary.txt").read(), len(os.listdir())
    [(total,)] = database.execute("select total(score) from scores")
    now, loud = time.time(), pygame.mixer.get_busy()
    screen.fill("black")
    screen.fill("white", hero)
"""
GAME = loop(SETUP, EACH_FRAME)
THREAD = """
    import threading
    def count():
        global beeps
        while True:
            time.sleep(0.05)
            beeps += 100
    threading.Thread(target=count, daemon=True).start()
"""
ARCADE_GAME = """
    import random, arcade
    class Game(arcade.Window):
        def __init__(self):
            super().__init__(80, 60)
            self.ship, self.seconds = arcade.SpriteSolidColor(6, 6, 40, 30), 0.0
        def on_key_press(self, key, modifiers):
            self.ship.change_x += key % 3 - 1
        def on_update(self, delta_time):
            self.seconds += delta_time
            self.ship.center_y += random.randrange(-1, 2)
            self.ship.update()
        def on_draw(self):
            self.clear()
            arcade.draw_sprite(self.ship)
    Game().run()
"""


@pytest.fixture
def starts(monkeypatch):
    """Lists each game that is started, as opposed to forked."""
    started, start = [], GameProcess.start

    def noting(*args):
        started.append((process := start(*args)).pid)
        return process

    monkeypatch.setattr(GameProcess, "start", noting)
    return started


def family(pid):
    """Returns the live processes under the keeper of this game."""
    table = processes()
    found = [int(table[pid][1])] if pid in table else []
    for member in found:
        found += [child for child, fields in table.items() if int(fields[1]) == member and fields[0] != b"Z"]
    return found[1:]


def wander(sim, rng, moves):
    """Plays, saves and rewinds at random. Returns the frames of the play that it ends in, by tick."""
    frames, saved = {0: sim.frame}, [(sim.snapshot(), {0: sim.frame})]
    for move in range(moves):
        key = rng.choice(("left", "right", "space"))
        item = rng.choice((Press(key), Release(key), Hold(key, rng.randint(1, 12))))
        frame = sim.advance(rng.randint(1, 6), [item])
        frames[frame.tick] = frame
        if move % 5 == 2:
            snapshot, then = rng.choice(saved[-3:])
            sim.restore(snapshot)
            frames = dict(then)
            assert sim.frame == frames[snapshot.tick]
        elif rng.random() < 0.5:
            saved.append((sim.snapshot(), dict(frames)))
    return frames


def assert_equals_a_straight_run(sim, frames):
    replay = sim.replay()
    straight = simcore.run(replay.scenario)
    assert len(frames) > 2
    assert replay.hash == straight.hash
    assert list(replay.frames()) == list(straight.frames())
    assert all(frame.vars == straight.frame(tick).vars for tick, frame in frames.items())


@pytest.mark.seeded
@pytest.mark.parametrize(
    ("source", "python"),
    [
        pytest.param(GAME, None, id="pygame"),
        pytest.param(ARCADE_GAME, str(ARCADE_PYTHON), id="arcade", marks=needs_arcade),
    ],
)
def test_a_program_that_is_rewound_by_forks_plays_as_a_straight_run(tmp_path, starts, source, python):
    game = scenario(tmp_path, source, seed=5, python=python, screen=bool(python is None))
    with simcore.Simulation(game) as sim:
        frames = wander(sim, random.Random(1), 50)
        assert len(starts) == 1
        assert_equals_a_straight_run(sim, frames)
    assert [file.name for file in tmp_path.iterdir()] == ["main.py"]


@needs_arcade
def test_a_search_of_an_arcade_game_has_no_thread_for_a_fork_to_lose(tmp_path, starts):
    with subject_of(scenario(tmp_path, ARCADE_GAME, python=str(ARCADE_PYTHON))).scout() as scout:
        scout.play([], 3)
        threads = [file for pid in family(starts[0]) for file in Path(f"/proc/{pid}/task").glob("*/comm")]
        assert threads and not [file for file in threads if "disk$" in file.read_text()]


@pytest.mark.parametrize("cause", ["a thread", "no fork", "a fork that differs"])
def test_a_program_that_cannot_be_forked_is_played_again(tmp_path, starts, cause):
    setup, each_frame = {
        "a thread": (THREAD, ""),
        "no fork": ("    del os.fork", ""),
        "a fork that differs": (
            "    first = [os.getpid()].pop",
            "    same = first.__self__ == [os.getpid()]",
        ),
    }[cause]
    with simcore.Simulation(scenario(tmp_path, loop(SETUP + setup, EACH_FRAME + each_frame))) as sim:
        frames = wander(sim, random.Random(2), 12)
        assert len(starts) > 1
        assert_equals_a_straight_run(sim, frames)


def test_only_so_many_snapshots_keep_a_process_and_older_ones_still_work(tmp_path, starts, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_SNAPSHOTS", 3)
    with simcore.Simulation(scenario(tmp_path, GAME)) as sim:
        saved = [(sim.advance(2, [Press("space")]), sim.snapshot()) for _ in range(8)]
        wait_until(lambda: len(family(starts[0])) == 4)  # With the first process, on which forks depend.
        for number in (6, 1, 4):
            sim.restore(saved[number][1])
            assert sim.advance(2) == saved[number + 1][0]


def test_a_crash_or_a_win_can_be_rewound(tmp_path):
    source = loop(
        "x = 0", "x += pygame.key.get_pressed()[pygame.K_RIGHT]\nassert x != 3 or frame > 9, 'soon'"
    )
    with simcore.Simulation(scenario(tmp_path, source, win={"var": "x", "at_least": 5})) as sim:
        start = sim.snapshot()
        with pytest.raises(simcore.SimulationError, match=r"crashed at tick 3.*soon") as caught:
            sim.advance(20, [Press("right")])
        assert caught.value.replay.ticks == 2
        with pytest.raises(simcore.SimulationError, match="the run has failed"):
            sim.step()
        sim.restore(start)
        sim.advance(10)
        assert (sim.advance(20, [Press("right")]).tick, sim.outcome) == (15, "won")
        sim.restore(start)
        assert sim.advance(30).vars["x"] == 0
        with pytest.raises(simcore.ScenarioError, match="unknown key 'jump'"):
            sim.step([Press("jump")])
    with pytest.raises(simcore.SimulationError, match="closed"):
        sim.restore(start)


def test_a_game_that_does_not_repeat_is_not_rewound_wrongly(tmp_path):
    with simcore.Simulation(scenario(tmp_path, loop("import os\ndel os.fork", "pid = os.getpid()"))) as sim:
        sim.advance(2)
        saved = sim.snapshot()
        sim.advance(2)
        sim.restore(saved)
        with pytest.raises(simcore.SimulationError, match="cannot be rewound to tick 2"):
            sim.step()


def test_dropping_a_simulation_ends_its_processes_though_a_snapshot_is_kept(tmp_path, starts):
    sim = simcore.Simulation(scenario(tmp_path, GAME))
    kept = sim.snapshot()
    sim.step()
    running = family(starts[0])
    assert len(running) >= 3
    del sim
    gc.collect()
    assert kept.tick == 0
    assert not any(Path(f"/proc/{pid}").exists() for pid in running)


def test_killing_the_owner_ends_every_fork(tmp_path):
    scenario(tmp_path, loop("import os", "pid = os.getpid()"))
    code = """if True:
        import simcore
        sim = simcore.Simulation(simcore.Scenario(program={"run": "main.py", "ignore": ["pid"]}))
        kept = [(sim.snapshot(), sim.step()) for _ in range(3)]
        print("ready", flush=True)
        input()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": {"TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as owner:
        assert owner.stdout.readline() == b"ready\n"
        [keeper] = [pid for pid, fields in processes().items() if int(fields[1]) == owner.pid]
        running = family(next(pid for pid, fields in processes().items() if int(fields[1]) == keeper))
        owner.kill()
    assert len(running) >= 5
    wait_until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in running))


@pytest.mark.parametrize("observations", ["state", "pixels"])
def test_a_program_is_a_gymnasium_environment(tmp_path, observations):
    game = scenario(tmp_path, GAME, 10, win={"var": "score", "at_least": 6})
    with simcore.make_env(game, observations=observations, reward="score", size=(40, 30)) as env:
        assert env.action_names == ["left", "right", "space"]
        check_env(env, skip_render_check=True)
        first, _ = env.reset(seed=3)
        steps = [env.step([0, 1, 1]) for _ in range(2)]
        assert [step[1:4] for step in steps] == [(4.0, False, False), (2.0, True, False)]
        replay = env.replay()
    hero = simcore.run(replay.scenario).frame(6).bodies["hero"]
    assert (replay.outcome, replay.scenario.seed, hero.x) == ("won", 3, 10)
    if observations == "state":
        assert steps[1][0][env.observation_names.index("hero.x")] == 10
    else:
        assert first[1, 0].min() == steps[1][0][int(hero.y) // 4, 2].min() == 255
        assert steps[1][0][:, 0].max() == 0


def test_an_episode_ends_when_the_game_quits(tmp_path):
    game = scenario(tmp_path, loop("", "if pygame.key.get_pressed()[pygame.K_ESCAPE]: raise SystemExit"), 99)
    with simcore.make_env(game) as env:
        for _ in range(2):
            env.reset(seed=0)
            assert [env.step([down])[2] for down in (0, 1)] == [False, True]
            assert env.replay().ticks == 4
