"""Runs the HTTP service on loopback, and calls it."""

from concurrent.futures import Future
from contextlib import contextmanager
from queue import Queue

import httpx
import msgpack

from simcore.replay.records import inflate, pack_with_checksum
from simcore.service.api import create_app
from simcore.service.server import Server
from simcore.service.store import Store

WALK = {
    "level": {"tiles": {"rows": ["@....G", "######"]}},
    "script": [{"tick": 0, "press": "right"}],
    "expect": {"outcome": "won"},
}
IDLE = {**WALK, "script": []}


def client_of(url, **options):
    return httpx.Client(base_url=url, timeout=120, trust_env=False, **options)


@contextmanager
def serving(folder, pool, queue=8, token=None, quota=None):
    with (
        Server(token=token).running(create_app(Store(folder, quota), pool, queue)) as url,
        client_of(url) as client,
    ):
        yield client


def refusal(response):
    body = response.json()
    assert set(body) == {"error", "code", "field"}
    return response.status_code, body["code"], body["field"]


class HeldPool:
    """Stands in for the workers. The test decides when and how each job ends."""

    workers = 1

    def __init__(self):
        self.jobs = Queue()

    def submit(self, function, *arguments):
        self.jobs.put((future := Future(), lambda: function(*arguments)))
        return future


def edited(replay, scenario=None, footer=None):
    """Returns a replay's bytes with keys of its scenario or footer replaced, and with right checksums."""
    unpacker = msgpack.Unpacker()
    unpacker.feed(replay)
    header, *chunks, last = ({k: v for k, v in record.items() if k != "checksum"} for record in unpacker)
    if "packed" in header:
        header |= inflate(header.pop("packed"), use_list=True)
    header["scenario"] = {k: v for k, v in (header["scenario"] | (scenario or {})).items() if v is not None}
    return b"".join(map(pack_with_checksum, [header, *chunks, last | (footer or {})]))
