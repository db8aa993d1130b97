"""The HTTP service, over real sockets on loopback and with real workers."""

import hashlib
import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema
import msgpack
import pytest

import simcore
from simcore import limits
from simcore.replay.records import pack_with_checksum
from simcore.service.api import create_app
from simcore.service.auth import is_loopback
from simcore.service.server import Server
from simcore.service.store import Store
from simcore.workers.jobs import JobFailed
from simcore.workers.local import LocalPool
from support.commands import cli
from support.scenarios import ball, floor, scenario
from support.servers import started
from support.service import IDLE, WALK, HeldPool, client_of, refusal, serving

PILE = [floor(), *(ball(f"b{n}", n % 20 * 21, n // 20 * 21 + 10) for n in range(400))]
ENDLESS = {"ticks": 1_000_000, "level": {"substeps": 64, "bodies": PILE}}
NO_SUCH = "0" * 64


def bytes_of(data, folder):
    simcore.run(simcore.Scenario.model_validate(data)).save(folder / "local.replay")
    return (folder / "local.replay").read_bytes()


def test_a_posted_scenario_is_run_and_stored_by_the_hash_of_its_replay(client, tmp_path):
    local, answer = bytes_of(WALK, tmp_path), client.post("/v1/runs", json=WALK).json()
    assert answer["id"] == hashlib.sha256(local).hexdigest()
    assert (answer["outcome"], answer["failed"], answer["inputs"]) == ("won", [], ["press"])
    assert client.get(f"/v1/replays/{answer['id']}").content == local
    idle = client.post("/v1/runs", json=IDLE).json()
    assert (idle["outcome"], idle["ticks"], idle["level"]) == ("undecided", 600, answer["level"])
    assert idle["failed"][0].startswith("expect.outcome: expected won")


@pytest.mark.parametrize("kind", ["application/toml", "application/x-www-form-urlencoded"])
def test_toml_is_taken_with_its_type_or_with_that_of_plain_curl(client, kind):
    text = "\ufeffticks = 7\r\n[level]\r\nhero = { position = [0, 0] }"
    assert client.post("/v1/runs", content=text.encode(), headers={"Content-Type": kind}).json()["ticks"] == 7


def test_stored_replays_are_listed_in_pages_compared_and_viewed(client):
    walk, idle, again = (client.post("/v1/runs", json=data).json()["id"] for data in (WALK, IDLE, WALK))
    first = client.get("/v1/replays?limit=1").json()
    second = client.get("/v1/replays", params={"limit": 1, "after": first["next"]}).json()
    assert [page["replays"][0]["id"] for page in (first, second)] == sorted([walk, idle])
    assert (again, second["next"]) == (walk, None)
    found = client.get(f"/v1/replays/{walk}/diff/{idle}").json()
    assert (found["verdict"], found["first"]["tick"], found["first"]["body"]) == ("outcome", 1, "hero")
    page = client.get(f"/v1/replays/{walk}/view?other={idle}")
    assert page.headers["content-type"].startswith("text/html")
    assert '"verdict":"outcome"' in page.text
    assert '"outcome":"won"' in client.get(f"/v1/replays/{walk}/view").text


def test_a_true_replay_is_verified_and_a_forged_one_is_not_kept(client, tmp_path):
    true = bytes_of(IDLE, tmp_path)
    unpacker = msgpack.Unpacker()
    unpacker.feed(true)
    records = [{key: value for key, value in record.items() if key != "checksum"} for record in unpacker]
    records[-1]["outcome"] = "won"
    forged = client.post("/v1/replays", content=b"".join(map(pack_with_checksum, records))).json()
    assert (forged["ok"], forged["field"], forged["replay"]) == (False, "outcome", None)
    assert client.get("/v1/replays").json()["replays"] == []
    answer = client.post("/v1/replays", content=true).json()
    assert (answer["ok"], answer["replay"]["id"]) == (True, hashlib.sha256(true).hexdigest())
    assert client.get("/v1/replays").json()["replays"] == [answer["replay"]]
    same, other = (client.post("/v1/runs", json=data).json() for data in (WALK, {"level": {}}))
    assert same["level"] == answer["replay"]["level"] != other["level"]
    assert refusal(client.post("/v1/replays", content=b"junk")) == (422, "invalid", None)


def test_a_posted_scenario_cannot_name_files(client, tmp_path):
    level, script = tmp_path / "level.json", tmp_path / "script.json"
    level.write_text("{}")
    script.write_text("[]")
    for data, field in (
        ({"level": str(level)}, "level"),
        ({"LEVEL": {"Source": str(level)}}, "level.source"),
        ({"level": {}, "script": str(script)}, "script"),
    ):
        response = client.post("/v1/runs", json=data)
        assert refusal(response) == (422, "invalid", field)
        assert "cannot name a file" in response.json()["error"]


def test_errors_are_json_that_names_the_field(client):
    def posted(body):
        return refusal(client.post("/v1/runs", content=body, headers={"Content-Type": "application/json"}))

    bouncy = {"level": {"bodies": [ball("ball", 0, 0, bounce=-1)]}}
    assert posted(json.dumps(bouncy)) == (422, "invalid", "level.bodies.ball.bounce")
    assert posted('{"level": {}, "script": [{"tick": 0, "press": "x"}]}') == (
        422,
        "invalid",
        "script[0].press",
    )
    assert posted('{"level": {"gravity": [0, NaN]}}') == (422, "invalid", "level.gravity[1]")
    assert posted('{"level": {}, "\\ud800": 1}')[:2] == (422, "invalid")
    assert posted("{}") == (422, "invalid", "level")
    assert posted("[]") == (422, "invalid", None)
    for body in ("", "{", b"\xff", "[" * 100_000):
        assert posted(body) == (400, "bad_syntax", None)
    assert refusal(client.get("/v1/replays?limit=0")) == (422, "invalid", "limit")
    assert refusal(client.get(f"/v1/replays/{NO_SUCH}")) == (404, "not_found", "id")
    assert refusal(client.get("/v1/replays/..%5Clocal")) == (404, "not_found", "id")
    assert refusal(client.get("/v2")) == (404, "not_found", None)
    assert refusal(client.delete("/v1/runs")) == (405, "bad_method", None)


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(client, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    for body in (b" " * 101, iter([b" " * 60, b" " * 60])):
        assert refusal(client.post("/v1/runs", content=body)) == (413, "too_large", None)


def test_the_openapi_document_describes_what_is_taken_and_given(client):
    document = client.get("/v1/openapi.json").json()
    route = document["paths"]["/v1/runs"]["post"]

    def holds(part, value):
        schema = {**part["content"]["application/json"]["schema"], "components": document["components"]}
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    assert holds(route["requestBody"], WALK)
    assert not holds(route["requestBody"], {"level": {"gravity": "down"}})
    assert holds(route["responses"]["200"], client.post("/v1/runs", json=WALK).json())
    assert holds(route["responses"]["default"], client.post("/v1/runs", json={}).json())
    assert all(path.startswith("/v1/") for path in document["paths"])


def test_other_hosts_and_origins_are_refused(client):
    def health(**headers):
        return client.get("/v1/health", headers=headers)

    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:80", "["):
        assert refusal(health(Host=host)) == (403, "bad_host", "Host")
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert refusal(health(Origin=origin)) == (403, "bad_origin", "Origin")
    assert health(Host="[::1]:80").is_success
    assert health(Host="LOCALHOST:9", Origin="http://localhost:9").is_success


def test_a_token_is_required_once_it_is_set(pool, tmp_path):
    with serving(tmp_path, pool, token="sesame") as client:
        for value in ("", "Bearer sesam", "Basic ???", "sesame", b"Bearer \xe9"):
            response = client.get("/v1/replays", headers={"Authorization": value})
            assert refusal(response) == (401, "bad_token", "Authorization")
        assert client.get("/v1/replays", headers={"Authorization": "Bearer sesame"}).is_success
        assert client.get("/v1/replays", auth=("anyone", "sesame")).is_success


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "box.example"])
def test_no_socket_is_made_beyond_loopback_without_a_token(host, monkeypatch):
    monkeypatch.setattr("socket.socket", lambda *arguments: pytest.fail("a socket was made"))
    assert not is_loopback(host)
    with pytest.raises(simcore.SimcoreError, match="needs a token"):
        Server(host)
    with pytest.raises(simcore.SimcoreError, match="not empty"):
        Server(host, token="")


def test_a_full_queue_answers_429_and_then_recovers(tmp_path):
    held = HeldPool()
    with ThreadPoolExecutor() as threads, serving(tmp_path, held, queue=1) as client:
        waiting = [threads.submit(client.post, "/v1/runs", json=WALK) for _ in range(2)]
        jobs = [held.jobs.get(timeout=60) for _ in waiting]
        turned_away = client.post("/v1/runs", json=WALK)
        assert (refusal(turned_away), turned_away.headers["Retry-After"]) == ((429, "queue_full", None), "1")
        for future, work in jobs:
            future.set_result(work())
        assert [request.result().json()["outcome"] for request in waiting] == ["won", "won"]
        assert client.get("/v1/health").json()["jobs"] == 0


def test_a_job_that_keeps_killing_its_worker_is_given_up(tmp_path):
    held = HeldPool()
    with ThreadPoolExecutor() as threads, serving(tmp_path, held) as client:
        request = threads.submit(client.post, "/v1/runs", json=WALK)
        for _ in range(3):
            held.jobs.get(timeout=60)[0].set_exception(JobFailed("its worker died", "died"))
        assert refusal(request.result()) == (500, "failed", None)


def test_a_job_that_outlasts_the_server_is_answered(tmp_path, monkeypatch):
    monkeypatch.setattr("simcore.service.server._SHUTDOWN_SECONDS", 0.1)
    held = HeldPool()
    with ThreadPoolExecutor() as threads:
        with Server().running(create_app(Store(tmp_path), held, 0)) as url:
            request = threads.submit(httpx.post, f"{url}/v1/runs", json=WALK, timeout=120, trust_env=False)
            held.jobs.get(timeout=60)
        assert refusal(request.result()) == (503, "stopping", None)


@pytest.mark.slow
def test_killing_a_worker_in_the_middle_of_a_job_loses_no_answer(client, pool):
    data = {"ticks": 250, "level": {"bodies": PILE}}
    client.post("/v1/runs", json=WALK)
    (victim,) = pool.pids()
    with ThreadPoolExecutor() as threads:
        request = threads.submit(client.post, "/v1/runs", json=data)
        while not (request.done() or client.get("/v1/health").json()["jobs"]):
            time.sleep(0.01)
        time.sleep(0.1)
        os.kill(victim, signal.SIGTERM)
        assert request.result().json()["hash"] == simcore.run(scenario(data["level"], ticks=250)).hash


@pytest.mark.slow
def test_a_job_past_its_time_fails_alone(tmp_path):
    with (
        LocalPool(1, timeout=1.5) as pool,
        serving(tmp_path, pool) as client,
        ThreadPoolExecutor() as threads,
    ):
        endless, walk = (threads.submit(client.post, "/v1/runs", json=data) for data in (ENDLESS, WALK))
        assert refusal(endless.result()) == (422, "timeout", None)
        assert walk.result().json()["outcome"] == "won"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_job_past_its_memory_fails_alone(tmp_path):
    with started("serve", "--workers", 1, "--memory", 100, cwd=tmp_path) as url, client_of(url) as client:
        assert (
            refusal(client.post("/v1/runs", content=b"[" + b"{}," * 4_000_000 + b"{}]"))[1] == "out_of_memory"
        )
        assert client.post("/v1/runs", json=WALK).json()["outcome"] == "won"


def test_stored_replays_survive_a_restart_and_the_loss_of_their_summaries(pool, tmp_path):
    with started("serve", "--store", "kept", "--workers", 1, cwd=tmp_path) as url, client_of(url) as client:
        answer = client.post("/v1/runs", json=WALK).json()
        busy = cli("serve", "--port", url.rpartition(":")[2], cwd=tmp_path)
        assert (busy.returncode, busy.stderr.startswith("error: cannot listen on 127.0.0.1:")) == (2, True)
    (tmp_path / "kept" / f"{answer['id']}.json").write_text("{")
    (tmp_path / "kept" / f"{NO_SUCH}.replay").write_text("junk")
    with serving(tmp_path / "kept", pool) as client:
        assert [{**one, "failed": []} for one in client.get("/v1/replays").json()["replays"]] == [answer]
        assert client.get(f"/v1/replays/{answer['id']}").content == bytes_of(WALK, tmp_path)
        damaged = client.get(f"/v1/replays/{NO_SUCH}/view")
        assert refusal(damaged) == (500, "failed", None)
        assert str(tmp_path) not in damaged.text
