"""The result of `draw-odds`."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Ints
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.odds import figures
from unolab.experiments.odds.config import DrawOddsConfig
from unolab.experiments.odds.exact import answers
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.exact.draws import DrawLaw
from unolab.experiments.odds.fit import Fit, goodness_of_fit
from unolab.experiments.odds.riffle import riffles_to_mix
from unolab.experiments.odds.runs import MEASURES, Runs, Shuffle

USUAL_RIFFLES = 5


class DrawOddsResult(PlayedResult[DrawOddsConfig]):
    @cached_property
    def law(self) -> DrawLaw:
        return self.config.law()

    @property
    def counts(self) -> Ints:
        """The simulated trials that took 1, 2, ... draws."""
        return np.asarray(self.ledger["draws"]["draws"].sum(axis=0))

    @property
    def fit(self) -> Fit:
        """Of the simulation to the exact law."""
        return goodness_of_fit(self.counts, self.law.probabilities)

    @cached_property
    def shuffles(self) -> list[Shuffle]:
        """One for each number of riffles, and last the perfect shuffle."""
        if not self.config.riffles:
            return []
        tally, at_least = self.ledger["shuffles"], self.config.at_least
        deals = int(tally.deals.sum())
        return [
            Shuffle(
                riffles, *(Runs.of(tally[when][:, index], at_least, deals) for when in MEASURES)
            )
            for index, riffles in enumerate([*self.config.riffle_counts, None])
        ]

    @property
    def headline(self) -> str:
        exact = answers.draws_headline(self.law, self.config.at_least)
        if not self.shuffles:
            return exact
        *riffled, perfect = self.shuffles
        usual = min(riffled, key=lambda shuffle: abs((shuffle.riffles or 0) - USUAL_RIFFLES))
        return (
            f"{exact} Over a whole round, where all that fits is a match, such runs are "
            f"{usual.in_play.probability:.2%} of all after {usual.riffles} riffles, and "
            f"{perfect.in_play.probability:.2%} after a perfect shuffle."
        )

    @property
    def table(self) -> pd.DataFrame:
        """The exact law beside the simulation."""
        draws = range(1, self.law.longest + 1)
        return pd.DataFrame(
            {
                "draws": draws,
                "probability": self.law.probabilities,
                "at_least": map(self.law.at_least, draws),
                "geometric": self.law.geometric,
                "simulated": self.counts,
            }
        )

    @property
    def shuffle_table(self) -> pd.DataFrame:
        """What `shuffles.csv` holds. `riffles` is empty for the perfect shuffle."""
        rows = [
            {"riffles": shuffle.riffles, "measured": when, "statistic": name, **asdict(interval)}
            for shuffle in self.shuffles
            for when in MEASURES
            for name, interval in getattr(shuffle, when)._asdict().items()
        ]
        return pd.DataFrame(rows).convert_dtypes()

    def sections(self) -> list[Section]:
        return [*self.draw_sections(), blind_section(self.config.blind_draws)]

    def draw_sections(self) -> list[Section]:
        """All but the blind draws."""
        exact = answers.draws_section(self.law, self.config.at_least)
        return [exact, self._simulation_section(), *self._shuffle_sections()]

    def overview(self) -> list[dict[str, Any]]:
        exact = self.law.summary(self.config.at_least)
        return [{key: exact[key] for key in ("cards", "matches", "mean", "probability")}]

    def details(self) -> dict[str, Any]:
        shuffles = [
            {"riffles": each.riffles} | {when: getattr(each, when)._asdict() for when in MEASURES}
            for each in self.shuffles
        ]
        simulation = {"counts": self.counts, "fit": self.fit._asdict()}
        return self.law.summary(self.config.at_least) | {
            "rounds": self.config.rounds,
            "simulation": simulation | self._simulated._asdict(),
            "shuffles": shuffles,
            "riffles_to_mix": riffles_to_mix(self.config.rules.deck.size),
            "blind_draws": self.config.blind_draws.summary(),
        }

    def _extra_files(self) -> dict[str, str]:
        return {"shuffles.csv": to_csv(self.shuffle_table)} if self.shuffles else {}

    @property
    def _simulated(self) -> Runs:
        return Runs.of(self.ledger["draws"]["draws"], self.config.at_least, int(self.counts.sum()))

    def _simulation_section(self) -> Section:
        mean, probability = self._simulated
        text = (
            f"{self.config.rounds:,} trials give a mean of {mean:.3f}, and {probability:.4f} for "
            f"{self.config.at_least:,} or more. Against the exact law: {self.fit}. Against the "
            f"geometric one: {goodness_of_fit(self.counts, self.law.geometric)}."
        )
        data = (self.law, self.counts)
        charts = [
            Chart("draws", drawing(figures.draws, *data), "The simulation beside the two laws."),
            Chart("draw-quantiles", drawing(figures.quantiles, *data), "The same, as a QQ plot."),
        ]
        return Section("Simulation", text, charts=charts, brief=True)

    def _shuffle_sections(self) -> list[Section]:
        if not self.shuffles:
            return []
        config, enough = self.config, riffles_to_mix(self.config.rules.deck.size)
        text = (
            f"{config.rounds:,} rounds of {config.players} players were gathered up with the "
            f"{config.on_top} on top, riffled and dealt again. Draws until a match are counted at "
            "the opening, for a card from 1 to 9 that is turned up, and in play, whenever someone "
            f"draws from that stock. Bayer and Diaconis ask for {enough:.2f} riffles. "
            "Each ± is half of a 95% interval."
        )
        long = f"{config.at_least:,} or more"
        columns = ("riffles", "opening: mean", long, "in play: mean", long)
        rows = [
            ["perfect" if riffles is None else str(riffles), *_cells(opening), *_cells(in_play)]
            for riffles, opening, in_play in self.shuffles
        ]
        draw = drawing(figures.shuffles, self.shuffles, config.at_least, enough)
        chart = Chart("shuffles", draw, "Draws until a match, with 95% intervals.")
        return [Section("Shuffling", text, Table(columns, rows), [chart], brief=True)]


def blind_section(blind: BlindDraws) -> Section:
    section = answers.blind_section(blind)
    chart = Chart("blind-draws", drawing(figures.blind_draws, blind), "By the number of colors.")
    return replace(section, text=f"{answers.blind_headline(blind)} {section.text}", charts=[chart])


def _cells(runs: Runs) -> tuple[str, str]:
    mean, probability = (each.high - each.estimate for each in runs)
    return (
        f"{runs.mean.estimate:.3f} ± {mean:.3f}",
        f"{runs.probability.estimate:.2%} ± {100 * probability:.2f}",
    )
