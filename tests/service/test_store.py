"""The store's quota, names and order, and the memory that uploads take."""

import json
import os
import tempfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from simcore.service.errors import ApiError
from simcore.service.quota import Quota
from support.servers import started
from support.service import IDLE, WALK, HeldPool, client_of, refusal, serving


def size_of(folder):
    return sum(file.stat().st_size for file in folder.iterdir())


def post(client, ticks, **query):
    return client.post("/v1/runs", json={"level": {}, "ticks": ticks}, params=query)


def test_a_full_store_refuses_new_replays_until_some_are_deleted(pool, tmp_path):
    def post(client, gravity):
        """Every such replay has one size, so it does not matter which requests come first."""
        return client.post("/v1/runs", json={"level": {"gravity": [0, gravity]}, "ticks": 10})

    with serving(tmp_path, pool, quota=5000) as client, ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda gravity: post(client, gravity), range(20)))
        kept = [answer.json() for answer in answers if answer.is_success]
        first = next(gravity for gravity, answer in enumerate(answers) if answer.is_success)
        assert {refusal(answer) for answer in answers if answer.is_error} == {(507, "store_full", None)}
        used = size_of(tmp_path)
        assert 5000 - used / len(kept) < used <= 5000
        assert len(list(tmp_path.iterdir())) == 2 * len(kept)
        assert client.get("/v1/store").json() == {"used": used, "quota": 5000}

        # What it already has takes no more room.
        assert post(client, first).json() == kept[0]
        replay = client.get(f"/v1/replays/{kept[0]['id']}").content
        assert client.post("/v1/replays", content=replay).json()["ok"]
        for file in tmp_path.glob(f"{kept[0]['id']}.*"):
            file.unlink()
        assert post(client, 20).is_success
        assert refusal(client.post("/v1/replays", content=replay))[1] == "store_full"


def test_the_quota_counts_its_own_writes_between_two_measurements(tmp_path, monkeypatch):
    monkeypatch.setattr("simcore.service.quota.time", SimpleNamespace(monotonic=lambda: 1.0))
    quota = Quota(tmp_path, 100)
    with quota.reserve(60):
        (tmp_path / "first").write_bytes(bytes(60))
    with pytest.raises(ApiError, match="60 of 100 are used"), quota.reserve(60):
        pass


@pytest.mark.slow
def test_the_quota_counts_what_was_in_the_folder_before(tmp_path):
    (tmp_path / "old.replay").write_bytes(bytes((1 << 20) - 100))
    with started("serve", "--store", ".", "--quota", 1, cwd=tmp_path) as url, client_of(url) as client:
        assert "1,048,476 of 1,048,576 are used" in post(client, 1).json()["error"]


def test_replays_keep_their_first_name_and_are_listed_newest_first(client, tmp_path):
    for ticks, second in ((1, 300), (2, 100), (3, 200), (4, 200)):
        os.utime(tmp_path / "store" / f"{post(client, ticks).json()['id']}.replay", (second, second))
    assert [post(client, 2, name=name).json()["name"] for name in ("mine", "yours")] == ["mine", "mine"]
    listed, after = [], ""
    while after is not None:
        page = client.get("/v1/replays", params={"order": "newest", "limit": 1, "after": after}).json()
        listed, after = listed + page["replays"], page["next"]
    assert [one["stored"][11:] for one in listed] == ["00:05:00Z", "00:03:20Z", "00:03:20Z", "00:01:40Z"]
    assert (listed[-1]["name"], len({one["id"] for one in listed})) == ("mine", 4)
    assert refusal(post(client, 1, name="x" * 201)) == (422, "invalid", "name")


def test_posting_a_replay_again_mends_its_damaged_file(client, tmp_path):
    file = tmp_path / "store" / f"{client.post('/v1/runs', json=IDLE).json()['id']}.replay"
    whole = file.read_bytes()
    file.write_bytes(whole[::-1])
    client.post("/v1/runs", json=IDLE)
    assert file.read_bytes() == whole


@pytest.mark.slow
def test_uploads_that_wait_for_a_worker_take_no_memory_and_leave_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    held, clients, blocks = HeldPool(), 6, [json.dumps(WALK).encode(), *[b" " * (1 << 16)] * 128]
    with ThreadPoolExecutor(clients) as threads, serving(tmp_path / "store", held) as client:
        client.get("/v1/health")
        tracemalloc.start()
        try:
            sent = [threads.submit(client.post, "/v1/runs", content=iter(blocks)) for _ in range(clients)]
            jobs = [held.jobs.get(timeout=60) for _ in sent]
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        for future, work in jobs:
            future.set_result(work())
        assert {request.result().json()["outcome"] for request in sent} == {"won"}
    assert peak < sum(map(len, blocks))  # Less than one upload of the six.
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


def test_an_upload_with_no_room_on_disk_is_an_error_that_hides_the_path(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    answer = client.post("/v1/runs", json=WALK)
    assert (refusal(answer), "gone" in answer.text) == ((500, "failed", None), False)
    assert client.get("/v1/health").json()["jobs"] == 0
