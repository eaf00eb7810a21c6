"""`experiment: psro`: policy-space response oracles, for two players.

A population of strategies is solved for its equilibrium, a *response* is trained against that
mixture and tested on fresh deals, and then it joins the population. What a response wins above one
half is a lower bound on the equilibrium's exploitability. Each step's training starts from the
response before it. The run's stored counts, its *ledger*, have a part for each step's training.

With a `tolerance`, the run ends at the first response that surely gains less than that. This one
does not join, so the last equilibrium is one that has been tested.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.nash import by_weight, equilibrium
from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyList
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves, estimates
from unolab.experiments.framework.report.parts import Chart, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.learning.config import TrainingConfig
from unolab.experiments.learning.train import train
from unolab.experiments.learning.trials import Task, Trial, against_mixture, seed_for, win_rates
from unolab.strategies.framework.catalog import trained

PLAYERS = 2
TRAINING, TESTING = range(2)  # The purposes of a step's two seeds.
# A step's response is named after its file in the result folder.
RESPONSE = "responses/step-{}.json"
# The keys of a step's tallies: its newcomers against everyone so far, and its response's test.
PAYOFFS, TEST = "the payoffs of step {}", "the test of the response"


class PsroConfig(TrainingConfig):
    """The keys of a PSRO run."""

    experiment: str = "psro"
    strategies: StrategyList = Field(min_length=1, description="The population at the start.")
    steps: int = Field(4, ge=1, le=100, description="Best responses to add.")
    payoff_rounds: Rounds = Field(80_000, description="Per pair, for the equilibria.")
    tolerance: float | None = Field(
        None, gt=0, lt=0.5, description="Stop once a response surely gains less than this."
    )

    MAY_GROW = ("test_rounds", "steps")

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self.rules.check_deal(PLAYERS)
        return self


def play(config: PsroConfig, runner: Runner) -> None:
    """Play the population against itself, and then train, test and add each step's response."""
    catalog, steps = runner.catalog, range(1, config.steps + 1)
    population = {name: catalog[name] for name in config.strategies}
    if taken := population.keys() & set(map(RESPONSE.format, steps)):
        raise InputError(f"{min(taken)} is the name of a response of this run", ("strategies",))
    meeting = Trial(config.rules, PLAYERS, config.seed, config.payoff_rounds)
    meeting.play(runner, PAYOFFS.format(0), population, population)
    latest, settings = catalog[config.strategy], config
    runner.ledger.notes.pop("last step", None)  # More test rounds may change the verdict.
    for step in steps:
        mixture, part = _mixture_after(step - 1, config, runner.ledger), runner.within(str(step))
        part.ledger.notes["mixture"] = mixture
        opponents = {name: population[name] for name in mixture}
        seed = seed_for(config.seed, step, TRAINING)
        latest = train(Task(settings, PLAYERS, seed, latest, opponents, mixture), part)
        settings = config.model_copy(update={"from_scratch": False})
        newcomer, seed = {RESPONSE.format(step): latest}, seed_for(config.seed, step, TESTING)
        Trial(config.rules, PLAYERS, seed, config.test_rounds).play(part, TEST, newcomer, opponents)
        if config.tolerance and _gain(step, config, runner.ledger).high < config.tolerance:
            runner.ledger.notes["last step"] = step
            return
        population |= newcomer
        meeting.play(runner, PAYOFFS.format(step), newcomer, population)


def _gain(step: int, config: PsroConfig, ledger: Ledger) -> Interval:
    """Return how far above one half a step's response wins against the equilibrium before it."""
    weights = np.array(list(_mixture_after(step - 1, config, ledger).values()))
    rate = against_mixture(ledger.parts[str(step)][TEST], PLAYERS, 0, weights)
    return Interval(rate.estimate - 0.5, rate.low - 0.5, rate.high - 0.5, rate.standard_error)


def _payoffs_after(steps: int, config: PsroConfig, ledger: Ledger) -> pd.DataFrame:
    """Return the win rates within the population after so many steps, by canonical name."""
    names = [*config.strategies, *map(RESPONSE.format, range(1, steps + 1))]
    payoffs = np.empty((len(names), len(names)))
    for step in range(steps + 1):
        rates = win_rates(ledger[PAYOFFS.format(step)], PLAYERS)
        newcomers, size = rates.shape
        payoffs[size - newcomers : size, :size] = rates
        payoffs[:size, size - newcomers : size] = 1 - rates.T
    return pd.DataFrame(payoffs, names, names)


