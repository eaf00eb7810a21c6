"""A strategy's checkup."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.execution.workers import Workers, on_thread
from unolab.experiments.framework.loading import PathLike, Plan, Plugins, as_paths
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.running import execute
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.planning import plan_table
from unolab.experiments.match.table import play_rounds
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.precedence import BUILT_IN
from unolab.strategies.framework.checks.comparison import checked_lineup
from unolab.strategies.framework.checks.contract import Clause, check_contract
from unolab.strategies.framework.checks.misnamed import warnings_for
from unolab.strategies.framework.lineup import Lineup

OPPONENTS = (f"{BUILT_IN}random", f"{BUILT_IN}gaur-2p")
ROUNDS = (200_000, 20_000, 2_000, 200)  # the most that fit into SECONDS
SECONDS = 5


@dataclass
class Checkup:
    name: str
    clauses: list[Clause]
    compiled: bool = False
    rounds_per_second: float | None = None  # against random, on one core
    rounds: int = 0
    win_rates: dict[str, Interval] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(clause.passed for clause in self.clauses)

    @property
    def summary(self) -> dict[str, Any]:
        clauses = [clause._asdict() for clause in self.clauses]
        return dict(jsonable(vars(self) | {"clauses": clauses, "passed": self.passed}))


def check(
    subject: StrategyLike | PathLike,
    settings: Mapping[str, Any],
    plugins: Plugins,
    jobs: int | None,
) -> list[Checkup]:
    """A checkup of one strategy, or of each that a Python file registers."""
    if isinstance(subject, Path) or (isinstance(subject, str) and subject.endswith(".py")):
        plugins, subjects = [*as_paths(plugins), subject], _registered_in(Path(subject))
    else:
        subjects = [subject]
    checkups = []
    for each in subjects:
        tables = [plan_table([each, rival], {}, settings, plugins) for rival in OPPONENTS]
        checkups.append(_check(tables, jobs))
    return checkups


def _registered_in(path: Path) -> list[Any]:
    return [entry.name for entry in Catalog([path]).plugged]


def _check(plans: list[tuple[MatchConfig, Catalog]], jobs: int | None) -> Checkup:
    config, catalog = plans[0]
    name = config.strategies[0]
    checkup = Checkup(name, check_contract(name, catalog[name]))
    checkup.warnings = warnings_for(type(catalog[name]))
    if not checkup.passed:
        return checkup
    named = {each: catalog[each] for each in config.strategies}
    lineup = checked_lineup(named, config.rules, len(config.seating), config.interpret)
    checkup.compiled = name not in lineup.interpreted
    try:
        speed = checkup.rounds_per_second = _speed(config, lineup)
        checkup.rounds = config.rounds or next(
            (n for n in ROUNDS if n < speed * SECONDS), ROUNDS[-1]
        )
        for table, catalog in plans:
            sized = Plan(table.model_copy(update={"rounds": checkup.rounds}), catalog)
            result: Any = execute(sized, Workers(jobs))
            rival = table.strategies[-1]
            checkup.win_rates[catalog.alias(rival) or rival] = result.win_rates[0]
    except StrategyError as error:
        checkup.clauses.append(Clause("plays whole rounds", False, str(error)))
    return checkup


def _speed(config: MatchConfig, lineup: Lineup) -> float:
    def time_deals(deals: int) -> float:
        started = time.thread_time()
        play_rounds(config, lineup, range(deals))
        return time.thread_time() - started

    with pointing_to_replay(config):
        deals = 1
        on_thread(time_deals, deals)  # loads the kernel
        while (seconds := on_thread(time_deals, deals)) < 0.1:
            deals *= 4
    return float(deals * len(config.seating) / seconds)
