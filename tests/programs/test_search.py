"""`audit`, `repair` and `batch` serve programs."""

import json
import random

import pytest

import simcore
from programs.games import loop, scenario, write
from support.commands import cli

pytestmark = pytest.mark.slow

# Only a password, which random play would never type, gets past the menu.
SHOP = loop(
    "typed, coins, bag = '', 1, ['sword']",
    """
    for event in events:
        if event.type == pygame.TEXTINPUT and typed != "zzyzx":
            typed += event.text
        elif event.type == pygame.KEYDOWN and typed == "zzyzx":
            if event.key == pygame.K_b: coins -= 1
            if event.key == pygame.K_d: bag.pop()
    """,
)
SHOP_TEST = """
    ticks = 20
    script = [{ tick = 2, text = "zzyzx" }, { tick = 5, hold = "b", ticks = 1 }]
    program = { run = "main.py" }
    expect.always = [{ var = "coins", at_least = 0 }]
"""


def _audit(folder, budget):
    done = cli(
        "audit", "shop.sim.toml", "-o", "found", "--budget", budget, "--workers", 1, "--json", cwd=folder
    )
    assert done.returncode == 1, done.stderr
    return {finding["kind"]: finding for finding in json.loads(done.stdout)["results"][0]["findings"]}


def test_audit_gets_past_a_menu_and_shrinks_what_it_finds(tmp_path):
    write(tmp_path, SHOP)
    write(tmp_path, SHOP_TEST, "shop.sim.toml")
    found = _audit(tmp_path, 8000)
    assert found.keys() == {"crash", "broken_always"}
    assert "IndexError: pop from empty list" in found["crash"]["text"]
    assert [item.get("hold") for item in found["broken_always"]["scenario"]["script"]] == [None, "b", "b"]
    assert len(found["crash"]["scenario"]["script"]) <= 5
    [saved] = (tmp_path / "found").glob("*-crash.json")
    assert json.loads(saved.read_text())["program"] == {"run": "../main.py"}
    assert "IndexError" in cli("run", saved).stderr


def test_audit_names_what_does_not_repeat(tmp_path):
    write(tmp_path, loop("import os", "if frame == 7: owner = os.getpid()"))
    write(tmp_path, 'ticks = 20\nprogram = { run = "main.py" }', "shop.sim.toml")
    [(kind, finding)] = _audit(tmp_path, 1000).items()
    assert kind == "unrepeatable"
    assert "at tick 7, in `owner`" in finding["text"]
    [saved] = (tmp_path / "found").iterdir()
    assert "expect.repeatable" in cli("run", saved).stdout


def test_repair_retimes_a_script_even_if_the_game_exits_on_a_miss(tmp_path):
    each = """
        if pygame.key.get_pressed()[pygame.K_SPACE] and frame == 13: hits += 1
        if frame == 15 and not hits: break
    """
    script, expect = [simcore.Hold("space", 1, tick=11)], {"vars": {"hits": 1}}
    result = simcore.repair(scenario(tmp_path, loop("hits = 0", each), 20, script, expect=expect), workers=1)
    assert result.found
    [hold] = result.scenario.script
    assert hold.tick <= 12 < hold.tick + hold.ticks <= 13


def test_a_batch_runs_over_seeds_and_will_not_resume_after_an_edit(tmp_path):
    write(tmp_path, loop("import random\nroll = random.randrange(1000)"))
    write(tmp_path, 'ticks = 2\nprogram = { run = "main.py" }', "dice.sim.toml")
    command = ("batch", "dice.sim.toml", "--vary", "seed=1,2,3", "-o", "rows.jsonl", "--workers", 1)
    assert cli(*command, cwd=tmp_path).returncode == 0
    rows = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    assert [row["vars"]["roll"] for row in rows] == [
        random.Random(seed).randrange(1000) for seed in (1, 2, 3)
    ]
    write(tmp_path, loop("roll = 4"))
    assert cli(*command, cwd=tmp_path).returncode == 2
