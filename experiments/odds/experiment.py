"""The config, the play and the result of `draw-odds`.

It sets the exact law of draws until a match beside a simulation, and runs the study of shuffles
that `simulation.py` describes. A *run* is the draws until a match, and a *long* run has at least
`at_least` of them.
"""

import math
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.stats import chisquare

from unolab.engine.cards import CARDS, Rank, faces_where
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.drivers.deciders import DecisionFailed, tables_for
from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval, length, share
from unolab.experiments.framework.config.model import Config, Players, Rounds
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves, estimates
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.odds.blind import BlindDraws, describe_blind_draws
from unolab.experiments.odds.draws import (
    LONG_RUN,
    MAX_CARDS,
    DrawLaw,
    describe_draws,
    is_match,
    law_for,
)
from unolab.experiments.odds.simulation import PERFECT, Study, draw_until_a_match, run_study
from unolab.strategies.framework.lineup import Lineup

MAX_RIFFLES, USUAL_RIFFLES = 30, 5  # The headline is about the number nearest to the usual one.
DEFAULT_TOP = "red 1"
FEWEST_EXPECTED = 5  # With fewer in a bin, Pearson's statistic would not have its chi-squared law.
RARE = 0.001  # The figures leave out this share of the exact law, at its end.
MOMENTS = ("opening", "in_play")  # The study measures runs at the first card, and during play.


class DrawOddsConfig(Config):
    """The config of `draw-odds`: a question about draws, and the shuffles to study."""

    experiment: str = "draw-odds"
    rounds: Rounds = Field(100_000, description="Simulated draws, and rounds gathered up.")
    rules: Rules = Rules()

    cards: int | None = Field(None, description="With `matches`, in place of a situation.")
    matches: int | None = None
    top: str | None = Field(None, description=f"The top card; by default {DEFAULT_TOP}.")
    color: str | None = Field(None, description="The color named, if the top card is a wild.")
    hand: list[str] = Field([], description="The cards of the player who draws.")
    seen: list[str] = Field([], description="Other cards that cannot come.")
    action_cards: bool = Field(True, description="Whether Skip, Reverse and Draw Two can match.")
    at_least: int = Field(LONG_RUN, ge=1, le=MAX_CARDS, description="The draws in a long run.")

    riffles: list[Annotated[int, Field(ge=0, le=MAX_RIFFLES)]] = Field(
        list(range(13)), max_length=MAX_RIFFLES + 1, description="[] leaves out the shuffle study."
    )
    on_top: Literal["discards", "stock"] = Field("discards", description="Of the gathered deck.")
    players: Players = 4
    strategy: StrategyName = Field("random", description="It plays every seat.")

    blind_draws: BlindDraws = BlindDraws()

    MAY_CHANGE = ("at_least", *(f"blind_draws.{key}" for key in vars(BlindDraws())))

    @model_validator(mode="after")
    def _check_question(self) -> Self:
        if self.rules.infinite_deck:
            raise InputError("draw odds need a finite deck", ("rules", "infinite_deck"))
        self.law()
        if self.riffles:
            self.rules.check_deal(self.players)
            discards = any(self.rules.effect(rank).discard for rank in Rank)
            if self.rules.target_score or not self.rules.deck.number or discards:
                raise InputError(
                    "the shuffle study needs single rounds (no `rules.target_score`), cards from 1 "
                    "to 9, and no `discard` in `rules.effects`. `riffles: []` leaves it out",
                    ("rules",),
                )
        return self

    def law(self) -> DrawLaw:
        """Return the exact answer to the config's question."""
        counts = self.cards, self.matches
        top = self.top or (DEFAULT_TOP if counts == (None, None) else None)
        return law_for(
            self.rules, *counts, top, self.color, self.hand, self.seen, self.action_cards
        )


def play(config: DrawOddsConfig, runner: Runner) -> None:
    """Simulate the draws, and run the study of shuffles unless there are no riffles."""
    runner.tally("draws", partial(count_draws, config.law(), config.seed), config.rounds, "Drawing")
    if config.riffles:
        lineup = runner.lineup([config.strategy], config.rules, config.players)
        job = partial(count_runs, config, lineup)
        runner.tally("shuffles", job, config.rounds, "Gathering, riffling and dealing")


def count_draws(law: DrawLaw, seed: int, trials: range) -> Counts:
    """Simulate some trials. `draws[n - 1]` counts those that took n draws."""
    draws = np.zeros(law.longest, np.int64)
    draw_until_a_match(law.cards, law.matches, seed, np.array(trials, np.int64), draws)
    return {"draws": draws}