def _mixture_after(steps: int, config: PsroConfig, ledger: Ledger) -> dict[str, float]:
    """Return the equilibrium after so many steps: its members' weights, the heaviest first."""
    # Once a response has been trained against an equilibrium, that is stored and reused. On another
    # processor the solver could give a slightly different one.
    if stored := ledger.parts.get(str(steps + 1), Ledger()).notes.get("mixture"):
        return dict(stored)
    payoffs = _payoffs_after(steps, config, ledger)
    return by_weight(list(payoffs.index), equilibrium(np.ascontiguousarray(payoffs)).weights)


class PsroResult(PlayedResult[PsroConfig]):
    """The equilibrium at each step, and how far a trained response beat it.

    Attributes
    ----------
    equilibria
        The population's equilibrium at the start, and after each step.
    exploitabilities
        How far above one half each step's response wins against the equilibrium before it.
    """

    def __init__(self, config: PsroConfig, ledger: Ledger) -> None:
        """Work out each step's equilibrium, and what its response gains."""
        super().__init__(config, ledger)
        stopped_at = ledger.notes.get("last step")  # The response of that step has not joined.
        steps = range(1, (stopped_at or config.steps) + 1)
        found = (_mixture_after(n, config, ledger) for n in range(stopped_at or config.steps + 1))
        self.equilibria: list[dict[str, float]] = list(map(config.naming.mapping, found))
        self.exploitabilities = [_gain(step, config, ledger) for step in steps]
        self._parts = {step: ledger.parts[str(step)] for step in steps}
        self._steps = list(zip(steps, self.equilibria, self.exploitabilities, strict=False))

    @property
    def payoffs(self) -> pd.DataFrame:
        """Each row's win rate against each column, in the last population."""
        frame = _payoffs_after(len(self.equilibria) - 1, self.config, self.ledger)
        return frame.rename(index=self.config.naming.name, columns=self.config.naming.name)

    @property
    def headline(self) -> str:
        """What the first response and the last one gain."""
        first, *later = self.exploitabilities
        text = f"A trained response beats the first equilibrium by {first:+.2%}."
        if later:
            text += f" That of step {len(self._parts)} finds {later[-1]:+.2%}."
        return text

    @property
    def table(self) -> pd.DataFrame:
        """The exploitability that was found, with a row for each step."""
        rows = [(step, *gain.numbers) for step, _, gain in self._steps]
        return pd.DataFrame(rows, columns=["step", "exploitability", "low", "high"])

    def sections(self) -> list[Section]:
        """Return the report: the steps, and the last equilibrium."""
        rows = [(str(step), _in_words(met), f"{gain:+.2%}") for step, met, gain in self._steps]
        table = Table(("step", "equilibrium before it", "exploitability found (95%)"), rows)
        text = (
            "Each response is tested on fresh deals. What it wins above 50% is a lower bound: "
            "a better response may exist."
        )
        curve = {"": estimates(range(1, len(rows) + 1), self.exploitabilities)}
        label = "the response's win rate\nabove 50%"
        draw = drawing(curves, curve, "step", label, "percent", guide=0)
        chart = Chart("exploitability", draw, "What each step finds, with 95% intervals.")
        return [
            Section("Steps", text, table, [chart], brief=True),
            Section("Last equilibrium", _in_words(self.equilibria[-1]), brief=True),
        ]

    def warnings(self) -> list[str]:
        """Warn of unfinished rounds in the responses' tests."""
        tallies = [part[TEST] for part in self._parts.values()]
        played = sum(PLAYERS * int(t.deals.sum()) * t["wins"][0].size for t in tallies)
        unfinished = sum(int(t["unfinished"].sum()) for t in tallies)
        return unfinished_warning(unfinished, played, self.config.rules)

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        steps = [
            {"equilibrium": met, "exploitability": gain, "file": RESPONSE.format(step)}
            for step, met, gain in self._steps
        ]
        return {"steps": steps, "equilibrium": self.equilibria[-1]}

    def _extra_files(self) -> Mapping[str, str]:
        return {
            RESPONSE.format(step): trained.dump(part.notes["class"], part.notes["parameters"])
            for step, part in self._parts.items()
        }


def _in_words(mixture: Mapping[str, float]) -> str:
    return ", ".join(f"{weight:.0%} {name}" for name, weight in mixture.items())


EXPERIMENT = Experiment(PsroConfig, play, PsroResult)
