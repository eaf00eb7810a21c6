"""`experiment: train`: tunes a strategy against given opponents, then tests it on unseen deals.

The optimizers are in `evolution.py` and `gradient.py`. They leave their results in the notes of the
*ledger*, which is all that a run stores, and `TrainResult` reads them from there.
"""

import json
from collections.abc import Mapping
from dataclasses import fields
from enum import Enum
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationInfo, model_validator

from unolab.engine.errors import InputError
from unolab.engine.values import updated
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.config.model import Players
from unolab.experiments.framework.execution.runner import Runner, Verified, Verifier
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.text import listed
from unolab.experiments.learning import evolution, gradient
from unolab.experiments.learning.config import (
    Division,
    Opponents,
    SelfPlay,
    TrainingConfig,
    shares_of,
)
from unolab.experiments.learning.trials import Task, Trial, against_mixture
from unolab.strategies.expert import Expert
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.spelling import spell

TEST, FILE = "the final test", "trained.json"
TRAINED, START = 0, 1  # The rows of the final test.
LONGEST_SHOWN = 12  # Of a parameter with more numbers, the report gives only their count.


class TrainConfig(TrainingConfig):
    """The keys of a training run."""

    experiment: str = "train"
    players: Players = 2
    against: Opponents = Field(["gaur-2p"])
    self_play: SelfPlay = 0
    league: list[Division] = Field(
        [], max_length=100, description="`expert`: the tables to train at, if not this."
    )

    @model_validator(mode="after")
    def _can_be_played(self, info: ValidationInfo) -> Self:
        if self.league and self.self_play:
            raise InputError("with a league, set this in its entries", ("self_play",))
        if self.league and info.context:
            kind = type(info.context.catalog[self.strategy])
            if (kind, self.optimizer) != (Expert, "gradient"):
                raise InputError("only `expert` trains in a league, by gradient", ("league",))
        if not self.against:
            raise InputError("name an opponent for the final test, even in self-play", ("against",))
        self.rules.check_deal(self.players)
        return self


def play(config: TrainConfig, runner: Runner) -> None:
    """Train the strategy, and test both it and the untrained one on fresh deals."""
    catalog, notes = runner.catalog, runner.ledger.notes
    start, opponents = catalog[config.strategy], {name: catalog[name] for name in config.against}
    rivals = opponents | {name: catalog[name] for each in config.league for name in each.against}
    shares = shares_of(config.against, config.self_play)
    task = Task(config, config.players, config.seed, start, rivals, shares, config.league)
    rows = {f"{config.strategy} (trained)": train(task, runner), config.strategy: start}
    notes["unchanged"] = jsonable(notes["parameters"]) == jsonable(_stored(start))
    # Generations take seeds that are derived from this one, so its own deals are unseen.
    trial = Trial(config.rules, config.players, config.seed, config.test_rounds)
    trial.play(runner, TEST, rows, opponents)


def train(task: Task, runner: Runner) -> Strategy:
    """Run a task's optimizer, and leave `curve`, `class` and `parameters` in the ledger's notes.

    A finished training is never worked out again. Floating-point sums differ between processors,
    so that could give other parameters than those that were tested.
    """
    config, ledger = task.config, runner.ledger
    has_digests = bool(ledger.digests)
    named = {config.strategy: runner.catalog[config.strategy], **task.opponents}
    runner.track_digests(runner.lineup(named, config.rules, task.players), config.rounds)
    if "parameters" not in ledger.notes:
        # A verifier only tests whether stored counts may be reused, for which the digests serve.
        # Without them, CMA-ES still plays again each generation that it cannot repeat.
        if isinstance(runner, Verifier):
            if config.optimizer == "gradient" and not has_digests:
                gradient.confirm_first_generation(task, runner)
            raise Verified
        optimize = evolution.evolve if config.optimizer == "cma" else gradient.descend
        parameters = _stored(optimize(task, runner))
        ledger.notes["class"] = runner.catalog.class_name(task.start)
        ledger.notes["parameters"] = parameters
    # The optimizers keep these only to resume.
    for note in ("points", "state", "axes"):
        ledger.notes.pop(note, None)
    for key in [key for key in ledger.tallies if key.startswith(evolution.GENERATION)]:
        del ledger.tallies[key]
    return _restored(task, ledger.notes["parameters"])


def _stored(strategy: Strategy) -> dict[str, Any]:
    """Return the parameters that JSON can hold. Any others are left to the class's defaults."""
    typed = {name: _plain(value) for name, value in parameters_of(strategy).items()}
    return {name: value for name, value in typed.items() if value is not NotImplemented}


def _plain(value: object) -> Any:
    """Return a parameter's value as JSON holds it, or NotImplemented if JSON cannot."""
    if isinstance(value, tuple):
        items = list(map(_plain, value))
        return NotImplemented if NotImplemented in items else items
    if isinstance(value, Enum):
        return spell(value)
    return value if isinstance(value, int | float | str | None) else NotImplemented


