"""One table: its result, or its rounds as data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from unolab.api.arguments import Settings, asked, given
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import PathLike, Plan, Plugins
from unolab.experiments.framework.running import execute
from unolab.experiments.match.experiment import plan_table
from unolab.experiments.match.records import Records, record_files, record_match
from unolab.experiments.match.result import MatchResult
from unolab.strategies.framework.catalog.names import StrategyLike


def match(
    *strategies: StrategyLike,
    players: int | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    start: Mapping[str, Any] | None = None,
    rotate: bool = True,
    until_decided: bool = False,
    margin: float | None = None,
    records: PathLike | None = None,
    events: PathLike | None = None,
    cards: PathLike | None = None,
    out: PathLike | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> MatchResult:
    """Play one table, rotated through every seat.

    Parameters
    ----------
    *strategies
        Names, classes, instances or plain functions, seated in this order. Under `teams`, one for
        each team or one for each seat; without `players`, an even number from four is by seat.
    players
        The size of the table. The last strategy fills the remaining seats.
    rounds
        How many to play; with `until_decided`, the most.
    seed
        The same seed gives the same deals. The default is 1.
    rules
        A preset, such as "official", a mapping of rule options, or `Rules`.
    start
        A position in place of the usual deal: `hands` (each seat's known cards), `hand_sizes`,
        `top` and `color`. What it leaves open is dealt at random.
    rotate
        If false, each strategy stays in the seat given, and a deal is one round.
    until_decided
        Stop once the first strategy is surely better, worse or equal. See the result's `verdict`.
    margin
        Equal means a win rate within this of a fair share. The default is 0.005.
    records, events, cards
        Files to write, .csv or .parquet, with the three frames of `record`.
    out, settings, plugins, jobs, scheduler, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> result = unolab.match("gaur-2p", "random", rounds=10_000)
    >>> round(result.win_rates[0].estimate, 1)
    0.6
    """
    keys = given(players=players, rounds=rounds, seed=seed, rules=rules, start=start)
    keys |= given(rotate=rotate, until_decided=until_decided, margin=margin)
    config, catalog = plan_table(strategies, keys, asked(settings, interpret), plugins)
    folder = Path(out).expanduser() if out else None
    files = record_files(config, folder, rounds=records, events=events, cards=cards)
    plan, workers = Plan(config, catalog), Workers(jobs, scheduler)
    result = execute(
        plan, workers, folder, overwrite=overwrite, progress=progress, attachments=files
    )
    return cast(MatchResult, result)


def record(
    *strategies: StrategyLike,
    players: int | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    start: Mapping[str, Any] | None = None,
    rotate: bool = True,
    until_decided: bool = False,
    margin: float | None = None,
    records: PathLike | None = None,
    events: PathLike | None = None,
    cards: PathLike | None = None,
    out: PathLike | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> Records:
    """Play the rounds of `match`, and return them as frames: `rounds`, `events` and `cards`.

    They may take a third of the memory. For more, give `match` files for `events` and `cards`.

    Parameters
    ----------
    *strategies, players, rounds, seed, rules, start, rotate, until_decided, margin
        As in `match`.
    records, events, cards, out, overwrite
        As in `match`: what to write as well.
    settings, plugins, jobs, scheduler, interpret, progress
        As in `run`.

    Examples
    --------
    >>> rounds, events, cards = unolab.record("gaur-2p", "random", rounds=100)
    >>> len(rounds), len(cards.query("source == 'dealt'"))
    (100, 1400)
    """
    keys = given(players=players, rounds=rounds, seed=seed, rules=rules, start=start)
    keys |= given(rotate=rotate, until_decided=until_decided, margin=margin)
    config, catalog = plan_table(strategies, keys, asked(settings, interpret), plugins)
    folder = Path(out).expanduser() if out else None
    files = record_files(config, folder, rounds=records, events=events, cards=cards)
    runner = Runner(
        catalog, Workers(jobs, scheduler), progress=progress, interpret=config.interpret
    )
    return record_match(config, runner, folder, files, overwrite)