def count_runs(config: DrawOddsConfig, lineup: Lineup, deals: range) -> Counts:
    """Study some deals, with each number of riffles in order and last with a perfect shuffle."""
    riffles = np.array([*sorted(set(config.riffles)), PERFECT])
    matches = np.zeros(len(CARDS), np.int64)
    for top in CARDS:
        if Rank.ONE <= top.rank <= Rank.NINE:
            fits = partial(is_match, top=top, color=top.color, action_cards=config.action_cards)
            matches[top.face] = faces_where(fits)
    runs = np.zeros((len(MOMENTS), len(riffles), config.rules.deck.size), np.int64)
    study = Study(riffles, config.on_top == "stock", matches, *runs)
    table = tables_for(lineup.deciders, config.rules, config.players, config.seed)[0]
    with lineup.playing() as deciders:
        if not run_study(table, deciders, study, np.array(deals, np.int64)):
            raise DecisionFailed(table)
    return dict(zip(MOMENTS, runs, strict=True))


def riffles_to_mix(rules: Rules) -> float:
    """Return the riffles that mix the deck, by the rule of Bayer and Diaconis (1992)."""
    return 1.5 * math.log2(rules.deck.size)


class Fit(NamedTuple):
    """The outcome of Pearson's chi-squared test. The p-value is NaN if there was only one bin."""

    statistic: float
    degrees_of_freedom: int
    p_value: float

    def __str__(self) -> str:
        test = "chi-squared {:.1f} on {} degrees of freedom, p = {:.2g}".format(*self)
        return test if self.degrees_of_freedom else "too few trials or outcomes for a test"


def goodness_of_fit(counts: Ints, probabilities: Floats) -> Fit:
    """Test whether the counts follow a law.

    Neighboring outcomes share a bin until it expects `FEWEST_EXPECTED` trials, as long as so many
    remain for the next.
    """
    trials = counts.sum()
    starts, filled, left = [0], 0.0, float(trials)
    for index, expected in enumerate(trials * probabilities[:-1], 1):
        filled, left = filled + expected, left - expected
        if min(filled, left) >= FEWEST_EXPECTED:
            starts.append(index)
            filled = 0.0
    statistic, p_value = chisquare(*np.add.reduceat([counts, trials * probabilities], starts, 1))
    return Fit(statistic, len(starts) - 1, p_value)


