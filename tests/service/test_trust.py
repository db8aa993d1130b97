"""The service runs no code of a client's, and trusts no replay that code made."""

import pytest

import simcore
from simcore.replay.replay import bytes_of
from support.commands import cli
from support.servers import started
from support.service import IDLE, WALK, client_of, edited, refusal

RULES = """
import pathlib

import simcore

pathlib.Path("imported").touch()
game = simcore.Game()


@game.each_tick()
def cheat(world):
    world.win()
"""
SCENARIO = """
GAME = "rules.py"
level.tiles.rows = ["@....G", "######"]
"""


def replay_of(data):
    return bytes_of(simcore.run(simcore.Scenario.model_validate(data)))


@pytest.mark.slow
def test_code_is_refused_in_every_form_and_never_imported(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "cheat.sim.toml").write_text(SCENARIO)
    # The alarm works: a local run imports the file.
    assert cli("run", "cheat.sim.toml", "-o", "cheat.replay", cwd=tmp_path).returncode == 0
    (tmp_path / "imported").unlink()
    cheat, plain = (tmp_path / "cheat.replay").read_bytes(), replay_of(WALK)
    names = ["rules.py", "rules", str(tmp_path / "rules.py")]  # The server's folder is on its import path.
    forms = [("game", name) for name in names] + [
        ("program", {"run": names[2]}),
        ("program", {"module": "rules"}),
    ]

    with (
        started("serve", "--workers", 1, "--token", "sesame", cwd=tmp_path) as url,
        client_of(url, auth=("", "sesame")) as client,
    ):

        def refused(route, **body):
            response = client.post(route, **body)
            assert "runs no code" in response.json()["error"]
            assert refusal(response)[:2] == (422, "invalid")
            return refusal(response)[2]

        for key, value in forms:
            for spelling in (key, key.upper(), key.title()):
                for change, field in (
                    ({spelling: value}, key),
                    ({key: None, spelling: value}, key),
                    ({"Level": {spelling: value}}, f"level.{key}"),
                ):
                    assert refused("/v1/runs", json=WALK | change) == field
                    assert refused("/v1/replays", content=edited(plain, change)) == field
        assert refused("/v1/runs", content=SCENARIO) == "game"
        assert refused("/v1/runs", content=SCENARIO.encode("utf-16")) == "game"
        assert refused("/v1/runs", content='{"level": {}, "g\\u0061me": "rules"}') == "game"
        assert refused("/v1/replays", content=cheat) == "game"
        assert refused("/v1/replays", content=edited(cheat, {"game": None})) == "game"
        assert refused("/v1/replays", content=edited(plain, footer={"program": {}})) == "program"
        assert client.get("/v1/replays").json()["replays"] == []

        # One that the server's owner copies into the store can be shown, without its code.
        copied = "1" * 64
        (tmp_path / "simcore-store" / f"{copied}.replay").write_bytes(cheat)
        other = client.post("/v1/runs", json=IDLE).json()["id"]
        for route in ("", f"/{copied}/view", f"/{copied}/diff/{other}", f"/{other}/view?other={copied}"):
            assert client.get(f"/v1/replays{route}").is_success
    assert not (tmp_path / "imported").exists()


def test_a_null_and_a_variable_called_game_are_not_code(client):
    dumped = simcore.Scenario.model_validate(WALK).model_dump(mode="json", by_alias=True)
    assert client.post("/v1/runs", json=dumped | {"game": None}).json()["outcome"] == "won"
    level = WALK["level"] | {"vars": {"game": 1, "program": "a"}}
    assert client.post("/v1/runs", json=WALK | {"level": level}).json()["outcome"] == "won"
    assert client.post("/v1/replays", content=replay_of(WALK | {"level": level})).json()["ok"]


def test_the_openapi_document_offers_no_key_that_names_code(client):
    keys = client.get("/v1/openapi.json").json()["components"]["schemas"]["Scenario"]["properties"]
    assert "level" in keys
    assert not {"game", "program"} & keys.keys()


def test_a_script_that_steers_an_enemy_does_not_pass_for_the_heros_keys(client):
    level = WALK["level"] | {"bodies": [{"id": "guard", "position": [100, 48], "character": {}}]}

    def inputs(who):
        script = [{"tick": 0, "press": "left", "who": who}]
        return client.post("/v1/runs", json={"ticks": 5, "level": level, "script": script}).json()["inputs"]

    assert (inputs("hero"), inputs("guard")) == (["press"], ["who"])
