"""Running a config, and opening the folder that it leaves."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from unolab.api.arguments import Settings, asked, given
from unolab.api.results import AnyResult, Reproduction
from unolab.experiments.framework import running
from unolab.experiments.framework.execution.runner import Progress
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import ConfigLike, PathLike, Plugins, plan
from unolab.strategies.framework.catalog.names import StrategyLike


def run(
    config: ConfigLike,
    *,
    out: PathLike | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    strategies: Sequence[StrategyLike | Mapping[str, Any]] | None = None,
    tables: str | None = None,
    until_settled: bool | None = None,
    tolerance: float | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    interpret: bool = False,
    progress: Progress | None = None,
) -> AnyResult:
    """Run an experiment of any kind.

    Parameters
    ----------
    config
        A YAML file, the name of a bundled config, or a mapping with the same keys.
    out
        The result folder. What it already holds is not played again. Without it, nothing is
        written.
    seed, rounds, strategies
        Replace the config's own. A strategy is as in `match`, or a config's entry.
    tables
        For a tournament of three or more: `"all"` plays every seating, and `"fields"` only a lone
        deviant in each field.
    until_settled
        For a tournament: play until the answer is certified, and only where it is in doubt.
        `rounds` then caps a cell.
    tolerance
        Certified means that, with 95% confidence, no listed strategy gains more than this by
        deviating. The default is 0.0005.
    settings
        Replaces any config keys, by dotted name: `{"rules.hand_size": 12}`.
    plugins
        Python files of strategies to run first.
    jobs
        How many cores to use; by default, all. The numbers do not depend on it.
    scheduler
        The address of a Dask scheduler, whose workers then play.
    overwrite
        May another run's results in `out` be replaced?
    interpret
        Run every strategy that is not built in as plain Python. The numbers are the same.
    progress
        Called now and then with a label, the deals done and the deals in all.

    Examples
    --------
    >>> result = unolab.run({"strategies": ["gaur-2p", "random"], "rounds": 1000})
    >>> result.equilibrium
    {'hold-first-best-attack-drift': 1.0}
    """
    changes = given(seed=seed, rounds=rounds, strategies=strategies, tables=tables)
    changes |= given(until_settled=until_settled, tolerance=tolerance)
    changes |= asked(settings, interpret)
    folder = Path(out).expanduser() if out else None
    result = running.execute(
        plan(config, changes, plugins),
        Workers(jobs, scheduler),
        folder,
        overwrite=overwrite,
        progress=progress,
    )
    return cast(AnyResult, result)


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
) -> Reproduction:
    """Measure published claims afresh, and compare.

    Parameters
    ----------
    *claims
        Names, as `unolab reproduce --help` lists them. The default is "equilibrium".
    settings
        Replaces config keys, by dotted name, in every experiment that the claims run.
    out, seed, jobs, scheduler, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> unolab.reproduce("ticket-to-ride").agrees
    True
    """
    changes = asked(settings, interpret)
    own = given(seed=changes.pop("seed", seed), interpret=changes.pop("interpret", None))
    config = own | given(claims=list(claims) or None, settings=changes)
    return run(
        config | {"experiment": "reproduce"},
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=progress,
    )


def load(folder: PathLike) -> AnyResult:
    """The result stored in a folder. Nothing is played, and no plug-in is run.

    Parameters
    ----------
    folder
        The `out` of a finished run.

    Examples
    --------
    >>> played = unolab.match("gaur-2p", "random", rounds=1000, out="results/duel")
    >>> unolab.load("results/duel").win_rates == played.win_rates
    True
    """
    return cast(AnyResult, running.load(Path(folder).expanduser()))


def report(folder: PathLike) -> AnyResult:
    """As `load`, and write the folder's report, tables and figures again from its counts.

    Parameters
    ----------
    folder
        The `out` of a finished run.

    Examples
    --------
    >>> _ = unolab.match("gaur-2p", "random", rounds=1000, out="results/duel")
    >>> unolab.report("results/duel").rounds
    1000
    """
    return cast(AnyResult, running.load(Path(folder).expanduser(), rewrite=True))
