"""One scenario, one hash."""

import json
import math
import os
from decimal import Context, Decimal
from functools import cache
from pathlib import Path

import pytest

import simcore
from simcore.engine.physics.backend import compiled_loop, step_loop
from simcore.engine.physics.loop import ticks
from simcore.engine.physics.physics import _biases
from support.chaotic_scenes import chaos, everything
from support.commands import cli
from support.paths import EXAMPLES, golden_of

SETTINGS = {
    "seed-1": {"PYTHONHASHSEED": "1"},
    "seed-2": {"PYTHONHASHSEED": "2", "PYTHONMALLOC": "malloc"},
    "no-fma": {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"},
    "pure": {"SIMCORE_PURE": "1"},
}


def run(data):
    return simcore.run(simcore.Scenario.model_validate(data))


@cache
def tumbled(ticks):
    return run(chaos(ticks))


@pytest.mark.slow
def test_the_chaotic_scene_is_chaotic():
    last = tumbled(1100).frame(1100).bodies
    assert len(last) == 42
    nudged = chaos(1100)
    nudged["script"][0]["stroke"][0][0] += 1e-9
    other = run(nudged).frame(1100).bodies
    assert sum(math.dist((a.x, a.y), (other[name].x, other[name].y)) > 1 for name, a in last.items()) > 20


def test_one_hash_twice_in_a_process():
    assert run(chaos(1100)).hash == tumbled(1100).hash


@pytest.mark.parametrize("ticks", [250, pytest.param(3000, marks=pytest.mark.release)])
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.slow
def test_one_hash_in_other_processes(tmp_path, setting, ticks):
    (tmp_path / "chaos.json").write_text(json.dumps(chaos(ticks)))
    done = cli("run", tmp_path / "chaos.json", "--json", env=SETTINGS[setting])
    assert json.loads(done.stdout)["hash"] == tumbled(ticks).hash


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_goldens_verify_in_other_processes(setting):
    done = cli("verify", *map(golden_of, EXAMPLES), env=SETTINGS[setting])
    assert (done.returncode, done.stdout.count("ok ")) == (0, len(EXAMPLES)), done.stdout


@pytest.mark.skipif(not compiled_loop() and not os.environ.get("CI"), reason="the loop is not compiled")
@pytest.mark.parametrize("with_hero", [True, False])
def test_the_compiled_loop_matches_its_source(monkeypatch, with_hero):
    data = everything()
    if not with_hero:
        del data["level"]["hero"]
    monkeypatch.delenv("SIMCORE_PURE", raising=False)
    assert step_loop() is not ticks
    native = run(data)
    monkeypatch.setenv("SIMCORE_PURE", "1")
    assert step_loop() is ticks
    assert simcore.verify(native).ok
    assert native.ticks == 600


@pytest.mark.parametrize(
    "source", [*EXAMPLES, chaos(1100)], ids=lambda source: getattr(source, "name", "chaos")
)
def test_stepping_tick_by_tick_gives_the_bytes_of_a_whole_run(tmp_path, source):
    scenario = simcore.load_scenario(source) if isinstance(source, Path) else simcore.Scenario(**source)
    whole, simulation = simcore.run(scenario), simcore.Simulation(scenario.level)
    for tick in range(whole.ticks):
        simulation.step([item for item in scenario.script if item.tick == tick])
    stepped = simulation.replay()
    assert (stepped.hash, stepped.outcome) == (whole.hash, whole.outcome)
    assert list(stepped.frames()) == list(whole.frames())
    assert simcore.verify(stepped).ok


def test_names_are_not_hashed():
    text = json.dumps(everything(100))
    assert run(json.loads(text.replace('"crate"', '"chest"'))).hash == run(json.loads(text)).hash


@pytest.mark.parametrize("tick_rate", [1, 7, 30, 60, 144, 10_000])
def test_the_power_that_chipmunk_takes_is_far_from_a_rounding_boundary(tick_rate):
    exact = Context(prec=50)
    for steps, bias in enumerate(_biases(tick_rate), 1):
        power = exact.power(Decimal(bias), Decimal(1.0 / (tick_rate * steps)))
        assert abs(power - Decimal(float(power))) < Decimal(math.ulp(float(power))) * Decimal("0.4")


def test_doctor_finds_the_reference_canary():
    done = cli("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["canary"]) == (0, True, report["reference_canary"])


def test_doctor_prints_the_cure_for_another_engine_build(monkeypatch):
    from simcore.runner import health

    monkeypatch.setattr(health, "canary", lambda: "0123456789abcdef")
    report = health.diagnose()
    assert not report["ok"]
    assert "-ffp-contract=off" in report["problems"][0]
