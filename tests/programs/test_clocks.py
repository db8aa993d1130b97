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


def test_threads_take_turns_with_the_main_loop(tmp_path):
    setup = """
        import threading, time
        count, rang = 0, False
        def work():
            global count
            while True:
                time.sleep(0.09)
                sum(range(100_000))
                count += 1
        def ring():
            global rang
            rang = True
        threading.Thread(target=work).start()
        threading.Timer(0.15, ring).start()
    """
    replay = run(tmp_path, loop(setup), 12)
    assert (changes(replay, "count"), changes(replay, "rang")) == ({5: 1, 10: 2}, {8: True})
