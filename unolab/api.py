"""The public functions. Each command of `unolab` is a thin call to one of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import unolab
from unolab.experiments.framework import running
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import ConfigLike, PathLike, Plan, Plugins, as_paths, plan
from unolab.experiments.match.planning import plan_table
from unolab.experiments.match.records import check_target, write_records
from unolab.experiments.match.result import MatchResult
from unolab.experiments.tools import check as checkup
from unolab.experiments.tools.replay import run as replaying
from unolab.results import AnyResult
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike

Settings = Mapping[str, Any]
RulesLike = str | Mapping[str, Any]


def run(
    config: ConfigLike,
    *,
    out: PathLike | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    strategies: Sequence[StrategyLike | Mapping[str, Any]] | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> AnyResult:
    """Run a YAML file, a bundled config by name, or a mapping, and return its `Result`.

    `seed`, `rounds`, `strategies` and `settings` (by dotted key) replace the config's own. With
    `out`, results are stored in that folder, and what it already holds is not played again.
    """
    changes = _given(seed=seed, rounds=rounds, strategies=strategies) | _asked(settings, interpret)
    result = running.execute(
        plan(config, changes, plugins),
        Workers(jobs, scheduler),
        Path(out).expanduser() if out else None,
        overwrite=overwrite,
        progress=progress,
    )
    return cast(AnyResult, result)


def match(
    *strategies: StrategyLike,
    players: int | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    until_decided: bool = False,
    margin: float | None = None,
    records: PathLike | None = None,
    out: PathLike | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> MatchResult:
    """Play one table, seated in the order given and rotated through every seat."""
    keys = _given(players=players, rounds=rounds, seed=seed, rules=rules, margin=margin)
    config, catalog = plan_table(
        strategies, keys | {"until_decided": until_decided}, _asked(settings, interpret), plugins
    )
    folder = Path(out).expanduser() if out else None
    if records:
        check_target(Path(records), folder, overwrite)
    result = running.execute(
        Plan(config, catalog),
        Workers(jobs, scheduler),
        folder,
        overwrite=overwrite,
        progress=progress,
    )
    assert isinstance(result, MatchResult)
    if records:
        with Workers(jobs, scheduler) as workers:
            runner = Runner(catalog, workers, progress=progress, interpret=config.interpret)
            write_records(Path(records), config, result.rounds // len(config.seating), runner)
    return result


def reproduce(
    *claims: str,
    out: PathLike | None = None,
    seed: int | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> "unolab.Reproduction":  # loaded late, since it needs pandas
    """Measure published claims afresh; by default `equilibrium`. See the result's `agrees`."""
    changes = _asked(settings, interpret)
    own = _given(seed=changes.pop("seed", seed), interpret=changes.pop("interpret", None))
    config = own | _given(claims=list(claims) or None, settings=changes)
    return run(
        config | {"experiment": "reproduce"},
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=progress,
    )


def replay(
    *strategies: StrategyLike,
    deal: int = 0,
    versus: StrategyLike | None = None,
    players: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    interpret: bool = False,
) -> replaying.Replay:
    """One deal move by move, seated in the order given.

    With `versus`, the first deal from `deal` on that it would play otherwise in the first seat.
    """
    keys = _given(players=players, seed=seed, rules=rules)
    config, catalog = plan_table(strategies, keys, _asked(settings, interpret), plugins)
    if versus is None:
        return replaying.replay(config, catalog, deal, config.seating)
    return replaying.replay_versus(config, catalog, deal, catalog.name(versus))


def check(
    strategy: StrategyLike | PathLike,
    *,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    interpret: bool = False,
) -> list[checkup.Checkup]:
    """Test a strategy, or each one in a Python file, against the contract and two opponents."""
    return checkup.check(strategy, _asked(settings, interpret), plugins, jobs)


def list_strategies(*, plugins: Plugins = ()) -> list[dict[str, Any]]:
    """Every registered strategy's name, aliases, description, family and parameters."""
    return Catalog(as_paths(plugins)).listing()


def load(folder: PathLike) -> AnyResult:
    """The `Result` stored in a folder. Nothing is played, and no plug-in is run."""
    return cast(AnyResult, running.load(Path(folder).expanduser()))


def report(folder: PathLike) -> AnyResult:
    """Write a folder's report, tables and figures again from its stored counts."""
    return cast(AnyResult, running.load(Path(folder).expanduser(), rewrite=True))


def _asked(settings: Settings | None, interpret: bool) -> dict[str, Any]:
    """`interpret=False` leaves it to the config."""
    return dict(settings or {}) | _given(interpret=interpret or None)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
