"""Checks a strategy against the contract, and measures how fast and how well it plays.

The *contract* is what every strategy must keep to, such as pure methods and finite scores. Each
of its rules is a *clause*, and `strategies/framework/checks/` tests them. A strategy that passes
then plays a match against each of two built-in opponents.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from unolab.engine.errors import InputError
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.naming import Naming
from unolab.experiments.framework.config.document import Data, DataDict
from unolab.experiments.framework.config.labels import Roster
from unolab.experiments.framework.config.model import MAX_ROUNDS
from unolab.experiments.framework.execution.workers import Workers, seconds_per_deal
from unolab.experiments.framework.loading import PathLike, Paths, Plan, as_paths
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.parts import Section, Shown, Summary, Table, shows
from unolab.experiments.framework.running import execute
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import plan_table, play_rounds
from unolab.strategies.framework.base import Strategy, StrategyError, misfit
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.registry import load_apart
from unolab.strategies.framework.catalog.spelling import BUILT_IN
from unolab.strategies.framework.checks.contract import (
    Clause,
    check_contract,
    checked_lineup,
    require_fit,
)
from unolab.strategies.framework.checks.misnamed import warnings_for
from unolab.strategies.framework.program import stopping_programs
from unolab.strategies.framework.wrappers import members_of

OPPONENTS = (f"{BUILT_IN}random", f"{BUILT_IN}gaur-2p")
ROUNDS = (200_000, 20_000, 2_000, 200)  # A match takes the most of these that fit into SECONDS.
SECONDS = 5
UNTIMED_ROUNDS = 20  # These are for a bot that may play only the rounds that count.


@dataclass
class Checkup:
    """What `check` has found out about one strategy. Its fields are the keys of the JSON.

    Attributes
    ----------
    name
        The name of the strategy.
    clauses
        The `name` of each clause of the contract, whether it `passed`, and a `detail`.
    compiled
        Whether it plays compiled.
    rounds_per_second
        Its speed against `random` on one core, or None if it did not play.
    rounds, players
        The rounds in each match, and the size of the table.
    win_rates
        Its win rate against each opponent, by that opponent's name.
    warnings
        What is worth knowing although it breaks no clause.
    """

    name: str
    clauses: list[Clause]
    compiled: bool = False
    rounds_per_second: float | None = None
    rounds: int = 0
    win_rates: dict[str, Interval] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    players: int = 2

    @property
    def passed(self) -> bool:
        """Whether the strategy keeps every clause of the contract."""
        return all(clause.passed for clause in self.clauses)

    @property
    def summary(self) -> Summary:
        """The checkup as plain JSON values."""
        clauses = [clause._asdict() for clause in self.clauses]
        return dict(jsonable(vars(self) | {"clauses": clauses, "passed": self.passed}))

    def measurements(self) -> Iterator[str]:
        """Yield a sentence on the speed, and one on each match."""
        if self.rounds_per_second:
            how = "compiled" if self.compiled else "interpreted"
            yield f"Plays {self.rounds_per_second:,.0f} rounds a second per core, {how}."
        size = f", with {self.players} players" if self.players > 2 else ""
        for rival, rate in self.win_rates.items():
            yield f"Wins {rate:.1%} of {self.rounds:,} rounds against {rival}{size}."


class Checkups(list[Checkup]):
    """A list of checkups, with a type of its own so that a notebook can show it as tables."""


def check(
    strategy: StrategyLike | PathLike,
    *,
    settings: Data | None = None,
    plugins: Paths = (),
    jobs: int | None = None,
    interpret: bool = False,
) -> list[Checkup]:
    """Test a strategy against the contract, and play it against two opponents.

    Parameters
    ----------
    strategy
        As in `match`. A Python file may also register several strategies, and each is tested.
    settings, plugins, jobs, interpret
        As in `run`.

    Examples
    --------
    >>> [checkup] = unolab.check("point-dumper", settings={"rounds": 100})
    >>> checkup.passed, checkup.compiled
    (True, True)
    """
    subjects: list[Any] = [strategy]
    if isinstance(strategy, Path) or (isinstance(strategy, str) and strategy.endswith(".py")):
        subjects = [str(strategy)]
        if not _is_unregistered(Path(strategy)):
            plugins = [*as_paths(plugins), strategy]
            subjects = [entry.name for entry in Catalog([Path(strategy)]).plugged]
    plan = partial(plan_table, settings=settings, plugins=plugins, interpret=interpret)
    return Checkups(_check_one(each, plan, jobs) for each in subjects)


def _is_unregistered(path: Path) -> bool:
    """Return whether a file has one strategy and no `@register`, as a competition's entry may."""
    with contextlib.suppress(InputError):  # Loading it as a plug-in tells of any fault.
        return not load_apart(path, Catalog().user_files).module
    return False


