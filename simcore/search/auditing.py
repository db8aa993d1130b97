"""Audits scenario files."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.formats.documents import in_file
from simcore.formats.scenarios import load_scenario_or_level
from simcore.golden.cases import scenario_files
from simcore.model.scenario import Scenario
from simcore.search import BUDGET
from simcore.search.auditor import Auditor
from simcore.search.budget import SearchBudget
from simcore.search.findings import Audit


def audit(
    paths: FilePath | Iterable[FilePath],
    *,
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Audit]:
    """Audits scenarios, levels and folders of scenarios. `budget` is for each level."""
    files = scenario_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    with SearchBudget(budget * len(files), time_limit, workers, scheduler) as search_budget:
        return list(audit_files(search_budget, files, seed))


def audit_files(
    budget: SearchBudget,
    files: list[Path],
    seed: int,
    load: Callable[[Path], Scenario] = load_scenario_or_level,
) -> Iterator[Audit]:
    """Gives each file an equal share of the budget. Of several, one that is bad costs the others nothing."""
    share = budget.fraction(len(files))
    for file in files:
        try:
            scenario = load(file)
            with budget.limited_to(share), in_file(str(file)):
                report = audit_scenario(budget, str(file), scenario, seed)
        except SimcoreError as error:
            if len(files) == 1:
                raise
            report = Audit(str(file), error=str(error))
        yield report


def audit_scenario(budget: SearchBudget, name: str, scenario: Scenario, seed: int) -> Audit:
    auditor = Auditor(budget, name, scenario, seed)
    with budget.limited_for(scenario):
        return auditor.run_program() if scenario.program else auditor.run()
