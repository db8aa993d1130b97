"""The program that a local worker runs, and the messages that it exchanges with its pool."""

import os
import pickle
import signal
import sys
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import IO

STARTED = b"started"


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8, "little") + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Reads one message, or raises EOFError if the other side has gone."""
    head = stream.read(8)
    message = stream.read(int.from_bytes(head, "little"))
    if len(head) < 8 or len(message) < int.from_bytes(head, "little"):
        raise EOFError
    return message


def _listen(stream: IO[bytes], inbox: "SimpleQueue[bytes]") -> None:
    """Queues incoming jobs, and ends the process when the pool has gone, even in the middle of a job."""
    try:
        while True:
            inbox.put(receive(stream))
    finally:
        os._exit(0)


def _limit_memory(extra_bytes: int) -> None:
    """Lets the process grow by so many bytes. Only Linux both tells its size and enforces a limit."""
    if sys.platform == "linux":
        import resource

        size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        soft = size + extra_bytes if hard == resource.RLIM_INFINITY else min(size + extra_bytes, hard)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _pickle_error(error: Exception) -> bytes:
    error.add_note("In the worker: " + "".join(traceback.format_tb(error.__traceback__)))
    try:
        answer = pickle.dumps((False, error))
        pickle.loads(answer)
    except Exception:
        answer = pickle.dumps((False, RuntimeError(repr(error))))
    return answer


def serve(memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the pool's owner to act on.
    outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a job prints must not get among the messages.
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), inbox), daemon=True).start()
    while True:
        try:
            try:
                function, arguments = pickle.loads(inbox.get())
            finally:
                send(outbox, STARTED)  # Only now, so that imports count against neither limit.
            if memory:
                _limit_memory(memory)
                memory = 0
            answer = pickle.dumps((True, function(*arguments)))
        except MemoryError:
            answer = b""
        except Exception as error:
            answer = _pickle_error(error)
        send(outbox, answer)
