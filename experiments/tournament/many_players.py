"""The result of a tournament of three or more players."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.analysis import ratings
from unolab.experiments.analysis.certificate import (
    Challenge,
    best_deviants,
    best_response_path,
    more_rounds,
)
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.matrix import sections
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.text import listed
from unolab.experiments.tournament import figures
from unolab.experiments.tournament.config import ADVICE
from unolab.experiments.tournament.result import TournamentResult

DEVIANT_RATE = ("deviant_win_rate", "deviant_win_rate_low", "deviant_win_rate_high")
NO_RATE = Interval(*[float("nan")] * 3)


class ManyPlayerResult(TournamentResult):
    @property
    def stable_fields(self) -> list[str]:
        """Those in which no deviant is significantly above 1/N, the safest first.

        Unless the result is `settled`, some of them are only undecided.
        """
        return list(self.fields["field"][self.fields["stable"]])

    @property
    def settled(self) -> bool:
        """Is every field surely stable or surely not?"""
        return bool(self.fields["settled"].all())

    @cached_property
    def fields(self) -> pd.DataFrame:
        """Each field with its best deviant, the hardest to invade first."""
        deviants = zip(self.strategies, best_deviants(self._sample), strict=True)
        frame = pd.DataFrame([self._field(name, deviant) for name, deviant in deviants])
        order = ["stable", "deviant_win_rate"]
        return frame.sort_values(order, ascending=[False, True], ignore_index=True)

    @cached_property
    def best_response_path(self) -> list[str]:
        """From the baseline, each field's best deviant in turn. A repeat closes a cycle."""
        sample, allowed = self._with_baseline, range(len(self.strategies))
        path = best_response_path(sample.matrix, self._index(self.baseline), allowed)
        return [sample.names[index] for index in path]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self._ranking()

    def _ranking(self) -> pd.DataFrame:
        columns = {
            "mean_win_rate": ratings.mean_win_rates(self._sample),
            "win_rate_vs_baseline": self._rates_vs_baseline(),
            "alpha_rank": ratings.alpha_ranks(self._sample),
        }
        return sections.ranked(sections.frame_of(self._sample, columns), ["mean_win_rate"])

    @property
    def headline(self) -> str:
        sides, stable = self.config.competitors, self.stable_fields
        if not self.settled:
            finding = self._stability_in_words
        elif len(stable) == 1:
            finding = (
                f"the one stable field is {self._sample.full(stable[0])}, which wins "
                f"{self.win_rate(stable[0], self.baseline):.1%} against {self.config.sides - 1} x "
                f"{self._sample.short(self.baseline)}"
            )
        elif stable:
            finding = f"{len(stable)} fields are stable: {self._stable_in_words}"
        else:
            finding = "no field is stable: each has a deviant that wins more than its share"
        return (
            f"With {sides}, {finding}. At {self._sample.total_rounds:,} {self._unit}s "
            f"a cell this is {self._overall_verdict}.{'' if self.settled else ADVICE}"
        )

    def sections(self) -> list[Section]:
        sample, ranking = self._sample, self.ranking
        return [
            self._ranking_section(ranking),
            self._stability_section(),
            *self._matrix_sections(ranking),
            *self._effects_sections(),
            self._path_section(),
            self._seats_section(),
            *sections.relations_sections(sample, self.dominated, self.cycles),
            Section("Every field", table=self._fields_table(self.fields)),
            sections.ratings_section(sample, ranking),
        ]

    def _equilibrium_row(self) -> tuple[dict[str, Any], Mapping[str, float]]:
        """Under the same keys as with two players; the rates are those of the safest field."""
        standing = self.fields[self.fields["stable"]]
        names = [
            self._sample.short(name) + " (undecided)" * (not is_settled)
            for name, is_settled in zip(standing["field"], standing["settled"], strict=True)
        ]
        row: dict[str, Any] = {"equilibrium": listed(names) or "none", "settled": self.settled}
        for safest in self.stable_fields[:1]:
            row["win_rate_vs_baseline"] = self.win_rate(safest, self.baseline)
        return row, dict.fromkeys(self.stable_fields[:1], 1.0)

    def details(self) -> dict[str, Any]:
        return {
            "stable_fields": self.stable_fields,
            "settled": self.settled,
            "more_rounds": self.fields["more_rounds"].max(),
            "best_response_path": self.best_response_path,
            "fields": self.fields.to_dict("records"),
            **super().details(),
        }

    def _game(self) -> NormalForm:
        instead = " in place of until_settled" * self.config.until_settled
        raise InputError(
            f"this run played only a lone deviant in each field, and the game of "
            f"{self.config.competitors} needs every seating: run it with `tables: all`{instead}"
        )

    @property
    def _stable_in_words(self) -> str:
        return listed(list(map(self._sample.short, self.stable_fields))) or "none"

    @property
    def _stability_in_words(self) -> str:
        """Keeps the fields that are shown to be stable apart from those that merely may be."""
        standing = self.fields[self.fields["stable"]]

        def those(settled: bool, state: str) -> str:
            names = list(map(self._sample.short, standing["field"][standing["settled"] == settled]))
            count = "1 field is" if len(names) == 1 else f"{len(names)} fields are"
            return f"{count} {state} ({listed(names)})" if names else ""

        stable, undecided = those(True, "stable"), those(False, "undecided")
        return (stable or "no field is shown to be stable") + (undecided and f", and {undecided}")

    @property
    def _overall_verdict(self) -> str:
        return self._verdict(self.fields["more_rounds"].max())

    def _field(self, name: str, best: Challenge) -> dict[str, Any]:
        rate = best.win_rate or NO_RATE
        return {
            "field": name,
            "stable": not best.beaten,
            "settled": best.settled,
            "more_rounds": more_rounds(self._sample, best.growth),
            "best_deviant": None if best.challenger is None else self.strategies[best.challenger],
            **dict(zip(DEVIANT_RATE, rate.to_json().values(), strict=True)),
        }

    def _fields_table(self, fields: pd.DataFrame) -> Table:
        rows = [
            (
                self._sample.full(row["field"]),
                "none" if pd.isna(deviant := row["best_deviant"]) else self._sample.short(deviant),
                "" if pd.isna(deviant) else f"{Interval(*(row[key] for key in DEVIANT_RATE)):.2%}",
                self._field_verdict(row),
            )
            for row in fields.to_dict("records")
        ]
        return Table(("field", "best deviant", "which wins", "verdict"), rows)

    def _field_verdict(self, row: Mapping[Any, Any]) -> str:
        if not row["stable"]:
            return "invaded"
        needed = row["more_rounds"]
        return f"{'undecided' if needed else 'stable'}, {self._verdict(needed)}"

    def _ranking_section(self, ranking: pd.DataFrame) -> Section:
        panels, mark = ["mean_win_rate", "win_rate_vs_baseline"], "not invaded as a field"
        return sections.ranking_section(self._sample, ranking, panels, self.stable_fields, mark)

    def _stability_text(self) -> str:
        return (
            f"A field is stable if every lone deviant wins significantly less than "
            f"{self._sample.fair_share:.1%}, invaded if one wins significantly more, and else "
            "undecided."
        )

    def _stability_section(self) -> Section:
        sample, fields = self._sample, self.fields
        text = f"{self._stability_text()} The intervals allow for picking the best of many."
        chart = Chart(
            "fields",
            drawing(figures.fields, fields, sample),
            "The best deviant's win rate in each field, safest first. Dotted: an equal share.",
        )
        shown = fields.head(min(len(self.stable_fields) + 2, sections.LEADERS))
        return Section("Stable fields", text, self._fields_table(shown), [chart], brief=True)

    def _path_section(self) -> Section:
        path, full = self.best_response_path, self._sample.full
        ending = "cycles" if path[-1] in path[:-1] else f"ends at {self._sample.short(path[-1])}"
        text = (
            f"If a table of {self._sample.short(self.baseline)} keeps adopting its best deviant, "
            f"the path {ending}."
        )
        steps = {step: self.win_rate(*reversed(step)) for step in pairwise(path)}
        if any(rate.low <= self._sample.fair_share for rate in steps.values()):
            text += " Not every step is significant, so more rounds may change it."
        rows = [(*map(full, step), f"{rate:.2%}") for step, rate in steps.items()]
        table = Table(("field", "best deviant", "which wins"), rows) if rows else None
        text = f"{text} {self._DYNAMICS_CAVEAT}".strip()
        return Section("Dynamics: the best-response path", text, table, brief=True)
