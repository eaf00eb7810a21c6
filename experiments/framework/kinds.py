"""Every kind of experiment, and the folder whose `experiment.py` defines it."""

from importlib import import_module

from unolab.experiments.framework.report.result import Experiment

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


def experiment_of(kind: str) -> Experiment:
    folder = SWEEP if kind == SWEEP else KINDS[kind]
    found: Experiment = import_module(f"unolab.experiments.{folder}.experiment").EXPERIMENT
    return found
