"""Spoils each parser's files, and uses what still loads. It runs in a process of its own, under limits."""

import faulthandler
import json
import logging
import random
import shutil
import signal
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import simcore
from simcore.batch.csv_export import write_csv
from simcore.batch.plan import Plan
from simcore.batch.report import write_report
from simcore.batch.results import ResultsFile
from simcore.batch.running import execute
from simcore.engine.outlines import merged_outlines
from simcore.formats import exports
from simcore.formats.curves import load_controls, sample_curve
from simcore.formats.scenarios import open_level
from simcore.formats.writing import format_json, format_script
from simcore.replay.trace import trace_line
from simcore.starter.doubts import find_doubts
from simcore.starter.features import find_features
from simcore.starter.import_report import import_report
from simcore.viewer.pages import comparison_page, run_page
from simcore.viewer.pictures import render_picture
from support import sample_files
from support.editor_files import write
from support.mutations import spoiled
from support.paths import CORPUS, EXAMPLES, ROOT, golden_of

_MEMORY = 3 << 30
_CASE_SECONDS = 20  # Of processor time.
_TICKS = 45
_VARY = {"level.pen.width": [4]}
_LARGEST_REAL = 60_000  # Bytes. Larger files of the corpus only make for fewer cases.


class Hang(BaseException):
    pass


def confine():
    import resource

    def stop(*_):
        raise Hang

    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGPROF, stop)
    warnings.simplefilter("error")
    logging.disable()


def _attempt(*uses):
    """One refusal does not spare the file the other uses."""
    for use in uses:
        with suppress(simcore.SimcoreError):
            use()


def _show(replay):
    _attempt(
        lambda: [trace_line(frame) for frame in replay.frames(max(replay.ticks - _TICKS, 0))],
        lambda: simcore.check(replay),
        lambda: run_page("run", replay).encode(),
        lambda: render_picture("run", replay, "png", (0, replay.ticks), 64),
        lambda: format_json(exports.convex_polygons(replay.scenario.level, replay)),
        lambda: format_script(replay.scenario, as_toml=True),
    )


def _play(scenario):
    _attempt(lambda: merged_outlines(scenario.level))
    replay = simcore.run(scenario.model_copy(update={"ticks": min(scenario.ticks, _TICKS)}))
    _show(replay)


def _scenario(file, _):
    _play(simcore.load_scenario(file))


def _level(file, _):
    loaded = open_level(file)
    if imported := loaded.loader.imported:
        import_report("", loaded.level, find_features(imported.builder, loaded.level), find_doubts(loaded))
    _play(simcore.Scenario(level=loaded.level))


def _compare(one, other):
    found = simcore.diff(one, other)
    json.dumps(found.to_data())
    comparison_page(("one", "other"), found)


def _replay(file, clean):
    replay = simcore.load_replay(file)
    _show(replay)
    if replay.scenario.ticks <= 5000:
        _attempt(lambda: simcore.verify(replay), lambda: _compare(replay, clean))


def _trace(file, clean):
    trace = simcore.load_trace(file)
    trace.save(file.with_name("saved"))
    others = clean, golden_of(EXAMPLES[0])
    _attempt(
        lambda: run_page("run", trace), *(lambda other=other: _compare(other, trace) for other in others)
    )


def _controls(file, _):
    for even in (False, True):
        json.dumps(sample_curve(load_controls(file), 9, even), allow_nan=False)


def _rows(file, _):
    def resume():
        with ResultsFile(file, plan.fingerprint) as results:
            whole = len(list(results.resume())) == plan.total
        if whole:  # Else it would only start workers.
            tally = execute(plan, file, None, None)
            write_csv(file, file.with_suffix(".csv"), list(_VARY))
            write_report(tally, file, file.with_suffix(".html"))

    plan = Plan([file.parent.parent / "page.sim.json"], _VARY, 2, 0)
    _attempt(resume)
    simcore.rerun(file, 1)


def _replays(_):
    files = [*sorted((ROOT / "tests" / "frozen").glob("*.replay")), *map(golden_of, EXAMPLES)]
    return [{"run.replay": file.read_bytes()} for file in files]


