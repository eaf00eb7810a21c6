"""The analyses of a tournament of three or more sides.

A *field* is a table full of one strategy, and a *deviant* is a lone player at it who plays another.
A field is *stable* if no deviant wins more than a fair share, so that it is an equilibrium for all
to play that strategy. `ManyPlayerResult` looks for stable fields. With `tables: all` there are
counts of mixed tables too, and `AllTablesResult` also solves for an equilibrium in mixtures.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.experiments.analysis import ratings
from unolab.experiments.analysis.certificate import (
    Challenge,
    best_deviants,
    best_response_path,
    more_rounds,
)
from unolab.experiments.analysis.intervals import Estimates, Interval, gap
from unolab.experiments.analysis.nash import by_weight
from unolab.experiments.analysis.settling import Candidate
from unolab.experiments.analysis.symmetric import regret, symmetric_equilibrium
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix import (
    LEADERS,
    MatrixFindings,
    frame_of,
    leaders_note,
    mixture_with_aliases,
    ranked,
    ranking_table,
    records,
)
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.text import counted, listed, mixture
from unolab.experiments.tournament.config import ADVICE
from unolab.experiments.tournament.result import CHAMPION_COLUMN, TournamentResult
from unolab.experiments.tournament.seatings import (
    HeldOut,
    SeatingCounts,
    first_rotations,
    held_out,
)
from unolab.experiments.tournament.settled import CAVEAT, SettledCounts

DEVIANT_RATE = ("deviant_win_rate", "deviant_win_rate_low", "deviant_win_rate_high")
NO_RATE = Interval(math.nan, math.nan, math.nan)
STABLE, OPEN, UNSTABLE = VERDICTS = ("stable", "left open", "unstable")
RANDOM_TABLE = "win_rate_at_random_table"


class ManyPlayerResult(MatrixFindings, TournamentResult):
    """A tournament of three or more sides, analyzed as lone deviants in fields."""

    @cached_property
    def fields(self) -> pd.DataFrame:
        """A row for each field with its best deviant, the hardest to invade first.

        A run until settled adds each field's `verdict`, and the `rounds` of that deviant's cell.
        """
        rows = [self._field(*each) for each in enumerate(best_deviants(self._sample))]
        if self._staged:
            rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), row[DEVIANT_RATE[-1]]))
        else:
            rows.sort(key=lambda row: (not row["stable"], row["deviant_win_rate"]))
        return pd.DataFrame(rows)

    @property
    def stable_fields(self) -> list[str]:
        """The fields that are not shown to be invaded, the safest first.

        Some may be only undecided, unless the result is `settled`. A run until settled lists only
        those that it has certified, and stops at the first.
        """
        return self._fields_where(self.fields["stable"])

    @property
    def unstable_fields(self) -> list[str]:
        """The fields in which some deviant surely wins more than its share."""
        return self._fields_where(self.fields["settled"] & ~self.fields["stable"])

    @property
    def open_fields(self) -> list[str]:
        """The fields that are shown to be neither stable nor unstable."""
        return self._fields_where(~self.fields["settled"])

    @property
    def settled(self) -> bool:
        """Whether no field is left open or, in a run until settled, one is certified."""
        return not self.open_fields or bool(self._staged and self._staged.is_certified)

    @cached_property
    def best_response_path(self) -> list[str]:
        """The baseline, and then each field's best deviant in turn. A repeat closes a cycle."""
        sample, allowed = self._counts.with_baseline, range(len(self.strategies))
        path = best_response_path(sample.matrix, self._index(self.baseline), allowed)
        return [sample.names[index] for index in path]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, by its mean win rate.

        A run until settled puts the safest field first, and the others by their win rate in it.
        """
        frame = ranked(frame_of(self._sample, self._ratings()), ["mean_win_rate"])
        if not self._staged:
            return frame
        frame = self._staged.against_answer(frame, "win_rate_in_field")
        frame["is_safest"] = frame["strategy"] == self._safest
        return ranked(frame, ["is_safest", "win_rate_in_field"]).drop(columns="is_safest")

    @property
    def headline(self) -> str:
        """The stable fields, and how sure they are."""
        lead, stable = f"With {self.config.competitors},", self.stable_fields
        if self._staged:
            return f"{lead} {self._proof_in_words(self._staged)}"
        if not self.settled:
            finding = self._stability_in_words
        elif len(stable) == 1:
            name = self.config.naming.with_alias(stable[0])
            finding = f"the one stable field is {name}, which {self._wins_in_words(stable[0])}"
        elif stable:
            finding = f"{len(stable)} fields are stable: {self._listed(stable)}"
        else:
            finding = "no field is stable: each has a deviant that wins more than its share"
        return (
            f"{lead} {finding}. At {self._sample.total_rounds:,} {self.config.unit}s a cell this "
            f"is {self._overall_verdict}.{'' if self.settled else ADVICE}"
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        if staged := self._staged:
            marked = {"the safest field": [self._safest]}
            first = [self._leaders_section(["win_rate_in_field", "mean_win_rate"], marked)]
            if staged.has_answer:
                first.append(staged.proof_section())
            first += [self._stability_section(), staged.stages_section(self._order)]
        else:
            marked = {"not invaded as a field": self.stable_fields}
            leaders = self._leaders_section(["mean_win_rate", "win_rate_vs_baseline"], marked)
            first = [leaders, self._stability_section()]
        return [
            *first,
            self._heat_map_section(with_intervals=bool(staged)),
            *self._effects_sections(),
            self._path_section(),
            self._seats_section(),
            *self._relations_sections(),
            Section("Every field", table=self._fields_table(self.fields)),
            self._ratings_section(),
        ]

    def overview(self) -> list[dict[str, Any]]:
        """Return this run's row in the table of a sweep, with the rates of the safest field."""
        stable, undecided = self.stable_fields, self.open_fields
        names = [f"{name} (undecided)" if name in undecided else name for name in stable]
        return self._overview(listed(names) or "none", dict.fromkeys(stable[:1], 1.0))

    def details(self) -> dict[str, Any]:
        """Return the tournament's keys of the summary."""
        return {
            "stable_fields": self.stable_fields,
            "unstable_fields": self.unstable_fields,
            "open_fields": self.open_fields,
            "settled": self.settled,
            "more_rounds": int(self.fields["more_rounds"].max()),
            "best_response_path": self.best_response_path,
            **records(fields=self.fields),
            **self._matrix_details(),
            **super().details(),
        }

    def _game(self) -> NormalForm:
        instead = " in place of until_settled" if self._staged else ""
        raise InputError(
            f"this run played only a lone deviant in each field, and the game of "
            f"{self.config.competitors} needs every seating: run it with `tables: all`{instead}"
        )

    def _ratings(self) -> dict[str, Estimates]:
        """Return the columns of the ranking that come from deviants in fields."""
        return {
            "mean_win_rate": ratings.mean_win_rates(self._sample),
            "win_rate_vs_baseline": self._rates_vs_baseline(),
            "alpha_rank": ratings.alpha_ranks(self._sample),
        }

    def _field(self, field: int, best: Challenge) -> dict[str, Any]:
        """Return a row of `fields`.

        In a run until settled, the verdict is what the stages have proved, and their bounds narrow
        the best deviant's ordinary interval.
        """
        names, rate = self._sample.names, best.win_rate or NO_RATE
        row = {
            "field": names[field],
            "stable": not best.beaten,
            "settled": best.settled,
            "more_rounds": more_rounds(self._sample, best.growth),
            "best_deviant": None if best.challenger is None else names[best.challenger],
            **dict(zip(DEVIANT_RATE, rate.to_json().values(), strict=True)),
        }
        if not (staged := self._staged):
            return row
        most = staged.evidence.regret_bound(Candidate((field,)))
        least, fair = staged.evidence.least_gains[:, field].max(), self._sample.fair_share
        verdict = STABLE if most <= self.config.tolerance else UNSTABLE if least > 0 else OPEN
        needed = staged.more_rounds if verdict == OPEN and staged.weights[field] else None
        deviant = field if best.challenger is None else best.challenger
        return row | {
            "stable": verdict == STABLE,
            "settled": verdict != OPEN,
            "more_rounds": needed if verdict == OPEN else 0,
            "deviant_win_rate_low": max(rate.low, min(fair + least, rate.estimate)),
            "deviant_win_rate_high": min(rate.high, max(fair + most, rate.estimate)),
            "rounds": int(staged.rounds[deviant, field]),
            "verdict": verdict,
        }

    def _fields_where(self, rows: "pd.Series[bool]") -> list[str]:
        return list(self.fields["field"][rows])

    @property
    def _safest(self) -> str:
        """The field that a run until settled has as its answer."""
        return self.strategies[self._only_until_settled.answer.support[0]]

    def _listed(self, names: list[str], last: str = "and") -> str:
        """List strategies for a headline, with any aliases in brackets."""
        return listed(list(map(self.config.naming.with_alias, names)), last)

    def _wins_in_words(self, strategy: str) -> str:
        return (
            f"wins {self.win_rate(strategy, self.baseline):.1%} against "
            f"{self.config.sides - 1} x {self._listed([self.baseline])}"
        )

    def _proof_in_words(self, staged: SettledCounts) -> str:
        """Say what a run until settled has proved, for its headline."""
        if not staged.has_answer:
            return (
                "no field is stable. This is settled: with 95% confidence, each has a deviant that "
                "wins more than its share."
            )
        safest = self._listed([self._safest])
        if self.settled:
            finding = f"{safest} is a stable field, and {self._wins_in_words(self._safest)}"
        else:
            finding = f"no field is shown to be stable; the safest is {safest}"
        text = f"{finding}. {staged.proof_in_words('in it')}"
        if len(self.strategies) > 1:
            text += (
                f" Shown unstable: {counted(len(self.unstable_fields), 'field')}. "
                f"Left open: {self._listed(self.open_fields) or 'none'}."
            )
        return text

    @property
    def _stability_in_words(self) -> str:
        """The fields that are shown to be stable, and apart from them those that merely may be."""

        def those(names: list[str], state: str) -> str:
            return (
                f"{counted(len(names), 'field is', 'fields are')} {state} ({self._listed(names)})"
            )

        undecided = [name for name in self.stable_fields if name in self.open_fields]
        shown = [name for name in self.stable_fields if name not in undecided]
        text = those(shown, "stable") if shown else "no field is shown to be stable"
        return f"{text}, and {those(undecided, 'undecided')}" if undecided else text

    @property
    def _overall_verdict(self) -> str:
        return self._verdict(self.fields["more_rounds"].max())

    def _fields_table(self, fields: pd.DataFrame) -> Table:
        rows = [
            (
                row["field"],
                "none" if pd.isna(deviant := row["best_deviant"]) else deviant,
                "" if pd.isna(deviant) else f"{Interval(*(row[key] for key in DEVIANT_RATE)):.2%}",
                row.get("verdict") or self._field_verdict(row),
            )
            for row in fields.to_dict("records")
        ]
        return Table(("field", "best deviant", "which wins", "verdict"), rows)

    def _field_verdict(self, row: Mapping[Any, Any]) -> str:
        if not row["stable"]:
            return "invaded"
        needed = row["more_rounds"]
        return f"{'undecided' if needed else 'stable'}, {self._verdict(needed)}"

    def _stability_section(self) -> Section:
        fields, fair = self.fields, self._sample.fair_share
        if self._staged:
            text = (
                "A field is stable if no lone deviant gains more than the tolerance, and unstable "
                f"if one surely wins more than {fair:.1%}. The run stops at the first stable "
                "field, so those left open may be either."
            )
        else:
            text = (
                f"A field is stable if every lone deviant wins significantly less than {fair:.1%}, "
                "invaded if one wins significantly more, and else undecided."
            )
        text += " The intervals allow for picking the best of many."
        frame, columns = fields.assign(strategy=fields["field"]), {"deviant_win_rate": "invaded"}
        marked = {"not invaded": self.stable_fields + self.open_fields}
        draw = drawing(
            figures.dots, frame, columns, "win rate of the field's best deviant", fair, marked
        )
        caption = "The best deviant's win rate in each field, safest first. Dotted: an equal share."
        table = self._fields_table(fields[: min(len(self.stable_fields) + 2, LEADERS)])
        return Section("Stable fields", text, table, [Chart("fields", draw, caption)], brief=True)

    def _path_section(self) -> Section:
        path = self.best_response_path
        ending = "cycles" if path[-1] in path[:-1] else f"ends at {path[-1]}"
        text = f"If a table of {self.baseline} keeps adopting its best deviant, the path {ending}."
        steps = {(field, best): self.win_rate(best, field) for field, best in pairwise(path)}
        if any(rate.low <= self._sample.fair_share for rate in steps.values()):
            text += " Not every step is significant, so more rounds may change it."
        if self._staged:
            text += f" {CAVEAT}"
        rows = [(*step, f"{rate:.2%}") for step, rate in steps.items()]
        table = Table(("field", "best deviant", "which wins"), rows) if rows else None
        return Section("Dynamics: the best-response path", text, table, brief=True)


