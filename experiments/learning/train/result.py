"""The result of a training run."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult, unfinished_warning
from unolab.experiments.learning import figures
from unolab.experiments.learning.train.config import TrainConfig
from unolab.experiments.learning.trials import against_mixture
from unolab.strategies.framework.catalog import trained

TEST, FILE, UNCHANGED = "the final test", "trained.json", "unchanged"
TRAINED, START = 0, 1
LONGEST_SHOWN = 12


class TrainResult(PlayedResult[TrainConfig]):
    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.ledger.notes["parameters"])

    @property
    def curve(self) -> list[float]:
        """Each generation's win rate against the mixture, on deals that were new to it."""
        return list(self.ledger.notes["curve"])

    @property
    def win_rates(self) -> dict[str, Interval]:
        """Of the trained strategy, by opponent, in the final test."""
        return self._rates(TRAINED)

    @property
    def headline(self) -> str:
        short, rates = self.config.naming.short, self.win_rates
        scores = [f"{rate:.2%} against {short(name)}" for name, rate in rates.items()]
        if len(scores) > 3:
            worst = min(rates, key=lambda name: rates[name].estimate)
            scores = [f"{rates[worst]:.2%} against its hardest opponent, {short(worst)},"]
        name = self.ledger.notes["class"]  # the start may go by another name, such as `random`
        name = self.config.naming.labels.get(self.config.strategy, name)
        return f"Trained, {name} wins {' and '.join(scores)} on fresh deals. It is in {FILE}."

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"generation": range(1, len(self.curve) + 1), "win_rate": self.curve})

    def sections(self) -> list[Section]:
        values = [(name, _shown(value)) for name, value in self.parameters.items()]
        caption = "Against the mixture of opponents, on deals that were new to each generation."
        if self.config.optimizer == "gradient":
            caption += " The policy explores meanwhile, so it wins less than in the final test."
        chart = Chart("learning-curve", drawing(figures.learning_curve, self.curve), caption)
        return [
            Section("Parameters", table=Table(("parameter", "value"), values), brief=True),
            Section("Final test", self._test_in_words, self._test_table(), brief=True),
            Section("Learning curve", charts=[chart]),
        ]

    def overview(self) -> list[dict[str, Any]]:
        short = self.config.naming.short
        return [{"opponent": short(n), "win_rate": rate} for n, rate in self.win_rates.items()]

    def warnings(self) -> list[str]:
        unfinished = self.ledger[TEST]["unfinished"][:, TRAINED]
        found = unfinished_warning(int(unfinished.sum()), self._rounds * unfinished.shape[1])
        if self.ledger.notes.get(UNCHANGED):
            found += ["Training changed no parameter. It may need more generations or rounds."]
        return found

    def details(self) -> dict[str, Any]:
        return {
            "strategy": self.config.strategy,
            "file": FILE,
            "win_rates": self.win_rates,
            "starting_win_rates": self._rates(START),
            "test_rounds": self._rounds,
            "curve": self.curve,
        }

    def _main_table(self, top: int | None) -> tuple[Table, str]:
        return self._test_table(top), f"{self.headline} {self._test_in_words}"

    def _test_table(self, top: int | None = None) -> Table:
        short, before = self.config.naming.short, self._rates(START)
        rates = [(short(n), f"{before[n]:.2%}", f"{r:.2%}") for n, r in self.win_rates.items()]
        return Table(("opponent", "at the start (95%)", "trained (95%)"), rates[:top])

    @property
    def _test_in_words(self) -> str:
        return f"{self._rounds:,} rounds against each opponent, on deals that training never saw."

    def _extra_files(self) -> Mapping[str, str]:
        return {FILE: trained.dump(self.ledger.notes["class"], self.parameters)}

    @property
    def _rounds(self) -> int:
        return int(self.ledger[TEST].deals.sum()) * self.config.sides

    def _rates(self, row: int) -> dict[str, Interval]:
        names = self.config.opponents
        return {
            name: against_mixture(self.ledger[TEST], self.config.sides, row, alone)
            for name, alone in zip(names, np.eye(len(names)), strict=True)
        }


def _shown(value: Any) -> str:
    if not isinstance(value, list):
        return str(value).lower() if isinstance(value, bool) else str(value)
    return f"{len(value):,} numbers" if len(value) > LONGEST_SHOWN else ", ".join(map(str, value))
