"""The population after some steps, and its equilibrium, from the ledger."""

import numpy as np

from unolab.experiments.analysis.nash import equilibrium
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.learning.psro.config import PLAYERS, PsroConfig
from unolab.experiments.learning.trials import win_rates

TEST = "the test of the response"


def response(step: int) -> str:
    """The name of a step's strategy, which is also its file in the result folder."""
    return f"responses/step-{step}.json"


def payoffs_key(step: int) -> str:
    """Of the tally in which this step's newcomers met everyone so far."""
    return f"the payoffs of step {step}"


def mixture_after(steps: int, config: PsroConfig, ledger: Ledger) -> dict[str, float]:
    """The equilibrium's support, heaviest first."""
    # As a response met it: on another processor the solver could give another.
    if stored := ledger.parts.get(str(steps + 1), Ledger()).notes.get("mixture"):
        return dict(stored)
    names = [*config.strategies, *map(response, range(1, steps + 1))]
    payoffs = np.empty((len(names), len(names)))
    for step in range(steps + 1):
        rates = win_rates(ledger[payoffs_key(step)], PLAYERS)
        newcomers, size = rates.shape
        payoffs[size - newcomers : size, :size] = rates
        payoffs[:size, size - newcomers : size] = 1 - rates.T
    found = equilibrium(payoffs)
    return {names[index]: float(found.weights[index]) for index in found.support}
