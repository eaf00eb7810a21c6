"""Finds the experiment that a config's key `experiment` names.

Each value of that key is a *kind* of experiment. The built-in kinds are listed here, and an
installed package can add one with an entry point. A kind's module is imported only when it is asked
for, so a broken package stops no other kind.
"""

from collections.abc import Callable, Collection
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.text import listed

ENTRY_POINT_GROUP = "unolab.experiments"

# Each built-in kind, and the module of `experiments` that defines it as `EXPERIMENT`.
KINDS = {
    "tournament": "tournament.experiment",
    "match": "match.experiment",
    "review": "review.experiment",
    "competition": "competition.experiment",
    "exact": "exact.experiment",
    "lengths": "length.lengths",
    "shortest": "length.shortest.experiment",
    "large-hands": "length.large_hands",
    "endgame": "length.endgame",
    "draw-odds": "odds.experiment",
    "train": "learning.train",
    "psro": "learning.psro",
    "reproduce": "reproduce.experiment",
}
SWEEP = "sweep"  # This kind is never named. Any config with the key `sweep` is one.


class Experiment(NamedTuple):
    """A kind of experiment: its config model, how it is played, and its result.

    `play` asks a runner for tallies, which are kept in a ledger. `result` works the answer out from
    the config and that ledger alone.

    `salvage` is optional, and lets `--overwrite` keep a part of an earlier run of the same kind. It
    gets the config, the earlier config and ledger, and the names of the strategies that have been
    edited since. It cuts the ledger down to what still holds, or returns False.
    """

    config: type[Config]
    play: Callable[[Any, Runner], None]  # fills the runner's ledger
    result: Callable[[Any, Ledger], Result[Any]]
    salvage: Callable[[Any, Any, Ledger, Collection[str]], bool] | None = None


class Unavailable(InputError):
    """Raised for a kind of experiment whose package is missing or broken."""


def kind_names() -> list[str]:
    """Return the names of all kinds, the built-in ones first."""
    return [*KINDS, *sorted(entry_points(group=ENTRY_POINT_GROUP).names - {*KINDS, SWEEP})]


def experiment_of(kind: str) -> Experiment:
    """Import and return the experiment of a kind."""
    if module := "sweep.experiment" if kind == SWEEP else KINDS.get(kind):
        found: Experiment = import_module(f"unolab.experiments.{module}").EXPERIMENT
        return found
    points = entry_points(group=ENTRY_POINT_GROUP, name=kind)
    if not points:
        raise Unavailable(f"no installed package provides the experiment {brief(kind)}")
    if len(targets := sorted({point.value for point in points})) > 1:
        raise Unavailable(f"{listed(targets)} have one name, {kind}: keep only one installed")
    try:
        return _checked(points[kind].load())
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise Unavailable(f"the entry point {kind} = {targets[0]} is broken: {cause}") from error


def _checked(found: object) -> Experiment:
    """Refuse a faulty entry point now, before it fails after the play or spoils the schema."""
    if not isinstance(found, Experiment) or not issubclass(found.config, Config):
        raise TypeError("it must be an Experiment of a Config class, a function and a result class")
    if missing := getattr(found.result, "__abstractmethods__", None):
        raise TypeError(f"its result lacks {listed(sorted(missing))}")
    found.config.model_json_schema()
    return found
