"""The analysis of a tournament of three or more sides, as lone deviants in fields.

A *field* is a table full of one strategy, and a *deviant* is a lone player at it who plays another.
A field is *stable* if no deviant wins more than a fair share, so that it is an equilibrium for all
to play that strategy. Otherwise a deviant *invades* it. The answer is the stable fields.

`_staged` is set only in a run `until_settled` (see `settled.py`), whose verdicts come from its own
proofs. `all_tables.py` extends this module to runs that have played mixed tables too.
"""

from functools import cached_property
from itertools import pairwise
from typing import Any, NoReturn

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
from unolab.experiments.analysis.intervals import NO_ESTIMATE, Estimates
from unolab.experiments.analysis.settling import Candidate
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.frames import (
    LEADERS,
    attributes,
    frame_of,
    ranked,
    tabulate,
)
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tournament.config import ADVICE
from unolab.experiments.tournament.result import TournamentResult
from unolab.experiments.tournament.settled import CAVEAT, SettledCounts

DEVIANT_RATE = ("deviant_win_rate", "deviant_win_rate_low", "deviant_win_rate_high")
STABLE, OPEN, UNSTABLE = VERDICTS = ("stable", "left open", "unstable")


class ManyPlayerResult(TournamentResult):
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
        """The fields in which no deviant surely wins more than its share, the safest first.

        Some may be only undecided, unless the result is `settled`. A run until settled lists only
        those that it has certified, and stops at the first.
        """
        return self._fields_where("stable")

    @property
    def unstable_fields(self) -> list[str]:
        """The fields in which some deviant surely wins more than its share."""
        return self._fields_where("settled and not stable")

    @property
    def open_fields(self) -> list[str]:
        """The fields that are shown to be neither stable nor unstable."""
        return self._fields_where("not settled")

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
        frame["is_safest"] = frame["strategy"] == self._staged.leader
        return ranked(frame, ["is_safest", "win_rate_in_field"]).drop(columns="is_safest")

    @property
    def headline(self) -> str:
        """The stable fields, and how sure they are."""
        lead, stable = f"With {self.config.competitors},", self.stable_fields
        if self._staged:
            return f"{lead} {self._proof_in_words(self._staged)}"
        if not stable:
            finding = "no field is stable: each has a deviant that wins more than its share"
        elif self.settled and len(stable) == 1:
            finding = (
                f"the one stable field is {self._listed(stable)}, "
                f"which {self._wins_in_words(stable[0])}"
            )
        else:
            shown = self._fields_where("stable and settled")
            finding = self._that_are(shown, "stable") if shown else "no field is shown to be stable"
            if self.open_fields:
                finding += f", and {self._that_are(self.open_fields, 'undecided')}"
        verdict = self._verdict(self.fields["more_rounds"].max())
        return (
            f"{lead} {finding}. At {self._sample.total_rounds:,} {self.config.unit}s a cell this "
            f"is {verdict}."
        )

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        if staged := self._staged:
            marked = {"the safest field": [staged.leader]}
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
            *self._matrix_sections(),
            self._path_section(),
            self._seats_section(),
            *self._relations_sections(),
            Section("Every field", table=self._fields_table(self.fields)),
            self._ratings_section(),
        ]

    def overview(self) -> list[Row]:
        """Return this run's row in the table of a sweep, with the rates of the safest field."""
        stable, undecided = self.stable_fields, self.open_fields
        names = [f"{name} (undecided)" if name in undecided else name for name in stable]
        return self._overview(listed(names) or "none", dict.fromkeys(stable[:1], 1.0))

    def details(self) -> Summary:
        """Return the tournament's keys of the summary."""
        verdicts = "stable_fields", "unstable_fields", "open_fields", "settled"
        return {
            **attributes(self, *verdicts, "fields", "best_response_path"),
            "more_rounds": int(self.fields["more_rounds"].max()),
            **super().details(),
        }

    def evolve(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuse any `args` and `kwargs`, since populations are modelled only for two sides."""
        raise InputError(
            "evolve, fixation and stationary need two players or two teams, and this run has "
            f"{self.config.competitors}. See its fields, best_response_path and alpha_rank"
        )

    fixation = fixation_intervals = stationary = evolve

    def _mixtures(self) -> tuple[Floats, Floats]:
        """Return the safest stable field, if there is one, and all that may be stable."""
        fields = np.eye(len(self.strategies))[list(map(self._index, self.stable_fields))]
        return fields[:1].sum(axis=0), fields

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
            "alpha_rank": ratings.alpha_rank_estimates(self._sample),
        }

    def _field(self, field: int, best: Challenge) -> Row:
        """Return a row of `fields`.

        In a run until settled, the verdict is what the stages have proved, and their bounds narrow
        the best deviant's ordinary interval.
        """
        names, rate = self._sample.names, best.win_rate or NO_ESTIMATE
        row = {
            "field": names[field],
            "stable": not best.beaten,
            "settled": best.settled,
            "more_rounds": more_rounds(self._sample, best.growth),
            "best_deviant": best.challenger,
            **dict(zip(DEVIANT_RATE, rate.numbers, strict=True)),
        }
        if not (staged := self._staged):
            return row
        # The best deviant's gain over a fair share is proved to lie from `least` to `most`.
        most = staged.evidence.regret_bound(Candidate((field,)))
        least, fair = staged.evidence.least_gains[:, field].max(), self._sample.fair_share
        verdict = STABLE if most <= self.config.tolerance else UNSTABLE if least > 0 else OPEN
        # Only the field on trial has an estimate of the rounds that it still needs.
        needed = staged.more_rounds if verdict == OPEN and staged.weights[field] else None
        deviant = self._index(best.challenger or names[field])
        return row | {
            "stable": verdict == STABLE,
            "settled": verdict != OPEN,
            "more_rounds": needed if verdict == OPEN else 0,
            "deviant_win_rate_low": max(rate.low, min(fair + least, rate.estimate)),
            "deviant_win_rate_high": min(rate.high, max(fair + most, rate.estimate)),
            "rounds": int(staged.rounds[deviant, field]),
            "verdict": verdict,
        }

    def _fields_where(self, condition: str) -> list[str]:
        """Return the fields whose rows in `fields` meet a pandas query, such as "not settled"."""
        return list(self.fields.query(condition)["field"])

    def _listed(self, names: list[str], last: str = "and") -> str:
        """List strategies for a headline, with any aliases in brackets."""
        return listed(list(map(self.config.naming.with_alias, names)), last)

    def _wins_in_words(self, strategy: str) -> str:
        """Say how a strategy fares against the baseline, as in `wins 30.1% against 3 x random`."""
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
        safest = self._listed([staged.leader])
        if self.settled:
            finding = f"{safest} is a stable field, and {self._wins_in_words(staged.leader)}"
        else:
            finding = f"no field is shown to be stable; the safest is {safest}"
        text = f"{finding}. {staged.proof_in_words('in it')}"
        if len(self.strategies) > 1:
            text += (
                f" Shown unstable: {counted(len(self.unstable_fields), 'field')}. "
                f"Left open: {self._listed(self.open_fields) or 'none'}."
            )
        return text

    def _that_are(self, fields: list[str], state: str) -> str:
        """Say that some fields are in a state, as in `2 fields are stable (a and b)`."""
        return f"{counted(len(fields), 'field is', 'fields are')} {state} ({self._listed(fields)})"

    def _fields_table(self, fields: pd.DataFrame) -> Table:
        """Format some rows of `fields`. A run of fixed size says how sure each verdict is."""
        if not self._staged:
            verdicts = map(self._field_verdict, fields["stable"], fields["more_rounds"])
            fields = fields.assign(verdict=list(verdicts))
        return tabulate(fields, "field", "best_deviant", deviant_win_rate=".2%", verdict="")

    def _field_verdict(self, is_stable: bool, needed: int) -> str:
        if not is_stable:
            return "invaded"
        return f"{'undecided' if needed else 'stable'}, {self._verdict(needed)}"

    def _stability_section(self) -> Section:
        fields, fair = self.fields, self._sample.fair_share
        if self._staged:
            text = (
                "It is stable if no deviant gains more than the tolerance, and unstable if one "
                f"surely wins more than {fair:.1%}. The run stops at the first stable field, so "
                "those left open may be either. The intervals allow for picking the best of many."
            )
        else:
            text = (
                f"It is stable if every deviant wins significantly less than {fair:.1%}, invaded "
                "if one wins significantly more, and else undecided. The intervals allow for "
                f"picking the best of many.{'' if self.settled else ADVICE}"
            )
        text = f"A field is a table of one strategy, and a deviant a lone other player. {text}"
        frame, columns = fields.assign(strategy=fields["field"]), {"deviant_win_rate": "invaded"}
        marked = {"not invaded": self.stable_fields + self.open_fields}
        draw = drawing(
            figures.dots, frame, columns, "win rate of the field's best deviant", fair, marked
        )
        caption = "The best deviant's win rate in each field. The dotted line is a fair share."
        table = self._fields_table(fields[: min(len(self.stable_fields) + 2, LEADERS)])
        return Section("Stable fields", text, table, [Chart("fields", draw, caption)], brief=True)

    def _path_section(self) -> Section:
        path = self.best_response_path
        ending = "cycles" if path[-1] in path[:-1] else f"ends at {path[-1]}"
        text = (
            f"If a table of {self.baseline} keeps adopting its best deviant, the path {ending}. "
            "A step whose interval holds an equal share may change with more rounds."
        )
        if self._staged:
            text += f" {CAVEAT}"
        rows = [
            (field, best, f"{self.win_rate(best, field):.2%}") for field, best in pairwise(path)
        ]
        table = Table(("field", "best deviant", "which wins"), rows)
        return Section("Dynamics: the best-response path", text, table, brief=True)
