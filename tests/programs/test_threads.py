"""A game's threads take turns with its main loop, and wait on its clock."""

import pytest

from programs.games import START, changes, last, loop, run, series


def test_every_wait_of_a_thread_ends_at_its_time(tmp_path):
    """At 50 frames a second, waits of 0.085 s end in frames 5, 9 and 13."""
    setup = """
        import concurrent.futures as futures, queue, threading, time
        from contextlib import suppress
        held, condition, own_clock = threading.Lock(), threading.Condition(), pygame.time.Clock()
        held.acquire()
        def on_condition():
            with condition: condition.wait(0.085)
        waits = {
            "sleep": lambda: time.sleep(0.085), "wait": lambda: pygame.time.wait(85),
            "tick": lambda: own_clock.tick(1 / 0.085), "event": lambda: threading.Event().wait(0.085),
            "queue": lambda: queue.Queue().get(timeout=0.085), "condition": on_condition,
            "simple": lambda: queue.SimpleQueue().get(timeout=0.085),
            "lock": lambda: held.acquire(timeout=0.085),
            "future": lambda: futures.Future().result(0.085),
            "semaphore": lambda: threading.Semaphore(0).acquire(timeout=0.085),
        }
        counts = dict.fromkeys([*waits, "timer"], 0)
        def repeat(name):
            while True:
                with suppress(queue.Empty, futures.TimeoutError): waits[name]()
                counts[name] += 1
        for name in waits: threading.Thread(target=repeat, args=[name]).start()
        class Every(threading.Timer):
            def run(self):
                while not self.finished.wait(self.interval): counts["timer"] += 1
        timer = Every(0.085, None)
        timer.start()
    """
    replay = run(tmp_path, loop(setup, "if frame == 10: timer.cancel()\nalive = timer.is_alive()"), 16)
    found = {name: changes(replay, name) for name in last(replay).vars if name.startswith("counts.")}
    assert (found.pop("counts.timer"), changes(replay, "alive")) == ({5: 1, 9: 2}, {10: False})
    found = {name: ticks for name, ticks in found.items() if name != "counts.length"}
    assert list(found.values()) == [{5: 1, 9: 2, 13: 3}] * 10


def test_the_main_thread_waits_for_others_on_the_games_clock(tmp_path):
    setup = """
        import queue, threading, time
        from concurrent.futures import ThreadPoolExecutor
        times, pool = [], ThreadPoolExecutor(2)
        def note(): times.append(str(round(pygame.time.get_ticks() / 1000)))
        at_once = all([pool.submit(sum, range(100_000)).done() for _ in range(3)])
        list(pool.map(time.sleep, [10, 10, 10])); note()
        def hold(lock):
            with lock: time.sleep(10)
        for lock in (threading.Lock(), threading.RLock()):
            threading.Thread(target=hold, args=[lock]).start()
            with lock: note()
        first = threading.Thread(target=int); first.start()
        thread = threading.Thread(target=time.sleep, args=[10]); thread.start()
        first.join(); thread.join(4); note()
        thread.join(); note()
        threading.Event().wait(10); note()
        thread = threading.Thread(target=time.sleep, args=[1]); thread.start()
        while thread.is_alive(): pass
        note()
        job = pool.submit(time.sleep, 1)
        while not job.done(): pass
        note()
        pool.shutdown()
        seconds = " ".join(times)
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["at_once"], found["seconds"]) == (True, "20 30 40 44 50 60 61 62")


def test_a_timeout_leaves_real_time_for_a_librarys_thread(tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/lib.py").write_text(
        "import threading\ndef later(call): threading.Timer(0.05, call).start()"
    )
    setup = """
        import sys, threading
        sys.path.append("site-packages")
        import lib
        done = threading.Event()
        lib.later(done.set)
        answered, ticks = done.wait(20), pygame.time.get_ticks()
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["answered"], found["ticks"]) == (True, 0)


def test_asyncio_waits_for_threads_and_times_out_on_the_games_clock(tmp_path):
    setup = """
        import asyncio, time
        async def main():
            global tiles, gave_up_at
            tiles = await asyncio.wait_for(asyncio.to_thread(sum, range(300_000)), 20) % 7
            try: await asyncio.wait_for(asyncio.to_thread(time.sleep, 50), 20)
            except asyncio.TimeoutError: gave_up_at = pygame.time.get_ticks()
        asyncio.run(main())
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["tiles"], found["gave_up_at"]) == (sum(range(300_000)) % 7, 20_000)


@pytest.mark.parametrize("ending", ["", "thread.join()", "import os; os.read(os.pipe()[0], 1)"])
def test_the_loop_may_be_in_a_thread(tmp_path, ending):
    source = f"""{START}
import threading
def play():
    global now
    while True:
        now = pygame.time.get_ticks()
        pygame.display.flip()
        clock.tick(50)
thread = threading.Thread(target=play)
thread.start()
{ending}
"""
    assert series(run(tmp_path, source, 4), "now") == [0, 20, 40, 60, 80]


def test_a_fork_by_the_probe_keeps_the_generators_and_knows_of_threads(tmp_path):
    setup = """
        import gc, os, random, threading, time
        def draw(module):
            "Returns a random number from a child that the named module forks."
            read, write = os.pipe()
            if not eval("os.fork()", {"os": os, "__name__": module}):
                os.write(write, str(random.random()).encode())
                os._exit(0)
            os.wait()
            return float(os.read(read, 99))
        def ask():
            threads = next(one for one in gc.get_objects() if type(one).__name__ == "Scheduler")
            answers = [threads.any_alive()]
            thread = threading.Thread(target=time.sleep, args=[1])
            for step in (thread.start, thread.join):
                step()
                answers.append(threads.any_alive())
            return str(answers)
        one, two, snapshot, own = draw("game"), draw("game"), draw("_simcore_probe.forks"), random.random()
        alive = ask()
    """
    found, again = (last(run(tmp_path, loop(setup), 1)).vars for _ in range(2))
    assert found["snapshot"] == found["own"] != found["one"] != found["two"] == again["two"]
    assert found["alive"] == "[False, True, False]"
