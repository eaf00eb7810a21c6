"""The result of a tournament of every seating."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.values import normal
from unolab.experiments.analysis.intervals import Interval, share
from unolab.experiments.analysis.nash import by_weight
from unolab.experiments.analysis.symmetric import regret, symmetric_equilibrium
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix import figures, sections
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.text import listed, mixture
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.tables import findings
from unolab.experiments.tournament.tables.cells import first_rotations
from unolab.experiments.tournament.tables.payoffs import SeatingPayoffs

RANDOM_TABLE = "win_rate_at_random_table"


class AllTablesResult(ManyPlayerResult):
    """Fields are among the seatings, so it also tells all that a `ManyPlayerResult` does."""

    COUNTS = SeatingPayoffs
    _counts: SeatingPayoffs

    @property
    def equilibrium(self) -> dict[str, float]:
        """The weights, heaviest first, by which each player draws a strategy.

        It is solved on half of the blocks. The game may have other equilibria too.
        """
        return by_weight(self.strategies, self._held_out.weights)

    @property
    def regret(self) -> Interval:
        """What the best deviant from the equilibrium gains, on the other half of the blocks."""
        return self._held_out.regret

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """Of the equilibrium, alone among copies of the baseline."""
        return self._share(self._weights(self.equilibrium), self._weights(self.baseline))

    @property
    def payoff_tensor(self) -> Floats:
        """[own, next, ..., previous]: the chance of winning, by index into `strategies`."""
        return self._counts.total(slice(None)) / self._sample.total_rounds

    @cached_property
    def tables(self) -> pd.DataFrame:
        """A row for each seating up to rotation: `seat_0` wins `win_0`, `low_0` to `high_0`."""
        sides, names = range(self.config.sides), np.array(self.strategies, object)
        seatings = np.array(np.nonzero(first_rotations(len(names), len(sides))))
        rates = [findings.rates_at(self._counts, np.roll(seatings, -s, axis=0)) for s in sides]
        columns: dict[str, Any] = {f"seat_{side}": names[seatings[side]] for side in sides}
        for end, word in enumerate(("win", "low", "high")):
            columns |= {f"{word}_{side}": rates[side][end] for side in sides}
        rounds, unfinished = self._sample.total_rounds, self._counts.unfinished_at(seatings)
        return pd.DataFrame(columns | {"rounds": rounds, "unfinished": unfinished})

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        """What each strategy adds to the win rate of a player beside it, in the ranking's order.

        The `left` neighbor plays after that player, and the `right` one before.
        """
        frame = sections.frame_of(self._sample, findings.neighbor_effects(self._counts))
        order = list(map(self._index, self.ranking["strategy"]))
        return frame.iloc[order].set_axis(self.ranking.index)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        wins = findings.mean_wins(self._counts, side=0)
        columns = {
            RANDOM_TABLE: self._sample.shares(wins, exact=len(self.strategies) == 1),
            "equilibrium_weight": self._held_out.weights,
            "win_rate_vs_equilibrium": self._held_out.rates,
        }
        frame = sections.frame_of(self._sample, columns).merge(super().ranking)
        return sections.ranked(frame, [RANDOM_TABLE])

    @property
    def headline(self) -> str:
        best = self.ranking.iloc[0]
        return (
            f"With {self.config.competitors}, the sample's symmetric equilibrium is "
            f"{self._mixture(self.equilibrium)}. {self._regret_in_words} At a random table "
            f"{self._sample.short(best['strategy'])} leads, with "
            f"{Interval(*best.filter(like=RANDOM_TABLE)):.2%}."
        )

    def sections(self) -> list[Section]:
        sample, ranking = self._sample, self.ranking
        panels, played = [RANDOM_TABLE, "win_rate_vs_equilibrium"], list(self.equilibrium)
        return [
            sections.ranking_section(sample, ranking, panels, played, "in the equilibrium"),
            self._equilibrium_section(),
            self._neighbors_section(),
            *self._matrix_sections(ranking),
            *self._effects_sections(),
            self._seats_section(),
            Section("Every field", table=self._fields_table(self.fields)),
            sections.ratings_section(sample, ranking),
        ]

    def overview_following(self, strategy: str) -> list[dict[str, Any]]:
        row = {
            "equilibrium": self._mixture(self.equilibrium),
            "regret": self.regret,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
        }
        if self._has(strategy, self.strategies):
            rate = (float(end[self._index(strategy)]) for end in self._held_out.rates)
            row[f"{normal(strategy)}_win_rate_vs_equilibrium"] = Interval(*rate)
        return [row | {"mean_turns": self.mean_turns.estimate}]

    def details(self) -> dict[str, Any]:
        return {
            "equilibrium": self.equilibrium,
            "regret": self.regret,
            "best_deviant": self._best_deviant,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
            "seatings": self.config.seatings,
            "neighbors": self.neighbors.to_dict("records"),
            **super().details(),
        }

    def _extra_files(self) -> Mapping[str, str | bytes]:
        return {**super()._extra_files(), "tables.csv": to_csv(self.tables)}

    def _game(self) -> NormalForm:
        game = self._game_of(self.payoff_tensor)
        if regret(game.payoffs, self.ranking["equilibrium_weight"].to_numpy()) <= 1e-9:
            return game
        weights = symmetric_equilibrium(game.payoffs).weights
        other = mixture({name: w for name, w in zip(game.names, weights, strict=True) if w})
        note = (
            "The result's equilibrium was solved on half of the deals. This game has them "
            f"all, and a symmetric equilibrium of {other}."
        )
        return game._replace(played=game.played | (weights > 0), notes=[note])

    def _rate_at(self, seating: Sequence[int]) -> Interval:
        if max(seating) < len(self.strategies):
            return share(self._counts.wins_at(seating), self._sample.rounds, self.config.sides)
        if len(set(seating[1:])) > 1:
            raise InputError(
                f"the baseline {self._sample.short(self.baseline)} is not among the strategies, "
                "so it sat at no mixed table: list it, or use unolab.match"
            )
        return super()._rate_at(seating)

    @cached_property
    def _held_out(self) -> findings.HeldOut:
        return findings.held_out(self._counts)

    @property
    def _best_deviant(self) -> str | None:
        index = self._held_out.best_deviant
        return None if index is None else self.strategies[index]

    @property
    def _regret_in_words(self) -> str:
        if np.isnan(self.regret.estimate):
            return "One deal leaves none to measure its regret on."
        words, ranking = f"On held-out deals its regret is {self.regret:.2%}", self.ranking
        may_gain = ranking["win_rate_vs_equilibrium_high"] > self._sample.fair_share
        outside = ranking[may_gain & (ranking["equilibrium_weight"] == 0)]
        rivals = list(outside.sort_values("win_rate_vs_equilibrium", ascending=False)["strategy"])
        if self.regret.low > 0:
            return f"{words}, so it needs more {self._unit}s."
        if rivals:
            return f"{words}: {listed([*map(self._sample.short, rivals)], 'or')} may do better."
        return f"{words}."

    def _equilibrium_section(self) -> Section:
        sample, fields = self._sample, self.fields
        text = (
            f"Seatings: {self.config.seatings:,}, of {sample.total_rounds:,} {self._unit}s each. "
            "The equilibrium was solved on half of the deals, and the rates against it come from "
            f"the others. Its regret is the most that a deviant wins above {sample.fair_share:.1%}."
        )
        if self._best_deviant:
            text += f" The best deviant is {sample.short(self._best_deviant)}."
        stable = fields["field"][fields["stable"] & fields["settled"]]
        if others := [sample.short(name) for name in stable if name not in self.equilibrium]:
            text += f" It is also an equilibrium if all play {listed(others, 'or')}."
        rows = [(sample.full(name), f"{weight:.1%}") for name, weight in self.equilibrium.items()]
        return Section("Equilibrium", text, Table(("strategy", "weight"), rows), brief=True)

    def _neighbors_section(self) -> Section:
        frame, shown = self.neighbors, sections.LEADERS
        names = list(map(self._sample.short, frame["strategy"]))
        who = "team" if self.config.rules.teams else "player"
        text = (
            f"What a neighbor adds to a {who}'s {self._sample.fair_share:.1%} at a random table. "
            "The one on the left plays next, until a Reverse."
        )
        text += f" The table has the first {shown} of {len(frame)}." * (len(frame) > shown)
        panels = {side: f"on the {side}" for side in ("left", "right")}
        chart = Chart(
            "neighbors",
            drawing(figures.ranking, frame, names, panels, "what the neighbor adds", 0, {}),
            f"The change in a {who}'s win rate from having this neighbor, with 95% intervals.",
        )
        table = sections.ranking_table(self._sample, frame[:shown], [*panels, "left_minus_right"])
        return Section("Neighbors", text, table, [chart], brief=True)