def _restored(task: Task, parameters: dict[str, Any]) -> Strategy:
    """Return the starting strategy, with the stored parameters that differ from its own."""
    before = jsonable(_stored(task.start))
    derived = {field.name for field in fields(task.start) if not field.init}
    changes = {
        name: value
        for name, value in jsonable(parameters).items()
        if name not in derived and value != before.get(name)
    }
    try:
        return updated(task.start, changes, "parameter")
    except Exception:  # Its `__post_init__` may raise anything.
        raise Stale(f"{task.config.strategy} no longer takes its trained parameters") from None


class TrainResult(PlayedResult[TrainConfig]):
    """The trained parameters, the learning curve and the final test.

    Attributes
    ----------
    parameters
        The trained strategy's parameters, by name.
    curve
        Each generation's win rate against the opponents, on deals that were new to it.
    win_rates
        The trained strategy's win rate against each opponent, in the final test.
    """

    def __init__(self, config: TrainConfig, ledger: Ledger) -> None:
        """Work out the win rates of the final test."""
        super().__init__(config, ledger)
        self.parameters: dict[str, Any] = dict(ledger.notes["parameters"])
        self.curve: list[float] = list(ledger.notes["curve"])
        test, sides = ledger[TEST], config.rules.sides(config.players)
        names = dict.fromkeys(config.against)

        def rates(row: int) -> dict[str, Interval]:
            found = (against_mixture(test, sides, row, alone) for alone in np.eye(len(names)))
            return config.naming.mapping(dict(zip(names, found, strict=True)))

        self.win_rates, self._starting_rates = rates(TRAINED), rates(START)
        self._rounds = int(test.deals.sum()) * sides

    @property
    def headline(self) -> str:
        """What the trained strategy wins, and where it is."""
        # What was trained is a new strategy, which a name such as `random` would not fit.
        name = self.config.naming.labels.get(self.config.strategy, self.ledger.notes["class"])
        scores = listed([f"{rate:.2%} against {rival}" for rival, rate in self.win_rates.items()])
        return f"Trained, {name} wins {scores} on fresh deals. It is in the result folder's {FILE}."

    @property
    def table(self) -> pd.DataFrame:
        """The learning curve, with a row for each generation."""
        return pd.DataFrame({"generation": range(1, len(self.curve) + 1), "win_rate": self.curve})

    def sections(self) -> list[Section]:
        """Return the report: the final test first, since the first table is the one exported."""
        before = self._starting_rates
        rows = [(name, f"{before[name]:.2%}", f"{r:.2%}") for name, r in self.win_rates.items()]
        test = Table(("opponent", "at the start (95%)", "trained (95%)"), rows)
        text = f"{self._rounds:,} rounds against each opponent, on deals that training never saw."
        values = [(name, _shown(value)) for name, value in self.parameters.items()]
        caption = "Against the mixture of opponents, on deals that were new to each generation."
        if self.config.optimizer == "gradient":
            caption += " The policy explores meanwhile, so it wins less than in the final test."
        curve = {"": (range(1, len(self.curve) + 1), self.curve)}
        draw = drawing(curves, curve, "generation", "win rate in training", "percent")
        chart = Chart("learning-curve", draw, caption)
        return [
            Section("Final test", text, test, brief=True),
            Section("Parameters", table=Table(("parameter", "value"), values), brief=True),
            Section("Learning curve", charts=[chart]),
        ]

    def overview(self) -> list[Row]:
        """Return a row for each opponent, for the table of a sweep."""
        return [{"opponent": name, "win_rate": rate} for name, rate in self.win_rates.items()]

    def warnings(self) -> list[str]:
        """Warn of unfinished rounds, and of a training that changed nothing."""
        unfinished = self.ledger[TEST]["unfinished"][:, TRAINED]
        played = self._rounds * unfinished.shape[1]
        found = unfinished_warning(int(unfinished.sum()), played, self.config.rules)
        if self.ledger.notes.get("unchanged"):
            found += ["Training changed no parameter. It may need more generations or rounds."]
        return found

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        return {
            "strategy": self.config.naming.name(self.config.strategy),
            "file": FILE,
            "win_rates": self.win_rates,
            "starting_win_rates": self._starting_rates,
            "test_rounds": self._rounds,
            "curve": self.curve,
        }

    def _extra_files(self) -> Mapping[str, str]:
        return {FILE: trained.dump(self.ledger.notes["class"], self.parameters)}


def _shown(value: Any) -> str:
    """Return a stored parameter as the report shows it."""
    if isinstance(value, list) and len(value) > LONGEST_SHOWN:
        return f"{len(value):,} numbers"
    return json.dumps(value, ensure_ascii=False)


EXPERIMENT = Experiment(TrainConfig, play, TrainResult)
