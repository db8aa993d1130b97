"""Runs the HTTP service on loopback, and calls it."""

from contextlib import contextmanager

import httpx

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
def serving(folder, pool, queue=8, token=None):
    with Server(token=token).running(create_app(Store(folder), pool, queue)) as url, client_of(url) as client:
        yield client


def refusal(response):
    body = response.json()
    assert set(body) == {"error", "code", "field"}
    return response.status_code, body["code"], body["field"]