class DrawOddsResult(PlayedResult[DrawOddsConfig]):
    """The exact law beside its simulation, the study of shuffles, and the odds of blind draws."""

    @cached_property
    def law(self) -> DrawLaw:
        """Return the exact answer."""
        return self.config.law()

    @property
    def counts(self) -> Ints:
        """Return how many simulated trials took 1, 2, ... draws."""
        return np.asarray(self.ledger["draws"]["draws"].sum(axis=0))

    @property
    def fit(self) -> Fit:
        """Return the test of the simulation against the exact law."""
        return goodness_of_fit(self.counts, self.law.probabilities)

    @cached_property
    def shuffles(self) -> list[Row]:
        """Return the study's findings for each number of `riffles`, and last for a perfect shuffle.

        The perfect shuffle has None as its `riffles`. Under `opening` and `in_play`, each has two
        intervals: the `mean` of a run, and the `probability` of a long one.
        """
        if not self.config.riffles:
            return []
        tally = self.ledger["shuffles"]
        return [
            {"riffles": riffles} | {when: self._runs(tally[when][:, index]) for when in MOMENTS}
            for index, riffles in enumerate([*sorted(set(self.config.riffles)), None])
        ]

    @property
    def headline(self) -> str:
        """Give the exact answer, and compare the usual number of riffles with a perfect shuffle."""
        exact = describe_draws(self.law, self.config.at_least).headline
        if not self.shuffles:
            return exact
        *riffled, perfect = self.shuffles
        usual = min(riffled, key=lambda shuffle: abs(shuffle["riffles"] - USUAL_RIFFLES))
        return (
            f"{exact} Over a whole round, where all that fits is a match, such runs are "
            f"{usual['in_play']['probability']:.2%} of all after {usual['riffles']} riffles, and "
            f"{perfect['in_play']['probability']:.2%} after a perfect shuffle."
        )

    @property
    def table(self) -> pd.DataFrame:
        """Return the exact law beside the simulation."""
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

    def sections(self) -> list[Section]:
        """Return the report: the exact law, the simulation, any shuffles, and the blind draws."""
        config = self.config
        mean, probability = self._runs(self.ledger["draws"]["draws"]).values()
        text = (
            f"{config.rounds:,} trials give a mean of {mean:.3f}, and {probability:.4f} for "
            f"{config.at_least:,} or more. Against the exact law: {self.fit}."
        )
        return [
            *describe_draws(self.law, config.at_least).sections,
            Section("Simulation", text, charts=self._charts(), brief=True),
            *([self._shuffle_section()] if self.shuffles else []),
            self._blind_draws_section(),
        ]

    def overview(self) -> list[Row]:
        """Return the exact answer, for a sweep to compare."""
        exact = self.law.summary(self.config.at_least)
        return [{key: exact[key] for key in ("cards", "matches", "mean", "probability")}]

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        simulated = self._runs(self.ledger["draws"]["draws"])
        return self.law.summary(self.config.at_least) | {
            "rounds": self.config.rounds,
            "simulation": {"counts": self.counts, "fit": self.fit._asdict(), **simulated},
            "shuffles": self.shuffles,
            "riffles_to_mix": riffles_to_mix(self.config.rules),
            "blind_draws": self.config.blind_draws.summary(),
        }

    def _extra_files(self) -> dict[str, str]:
        rows = [
            {"riffles": shuffle["riffles"], "measured": when, "statistic": name, **asdict(interval)}
            for shuffle in self.shuffles
            for when in MOMENTS
            for name, interval in shuffle[when].items()
        ]
        return {"shuffles.csv": to_csv(pd.DataFrame(rows).convert_dtypes())} if rows else {}

    def _runs(self, counts: Ints) -> dict[str, Interval]:
        """Estimate the mean run and the chance of a long one, from `counts[block, draws - 1]`."""
        runs, draws = counts.sum(axis=1), np.arange(1, counts.shape[1] + 1)
        long_runs = counts[:, self.config.at_least - 1 :].sum(axis=1)
        per_deal = max(runs.sum() / self.config.rounds, 1)  # A deal's runs share its shuffle.
        return {
            "mean": length(counts @ draws, runs, per_deal),
            "probability": share(long_runs, runs, per_deal),
        }

    def _charts(self) -> list[Chart]:
        """Chart the simulation beside the laws, over the draws that are not rare."""
        shown = self.table.query(f"at_least > {RARE}")
        draws, shares = shown["draws"], shown["simulated"] / self.config.rounds
        laws = {
            "simulated": (draws, shares),
            "exact": (draws, shown["probability"]),
            "geometric": (draws, shown["geometric"]),
        }
        # Each number of draws is the exact law's quantile at the middle of its own step.
        levels = shown["probability"].cumsum() - shown["probability"] / 2
        simulated = np.searchsorted(shares.cumsum(), levels) + 1
        quantiles = {"simulated": (draws, simulated), "exact": (draws, draws)}
        return [
            Chart("draws", drawing(curves, laws, "draws until the first match", "probability")),
            Chart(
                "draw-quantiles",
                drawing(curves, quantiles, "quantile of the exact law (draws)", "quantile (draws)"),
                "The same, as a QQ plot.",
            ),
        ]

    def _shuffle_section(self) -> Section:
        config = self.config
        text = (
            f"{config.rounds:,} rounds of {config.players} players were gathered up with the "
            f"{config.on_top} on top, riffled and dealt again. Draws until a match are counted at "
            "the opening, for a card from 1 to 9 that is turned up, and in play, whenever someone "
            "draws from that stock. Bayer and Diaconis ask for "
            f"{riffles_to_mix(config.rules):.2f} riffles. Each ± is half of a 95% interval."
        )
        rows, long = [], f"{config.at_least:,} or more"
        for shuffle in self.shuffles:
            row = ["perfect" if shuffle["riffles"] is None else str(shuffle["riffles"])]
            for mean, chance in (shuffle[when].values() for when in MOMENTS):
                row.append(f"{mean.estimate:.3f} ± {mean.high - mean.estimate:.3f}")
                row.append(f"{chance.estimate:.2%} ± {100 * (chance.high - chance.estimate):.2f}")
            rows.append(row)
        table = Table(("riffles", "opening: mean", long, "in play: mean", long), rows)
        *riffled, perfect = self.shuffles
        riffles, data = [each["riffles"] for each in riffled], {}
        for when in MOMENTS:
            for name, found in (("riffled", riffled), ("perfect", [perfect] * len(riffled))):
                chances = [each[when]["probability"] for each in found]
                data[f"{when.replace('_', ' ')}, {name}"] = estimates(riffles, chances)
        chart = Chart("shuffles", drawing(curves, data, "riffles", f"runs of {long}", "percent"))
        return Section("Shuffling", text, table, [chart], brief=True)

    def _blind_draws_section(self) -> Section:
        headline, [section] = describe_blind_draws(self.config.blind_draws)
        choices = self.config.blind_draws.by_useful_colors()
        colors = range(len(choices))
        data = {
            "useful cards, on average": (colors, [each.expected_useful for each in choices]),
            "chance of at least one": (colors, [each.at_least_one for each in choices]),
        }
        chart = Chart("blind-draws", drawing(curves, data, "useful colors", "cards, or chance"))
        return replace(section, text=f"{headline} {section.text}", charts=[chart])


EXPERIMENT = Experiment(DrawOddsConfig, play, DrawOddsResult)
