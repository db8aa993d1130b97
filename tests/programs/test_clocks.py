"""Every clock of a game's runs on the fixed step, and a tick is a frame however the loop is written."""

import pytest

from programs.games import START, changes, last, loop, run, series, write


def test_every_clock_advances_by_the_games_own_frame_rate(tmp_path):
    setup = """
        import datetime, time
        from time import perf_counter
        clocks = {
            "time": time.time, "monotonic": time.monotonic, "counter": perf_counter,
            "ns": lambda: time.time_ns() / 1e9, "ticks": lambda: pygame.time.get_ticks() / 1000,
            "datetime": lambda: datetime.datetime.now().timestamp(),
        }
        start = {name: read() for name, read in clocks.items()}
        today = str(datetime.date.today())[:7] + time.strftime(" %H:%M")
    """
    each = "passed = {name: read() - start[name] for name, read in clocks.items()}\nstep = clock.get_time()"
    found = last(run(tmp_path, loop(setup, each, fps=50), 100)).vars
    passed = [value for name, value in found.items() if name.startswith("passed.")]
    assert passed == pytest.approx([2.0] * 6, abs=1e-5)
    assert (found["step"], found["today"]) == (20, "2025-01 12:00")


def test_libraries_keep_real_time(tmp_path):
    write(
        tmp_path, "import time\ndef year(): return time.gmtime(time.time()).tm_year", "site-packages/lib.py"
    )
    setup = """
        import sys, time
        sys.path.append("site-packages")
        import lib
        real, own = lib.year(), time.gmtime().tm_year
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert found["own"] == 2025 < found["real"]


def test_timers_and_waits_take_game_time(tmp_path):
    setup = """
        import time
        pygame.time.set_timer(pygame.USEREVENT, 100)
        pygame.time.set_timer(pygame.USEREVENT + 1, 30, 2)
        often = twice = 0
    """
    each = """
        often += sum(event.type == pygame.USEREVENT for event in events)
        twice += sum(event.type == pygame.USEREVENT + 1 for event in events)
        if frame == 11:
            pygame.time.wait(100_000)
            time.sleep(100)
    """
    replay = run(tmp_path, loop(setup, each), 12)
    assert changes(replay, "often") == {5: 1, 10: 2, 12: 2002}
    assert changes(replay, "twice") == {2: 1, 3: 2}


def test_sounds_and_music_end_on_the_games_clock(tmp_path):
    setup = """
        import wave
        with wave.open("beep.wav", "wb") as file:
            file.setparams((1, 2, 22050, 0, "NONE", ""))
            file.writeframes(bytes(2 * 22050 // 10))
        channel = pygame.mixer.Sound("beep.wav").play(loops=1)
        pygame.mixer.music.load("beep.wav")
        pygame.mixer.music.set_endevent(pygame.USEREVENT)
        pygame.mixer.music.play()
    """
    each = """
        sound, music = channel.get_busy(), pygame.mixer.music.get_busy()
        ended = any(event.type == pygame.USEREVENT for event in events)
    """
    replay = run(tmp_path, loop(setup, each), 12)
    assert (changes(replay, "sound"), changes(replay, "music")) == ({10: False}, {5: False})
    assert changes(replay, "ended") == {5: True, 6: False}


LOOPS = {
    "no clock": ("pygame.event.get(); pygame.display.flip()", 1000 / 60),
    "no clock or input": ("pygame.display.flip()", 1000 / 60),
    "uncapped clock": ("clock.tick(); pygame.event.get(); pygame.display.flip()", 1000 / 60),
    "two updates": ("pygame.event.get(); pygame.display.update(); pygame.display.flip(); clock.tick(25)", 40),
    "polls only": ("pygame.event.get(); clock.tick(10)", 100),
    "delay": ("pygame.display.flip(); pygame.time.delay(30)", 30),
}


@pytest.mark.parametrize(("body", "milliseconds"), LOOPS.values(), ids=LOOPS)
def test_a_tick_is_one_turn_of_the_loop(tmp_path, body, milliseconds):
    source = (
        f"{START}pygame.display.flip()\nturn = 0\nwhile 1: turn += 1; now = pygame.time.get_ticks(); {body}"
    )
    replay = run(tmp_path, source, 40)
    turns, now = series(replay, "turn"), series(replay, "now")
    assert turns[40] - turns[10] == 30
    assert now[40] - now[10] == pytest.approx(30 * milliseconds, abs=1)


def test_a_game_that_spins_or_blocks_still_gets_its_input(tmp_path):
    source = f"""{START}
stage = "spinning on the clock"
while pygame.time.get_ticks() < 50: pass
pygame.display.flip()
stage = "blocked"
pygame.event.wait()
stage = "spinning on keys"
while not pygame.key.get_pressed()[pygame.K_b]: pygame.event.pump()
stage = "playing"
while True: pygame.display.flip()
"""
    replay = run(tmp_path, source, 9, [{"tick": 3, "press": "a"}, {"tick": 6, "press": "b"}])
    assert changes(replay, "stage") == {1: "blocked", 4: "spinning on keys", 7: "playing"}


def test_asyncio_tasks_sleep_on_the_games_clock(tmp_path):
    source = f"""{START}
import asyncio
spawned = 0
async def spawn():
    global spawned
    while True:
        await asyncio.sleep(10.1)
        spawned += 1
async def main():
    task = asyncio.create_task(spawn())
    while True:
        pygame.display.flip()
        await asyncio.sleep(1)
asyncio.run(main())
"""
    assert changes(run(tmp_path, source, 25), "spawned") == {11: 1, 21: 2}


def test_a_stopwatch_and_other_readings_change_nothing(tmp_path):
    each = "now, ticks = time.time(), pygame.time.get_ticks()"
    plain = run(tmp_path, loop("import time", each, fps=120), 60)
    extra = run(tmp_path, loop("import time", f"time.time(), time.perf_counter()\n{each}", fps=120), 60)
    assert series(plain, "now") == series(extra, "now")
    assert last(plain).vars["ticks"] == 500
    each = "total += watch.tick()\nwork, whole = clock.get_rawtime(), clock.get_time()"
    found = last(run(tmp_path, loop("watch, total = pygame.time.Clock(), 0", each, fps=125), 60)).vars
    assert found["total"] == pytest.approx(60 * 8, abs=17)  # Its first tick cannot be told from a limiter's.
    assert (found["work"], found["whole"]) == (1, 8)


def test_a_game_can_divide_by_the_time_that_its_work_took(tmp_path):
    setup = """
        import time
        from datetime import datetime
        def rate(seconds): return 1 / seconds
        began, began_ns, date = time.time(), time.perf_counter_ns(), datetime.now()
        end = time.time()
        took = end - began
        rates = [rate(took), 1000 / (1000 * (time.time() - began)), 1 / (time.perf_counter_ns() - began_ns)]
        shown = min(*rates, 1 / (datetime.now() - date).total_seconds()) > 0
        try: rate(len(rates) - 3.0)
        except ZeroDivisionError: other_zero_raises = True
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["shown"], found["took"], found["other_zero_raises"]) == (True, 0, True)


def test_work_until_a_deadline_ends_after_few_turns(tmp_path):
    setup = """
        import time
        def think():
            start, turns = time.time(), [0, 0, 0]
            late = lambda: time.time() > start + 1.5
            while time.time() < start + 0.5: turns[0] += 1
            while True:
                turns[1] += 1
                if time.time() - start > 1: break
            while not late(): turns[2] += 1
            return *turns, time.time() - start
        first, second, third, took = think()
        time.sleep(1)
        simulated, before = time.time() - 1, time.time()
        while simulated < time.time(): simulated += 0.001
        caught_up_at_once = time.time() == before
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert max(found["first"], found["second"]) < 1000 and found["third"] < 50_000
    assert (found["took"], found["caught_up_at_once"]) == (pytest.approx(1.5, abs=0.005), True)


def test_code_that_keeps_time_for_the_game_is_on_its_clock(tmp_path):
    write(tmp_path, "import time\nyear = time.gmtime().tm_year", "levels/one.py")
    setup = """
        import importlib.util, runpy, sched
        spec = importlib.util.spec_from_file_location("one", "levels/one.py")
        spec.loader.exec_module(level := importlib.util.module_from_spec(spec))
        by_path, by_runpy = level.year, runpy.run_path("levels/two.py")["year"]
        plan, rang = sched.scheduler(), []
        plan.enter(60, 1, lambda: rang.append(pygame.time.get_ticks()))
        plan.run()
        rang_at = rang[0]
        sprites_clock = pygame.sprite.get_ticks()  # LayeredDirty picks its way to draw by this.
    """
    write(tmp_path, "import time\nyear = time.gmtime().tm_year", "levels/two.py")
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["by_path"], found["by_runpy"]) == (2025, 2025)
    assert found["rang_at"] == found["sprites_clock"] == 60_000


def test_dates_are_pythons_own_in_a_fixed_zone_and_locale(tmp_path, monkeypatch):
    for name, value in {"TZ": "EST5", "LC_ALL": "de_DE.ISO-8859-1", "LANGUAGE": "de"}.items():
        monkeypatch.setenv(name, value)
    setup = """
        import locale, os, time
        from datetime import datetime
        shown, plain = repr(datetime.now()), type(datetime.min) is type(datetime.now()) is datetime
        offset, hour = time.timezone, datetime.fromtimestamp(0).hour
        locale.setlocale(locale.LC_ALL, "")
        month, encoding = time.strftime("%B"), locale.getpreferredencoding(False).lower()
        os.environ["TZ"] = "JST-9"
        time.tzset()
        away = time.time() - datetime.now().timestamp()
        hours = f"{time.localtime().tm_hour} {datetime.now():%H}"
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    expected = {"shown": "datetime.datetime(2025, 1, 1, 12, 0)", "plain": True, "offset": 0, "hour": 0}
    expected |= {"month": "January", "encoding": "utf-8", "away": 0, "hours": "21 21"}
    assert {name: found[name] for name in expected} == expected
