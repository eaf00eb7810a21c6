"""A strategy's checkup."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from unolab.engine.rules import MAX_PLAYERS
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.naming import Naming, naming_field
from unolab.experiments.framework.config.model import MAX_ROUNDS
from unolab.experiments.framework.execution.workers import Workers, seconds_per_deal
from unolab.experiments.framework.loading import PathLike, Plan, Plugins, as_paths
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.display import Shown, shows
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.running import execute
from unolab.experiments.framework.storage.formats import data_of, jsonable
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import plan_table, play_rounds
from unolab.strategies.framework.base import Strategy, StrategyError, misfit
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.precedence import BUILT_IN
from unolab.strategies.framework.checks.comparison import checked_lineup
from unolab.strategies.framework.checks.contract import Clause, check_contract
from unolab.strategies.framework.checks.misnamed import warnings_for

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
    players: int = 2
    naming: Naming = naming_field()

    @property
    def passed(self) -> bool:
        return all(clause.passed for clause in self.clauses)

    @property
    def summary(self) -> dict[str, Any]:
        clauses = [clause._asdict() for clause in self.clauses]
        return dict(jsonable(data_of(self) | {"clauses": clauses, "passed": self.passed}))


def measurements(checkup: Checkup) -> Iterator[str]:
    if checkup.rounds_per_second:
        how = "compiled" if checkup.compiled else "interpreted"
        yield f"Plays {checkup.rounds_per_second:,.0f} rounds a second per core, {how}."
    for rival, rate in checkup.win_rates.items():
        table = f", with {checkup.players} players" * (checkup.players > 2)
        yield f"Wins {rate:.1%} of {checkup.rounds:,} rounds against {rival}{table}."


class Checkups(list[Checkup]):
    """A list that a notebook shows as its items."""


def check(
    subject: StrategyLike | PathLike,
    settings: Mapping[str, Any],
    plugins: Plugins,
    jobs: int | None,
) -> list[Checkup]:
    """A checkup of one strategy, or of each that a Python file registers."""
    if isinstance(subject, Path) or (isinstance(subject, str) and subject.endswith(".py")):
        plugins = [*as_paths(plugins), subject]
        subjects: list[Any] = [entry.name for entry in Catalog([Path(subject)]).plugged]
    else:
        subjects = [subject]
    checkups = Checkups()
    for each in subjects:
        config, catalog = plan_table([each, OPPONENTS[0]], {}, settings, plugins)
        keys = _fitting_table(catalog[config.strategies[0]])
        tables = [plan_table([each, rival], keys, settings, plugins) for rival in OPPONENTS]
        checkups.append(_check(tables, jobs))
    return checkups


def _fitting_table(strategy: Strategy) -> dict[str, Any]:
    """The keys that a network needs, which fits only the table that it was trained for."""
    for players, multiples in product(range(2, MAX_PLAYERS + 1), (False, True)):
        if not misfit(strategy, players, multiples):
            return {"players": players if players > 2 else None, "rules": {"multiples": multiples}}
    return {}


def _check(plans: list[tuple[MatchConfig, Catalog]], jobs: int | None) -> Checkup:
    config, catalog = plans[0]
    name = config.strategies[0]
    checkup = Checkup(name, check_contract(name, catalog[name]))
    checkup.players, checkup.naming = len(config.seating), config.naming
    checkup.warnings = warnings_for(type(catalog[name]))
    if not checkup.passed:
        return checkup
    named = {each: catalog[each] for each in config.strategies}
    lineup = checked_lineup(named, config.rules, len(config.seating), config.interpret)
    checkup.compiled = name not in lineup.interpreted
    try:
        with pointing_to_replay(config):
            seconds = seconds_per_deal(partial(play_rounds, config, lineup), MAX_ROUNDS)
        speed = checkup.rounds_per_second = len(config.rotations) / seconds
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


@shows(Clause)
def _clause(clause: Clause) -> Shown:
    return Shown(f"{'ok' if clause.passed else 'FAILED'}, {clause.name}: {clause.detail}")


@shows(Checkup)
def _checkup(checkup: Checkup) -> Shown:
    failed = "".join(f"fails: {c.name}: {c.detail}" for c in checkup.clauses if not c.passed)
    rows = [(c.name, "ok" if c.passed else "FAILED", c.detail) for c in checkup.clauses]
    text = " ".join([*measurements(checkup), *checkup.warnings])
    section = Section("", text, Table(("check", "verdict", "detail"), rows))
    name = checkup.naming.short(checkup.name)
    return Shown(f"{name} {failed or 'passes every check.'}", [section])


@shows(Checkups)
def _checkups(checkups: Checkups) -> Shown:
    if len(each := list(map(_checkup, checkups))) == 1:
        return each[0]
    passed = sum(checkup.passed for checkup in checkups)
    sections = [replace(shown.sections[0], title=shown.headline) for shown in each]
    return Shown(f"Of {len(each)} strategies, {passed} passed every check.", sections)
