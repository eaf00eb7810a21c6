"""Every kind of experiment, and the folder whose `experiment.py` defines it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.storage.ledger import Ledger

KINDS = {
    "tournament": "tournament",
    "match": "match",
    "lengths": "length.lengths",
    "shortest": "length.shortest",
    "large-hands": "length.large_hands",
    "endgame": "length.endgame",
    "draw-odds": "odds",
    "train": "learning.train",
    "psro": "learning.psro",
    "reproduce": "reproduce",
}
SWEEP = "sweep"  # not written as `experiment:`; any config with a `sweep:` key is one


class Experiment(NamedTuple):
    """A kind of experiment: its keys, how it is played, and what is read from the counts."""

    config: type[Config]
    play: Callable[[Any, Runner], None]  # fills the runner's ledger
    result: Callable[[Any, Ledger], Result[Any]]


def experiment_of(kind: str) -> Experiment:
    folder = SWEEP if kind == SWEEP else KINDS[kind]
    found: Experiment = import_module(f"unolab.experiments.{folder}.experiment").EXPERIMENT
    return found
