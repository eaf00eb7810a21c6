"""The result of a PSRO run."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.learning import figures
from unolab.experiments.learning.psro.config import PLAYERS, PsroConfig
from unolab.experiments.learning.psro.population import TEST, mixture_after, response
from unolab.experiments.learning.trials import against_mixture
from unolab.strategies.framework.catalog import trained


class PsroResult(PlayedResult[PsroConfig]):
    @cached_property
    def equilibria(self) -> list[dict[str, float]]:
        """Of the population at the start, and after each step."""
        return [mixture_after(n, self.config, self.ledger) for n in range(self.config.steps + 1)]

    @cached_property
    def exploitabilities(self) -> list[Interval]:
        """How far above one half each step's response wins against the equilibrium before it."""
        found = []
        for step, mixture in zip(self._steps, self.equilibria, strict=False):
            test, weights = self.ledger.parts[str(step)][TEST], np.array(list(mixture.values()))
            rate = against_mixture(test, PLAYERS, 0, weights)
            ends = (rate.estimate - 0.5, rate.low - 0.5, rate.high - 0.5)
            found.append(Interval(*ends, rate.standard_error))
        return found

    @property
    def headline(self) -> str:
        first, *later = self.exploitabilities
        text = f"A trained response beats the first equilibrium by {first:+.2%}."
        return text + (
            f" That of step {self.config.steps} finds {later[-1]:+.2%}." if later else ""
        )

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            {"step": step, "exploitability": gain.estimate, "low": gain.low, "high": gain.high}
            for step, gain in zip(self._steps, self.exploitabilities, strict=True)
        ]
        return pd.DataFrame(rows)

    def sections(self) -> list[Section]:
        rows = [
            (str(step), self._spelled(self.equilibria[step - 1]), f"{gain:+.2%}")
            for step, gain in zip(self._steps, self.exploitabilities, strict=True)
        ]
        table = Table(("step", "equilibrium before it", "exploitability found (95%)"), rows)
        text = (
            "Each response is tested on fresh deals. What it wins above 50% is a lower bound: "
            "a better response may exist."
        )
        draw = drawing(figures.exploitability, self.exploitabilities)
        chart = Chart("exploitability", draw, "What each step finds, with 95% intervals.")
        return [
            Section("Steps", text, table, [chart], brief=True),
            Section("Last equilibrium", self._spelled(self.equilibria[-1]), brief=True),
        ]

    def warnings(self) -> list[str]:
        tallies = [self.ledger.parts[str(step)][TEST] for step in self._steps]
        played = sum(PLAYERS * int(t.deals.sum()) * t["wins"][0].size for t in tallies)
        return unfinished_warning(sum(int(t["unfinished"].sum()) for t in tallies), played)

    def details(self) -> dict[str, Any]:
        steps = [
            {"equilibrium": mixture, "exploitability": gain, "file": response(step)}
            for step, mixture, gain in zip(
                self._steps, self.equilibria, self.exploitabilities, strict=False
            )
        ]
        return {"steps": steps, "equilibrium": self.equilibria[-1]}

    def _extra_files(self) -> Mapping[str, str]:
        notes = {step: self.ledger.parts[str(step)].notes for step in self._steps}
        return {response(s): trained.dump(n["class"], n["parameters"]) for s, n in notes.items()}

    @property
    def _steps(self) -> range:
        return range(1, self.config.steps + 1)

    def _spelled(self, mixture: Mapping[str, float]) -> str:
        labels = {response(step): f"response {step}" for step in self._steps}
        labels |= {name: self.config.naming.short(name) for name in self.config.strategies}
        return ", ".join(f"{weight:.0%} {labels[name]}" for name, weight in mixture.items())