class AllTablesResult(ManyPlayerResult):
    """A tournament of every seating. Fields are among these, so it tells of them too."""

    _counts: SeatingCounts

    @property
    def equilibrium(self) -> dict[str, float]:
        """The weights, heaviest first, by which each player draws a strategy.

        It is solved on half of the deals. The game may have other equilibria too.
        """
        return self.config.naming.mapping(by_weight(self.strategies, self._held_out.weights))

    @property
    def regret(self) -> Interval:
        """What the best deviant from the equilibrium gains, on the other half of the deals."""
        return self._held_out.regret

    @property
    def win_rate_vs_baseline(self) -> Interval:
        """The equilibrium's win rate as a lone player among copies of the baseline."""
        return self._mixture_vs_baseline(self.equilibrium)

    @property
    def payoff_tensor(self) -> Floats:
        """The chance of winning as [own, next, ..., previous], by index into `strategies`."""
        return np.asarray(self._counts.wins.sum(axis=0) / self._sample.total_rounds)

    @cached_property
    def tables(self) -> pd.DataFrame:
        """A row for each seating up to rotation: `seat_0` wins `win_0`, `low_0` to `high_0`."""
        sides, names = range(self.config.sides), np.array(self.strategies, object)
        seatings = np.array(np.nonzero(first_rotations(len(names), len(sides))))
        rates = [
            self._sample.shares(self._counts.wins_at(np.roll(seatings, -side, axis=0)))
            for side in sides
        ]
        columns: dict[str, Any] = {f"seat_{side}": names[seatings[side]] for side in sides}
        for end, word in enumerate(("win", "low", "high")):
            columns |= {f"{word}_{side}": rates[side][end] for side in sides}
        unfinished = self._counts.unfinished_by_cell[*seatings]
        return pd.DataFrame(columns).assign(rounds=self._sample.total_rounds, unfinished=unfinished)

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        """What each strategy adds to the win rate of a player beside it, in the ranking's order.

        The `left` neighbor plays after that player, and the `right` one before. The other seats
        are filled at random.
        """
        rounds, sides = self._sample.rounds, self.config.sides
        fair = rounds[:, None] / sides
        left, right = (self._counts.at_random_table(side) - fair for side in (1, sides - 1))
        columns = {}
        for name, leads in {"left": left, "right": right, "left_minus_right": left - right}.items():
            gaps = [list(gap(lead, rounds, sides).to_json().values()) for lead in leads.T]
            columns[name] = Estimates(*np.transpose(gaps))
        return frame_of(self._sample, columns).iloc[self._order].set_axis(self.ranking.index)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, by its win rate when the other seats are filled at random."""
        wins = self._counts.at_random_table(0)
        columns = {
            RANDOM_TABLE: self._sample.shares(wins, exact=len(self.strategies) == 1),
            "equilibrium_weight": self._held_out.weights,
            "win_rate_vs_equilibrium": self._held_out.rates,
        }
        return ranked(frame_of(self._sample, columns | self._ratings()), [RANDOM_TABLE])

    @property
    def headline(self) -> str:
        """The equilibrium with its regret, and the best strategy at a random table."""
        best = self.ranking.iloc[0]
        return (
            f"With {self.config.competitors}, the sample's symmetric equilibrium is "
            f"{mixture_with_aliases(self._sample, self.equilibrium)}. {self._regret_in_words} "
            f"At a random table {self._listed([best['strategy']])} leads, with "
            f"{Interval(*best.filter(like=RANDOM_TABLE)):.2%}."
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        marked = {"in the equilibrium": list(self.equilibrium)}
        return [
            self._leaders_section([RANDOM_TABLE, "win_rate_vs_equilibrium"], marked),
            self._equilibrium_section(),
            self._neighbors_section(),
            self._heat_map_section(),
            *self._effects_sections(),
            self._seats_section(),
            Section("Every field", table=self._fields_table(self.fields)),
            self._ratings_section(),
        ]

    def overview(self) -> list[dict[str, Any]]:
        """Return this run's row in the table of a sweep."""
        row = {
            "equilibrium": mixture(self.equilibrium),
            "regret": self.regret,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
        }
        if self.config.champion in self.config.strategies:
            index = self._index(self.config.champion)
            row[CHAMPION_COLUMN] = Interval(*(float(end[index]) for end in self._held_out.rates))
        return [row | {"mean_turns": self.mean_turns.estimate}]

    def details(self) -> dict[str, Any]:
        """Return the tournament's keys of the summary."""
        return {
            "equilibrium": self.equilibrium,
            "regret": self.regret,
            "best_deviant": self._best_deviant,
            "win_rate_vs_baseline": self.win_rate_vs_baseline,
            "seatings": self.config.seatings,
            **records(neighbors=self.neighbors),
            **super().details(),
        }

    def _extra_files(self) -> dict[str, str]:
        return super()._extra_files() | {"tables.csv": to_csv(self.tables)}

    def _game(self) -> NormalForm:
        """Return the game of all deals, with a note if its equilibrium is not the result's."""
        game = self._game_of(self.payoff_tensor)
        if regret(game.payoffs, self.ranking["equilibrium_weight"].to_numpy()) <= 1e-9:
            return game
        weights = symmetric_equilibrium(game.payoffs)
        note = (
            "The result's equilibrium was solved on half of the deals. This game has them "
            f"all, and a symmetric equilibrium of {mixture(by_weight(game.names, weights))}."
        )
        return game._replace(played=game.played | (weights > 0), notes=[note])

    @cached_property
    def _held_out(self) -> HeldOut:
        return held_out(self._counts.wins, self._sample)

    @property
    def _best_deviant(self) -> str | None:
        index = self._held_out.best_deviant
        return None if index is None else self.strategies[index]

    @property
    def _regret_in_words(self) -> str:
        """A sentence on the regret, which names the strategies that may still do better."""
        if np.isnan(self.regret.estimate):
            return "One deal leaves none to measure its regret on."
        words, ranking = f"On held-out deals its regret is {self.regret:.2%}", self.ranking
        if self.regret.low > 0:
            return f"{words}, so it needs more {self.config.unit}s."
        may_gain = ranking["win_rate_vs_equilibrium_high"] > self._sample.fair_share
        outside = ranking[may_gain & (ranking["equilibrium_weight"] == 0)]
        rivals = list(outside.sort_values("win_rate_vs_equilibrium", ascending=False)["strategy"])
        return f"{words}: {self._listed(rivals, 'or')} may do better." if rivals else f"{words}."

    def _equilibrium_section(self) -> Section:
        sample, weights = self._sample, self.equilibrium
        text = (
            f"Seatings: {self.config.seatings:,}, of {sample.total_rounds:,} {self.config.unit}s "
            "each. The equilibrium was solved on half of the deals, and the rates against it come "
            "from the others. Its regret is the most that a deviant wins above "
            f"{sample.fair_share:.1%}."
        )
        if self._best_deviant:
            text += f" The best deviant is {self._best_deviant}."
        stable = self._fields_where(self.fields["stable"] & self.fields["settled"])
        if others := [name for name in stable if name not in weights]:
            text += f" It is also an equilibrium if all play {listed(others, 'or')}."
        rows = [(name, f"{weight:.1%}") for name, weight in weights.items()]
        return Section("Equilibrium", text, Table(("strategy", "weight"), rows), brief=True)

    def _neighbors_section(self) -> Section:
        frame, who = self.neighbors, "team" if self.config.rules.teams else "player"
        text = (
            f"What a neighbor adds to a {who}'s {self._sample.fair_share:.1%} at a random table. "
            f"The one on the left plays next, until a Reverse. {leaders_note(frame)}"
        )
        columns = {"left": "on the left", "right": "on the right"}
        chart = Chart(
            "neighbors",
            drawing(figures.dots, frame, columns, "what the neighbor adds", 0, {}),
            f"The change in a {who}'s win rate from having this neighbor, with 95% intervals.",
        )
        table = ranking_table(frame[:LEADERS], [*columns, "left_minus_right"])
        return Section("Neighbors", text.strip(), table, [chart], brief=True)