@stopping_programs()
def _check_one(
    subject: StrategyLike, plan: Callable[..., Plan[MatchConfig]], jobs: int | None
) -> Checkup:
    """Check a strategy. `plan` is `plan_table` with the user's settings and plug-ins bound."""
    # The first plan only finds the strategy, which decides the table for the second.
    config, catalog = plan([subject, OPPONENTS[0]])
    plan = partial(plan, **_fitting_table(catalog[config.strategies[0]]))
    config, catalog = plan([subject, OPPONENTS[0]])
    canonical, players = config.strategies[0], len(config.seating)
    strategy, naming = catalog[canonical], _naming(canonical, subject, catalog)
    name = naming.name(canonical)
    table = config.rules, players
    require_fit({name: strategy}, *table)
    # A wrapper keeps the contract if its members do. One of each class is tried.
    tried = {type(each.strategy): each.strategy for each in members_of(strategy)}
    clauses = [c for each in tried.values() for c in check_contract(name, each, own=table)]
    checkup = Checkup(name, clauses, players=players)
    checkup.warnings = [warning for kind in tried for warning in warnings_for(kind)]
    if not checkup.passed:
        return checkup
    named = {each: catalog[each] for each in config.strategies}
    lineup = checked_lineup(named, *table, config.interpret)
    checkup.compiled = canonical not in lineup.interpreted
    rates = {}
    try:
        affordable = UNTIMED_ROUNDS
        if lineup.allows_dry_runs:
            with pointing_to_replay(config):
                seconds = seconds_per_deal(partial(play_rounds, config, lineup), MAX_ROUNDS)
            speed = checkup.rounds_per_second = len(config.rotations) / seconds
            affordable = next((n for n in ROUNDS if n < speed * SECONDS), ROUNDS[-1])
        checkup.rounds = config.rounds or affordable
        for rival in OPPONENTS:
            result: Any = execute(plan([subject, rival], rounds=checkup.rounds), Workers(jobs))
            rates[result.config.strategies[-1]] = result.win_rates[0]
    except StrategyError as error:
        checkup.clauses.append(Clause("plays whole rounds", False, str(error)))
    checkup.win_rates = naming.mapping(rates)
    return checkup


def _naming(canonical: str, typed: object, catalog: Catalog) -> Naming:
    """Name the subject as it was typed, and the opponents, unless it is one, by their aliases."""
    roster = Roster(catalog)
    roster.add(canonical, typed)
    for rival in OPPONENTS:
        roster.add(catalog.name(rival), rival, key="opponents")
    return roster.naming


def _fitting_table(strategy: Strategy) -> DataDict:
    """Return the config keys of the smallest table that a strategy can play at.

    A `Policy` fits only tables like the one that it was trained for.
    """
    for players, multiples in product(range(2, MAX_PLAYERS + 1), (False, True)):
        rules = Rules(multiples=multiples)
        if not any(misfit(each.strategy, players, rules) for each in members_of(strategy)):
            return {"players": players if players > 2 else None, "rules": {"multiples": multiples}}
    return {}


@shows(Checkups)
def _checkups(checkups: list[Checkup]) -> Shown:
    """Describe checkups for a notebook, with a table of the clauses for each."""
    verdicts, sections = [], []
    for each in checkups:
        verdicts.append(f"{each.name} {'passes every check' if each.passed else 'fails a check'}.")
        rows = [(c.name, "ok" if c.passed else "FAILED", c.detail) for c in each.clauses]
        text = " ".join([*each.measurements(), *each.warnings])
        sections.append(Section(each.name, text, Table(("check", "verdict", "detail"), rows)))
    return Shown(" ".join(verdicts), sections)


shows(Checkup)(lambda checkup: _checkups([checkup]))