def _batch(folder):
    scenario = write(
        folder, "page.sim.json", {"ticks": 9, "level": sample_files.DRAWING["draw.sim.json"]["level"]}
    )
    simcore.run_batch([scenario], folder / "rows.jsonl", vary=_VARY, strokes=2, workers=1)
    return [{"rows.jsonl": (folder / "rows.jsonl").read_bytes()}]


# For each parser: how a file is used, its specimens, and its real files in the corpus.
PARSERS = {
    "replay": (_replay, _replays, ()),
    "trace": (_trace, [sample_files.TRACE], ()),
    "tiled_xml": (_level, [sample_files.TILED_XML], ("*.tmx",)),
    "tiled_json": (
        _level,
        [sample_files.TILED_JSON],
        ("*.tmj", "*map*.json", "base_64*.json", "rotation.json"),
    ),
    "ldtk": (_level, [sample_files.LDTK], ("*.ldtk", "*.ldtkl")),
    "cocos": (_level, [sample_files.COCOS], ("*.fire", "*.scene", "*.prefab")),
    "grid": (_scenario, [sample_files.GRID], ()),
    "scenario_toml": (_scenario, sample_files.SCENARIOS, ()),
    "scenario_json": (_scenario, [sample_files.LAYERED], ()),
    "drawing": (_scenario, [sample_files.DRAWING], ()),
    "svg": (_scenario, [sample_files.SVG], ()),
    "paths": (_scenario, [sample_files.PATHS], ()),
    "controls": (_controls, [sample_files.CONTROLS], ()),
    "rows": (_rows, _batch, ()),
}


def lay_out(files, folder):
    """Writes a specimen, and returns its files."""
    for name, content in files.items():
        file = write(folder, name, "" if isinstance(content, bytes) else content)
        if isinstance(content, bytes):
            file.write_bytes(content)
    return [folder / name for name in files]


def _real(patterns, folder):
    if not patterns or not CORPUS.is_dir():
        return []
    copy = shutil.copytree(CORPUS, folder / "corpus", copy_function=shutil.copyfile)
    found = sorted({file for pattern in patterns for file in copy.rglob(pattern)})
    return [[file] for file in found if file.stat().st_size < _LARGEST_REAL]


def fuzz(parser, folder, seed, cases=0, seconds=0.0):
    """Returns how the cases ended, and each distinct fault. The files of a fault stay in `folder`."""
    use, listed, patterns = PARSERS[parser]
    listed = listed(folder) if callable(listed) else listed
    own = [lay_out(files, folder / str(number)) for number, files in enumerate(listed)]
    real = _real(patterns, folder) if seconds else []
    use(own[0][0], own[0][0])  # Unspoiled, it must load.
    draw, ends, faults, deadline = random.Random(seed), Counter(), {}, time.monotonic() + seconds
    while ends.total() < cases or time.monotonic() < deadline:
        files = draw.choice(real if real and draw.random() < 0.25 else own)
        victim = draw.choice(files)
        content, clean = victim.read_bytes(), Path(shutil.copy(files[0], folder / f"clean{files[0].suffix}"))
        victim.write_bytes(spoiled(content, victim.suffix, draw, [file.name for file in files]))
        faulthandler.dump_traceback_later(10 * _CASE_SECONDS, exit=True)  # For a hang outside Python.
        signal.setitimer(signal.ITIMER_PROF, _CASE_SECONDS)
        try:
            use(files[0], clean)
            ends["used"] += 1
        except simcore.SimcoreError:
            ends["refused"] += 1
        except (Exception, Hang) as error:
            ends["faulty"] += 1
            steps = [step for step in traceback.extract_tb(error.__traceback__) if "simcore" in step.filename]
            key = type(error), *(step[:2] for step in steps[-1:])
            if key not in faults:
                kept = shutil.copytree(files[0].parent, folder / f"fault-{len(faults)}")
                told = "".join(traceback.format_exception(error, limit=-5))
                faults[key] = f"{kept / files[0].name}, with {victim.name} spoiled:\n{told[-1500:]}"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            faulthandler.cancel_dump_traceback_later()
        victim.write_bytes(content)
    return ends, list(faults.values())
