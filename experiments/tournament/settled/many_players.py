"""The result of a tournament of three or more players that was played until settled."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis.certificate import Challenge, challenge
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.analysis.settling import Candidate
from unolab.experiments.framework.report.matrix.sections import ranked, ranking_section
from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.settled.counts import OwnTable
from unolab.experiments.tournament.settled.result import SettledResult

STABLE, OPEN, UNSTABLE = VERDICTS = ("stable", "left open", "unstable")


class SettledManyPlayerResult(SettledResult, ManyPlayerResult):
    @property
    def settled(self) -> bool:
        """Is one field certified, or every field shown to be unstable?"""
        return self._is_certified or self._has_no_stable_field

    @property
    def stable_fields(self) -> list[str]:
        """Those that are certified. The run stops at the first."""
        return self._fields_that_are(STABLE)

    @property
    def unstable_fields(self) -> list[str]:
        """Those in which some deviant surely wins more than its share."""
        return self._fields_that_are(UNSTABLE)

    @property
    def open_fields(self) -> list[str]:
        """Those of which neither is shown."""
        return self._fields_that_are(OPEN)

    @property
    def regret_bound(self) -> float:
        """No deviant gains more in the safest field. NaN if every field is unstable."""
        return math.nan if self._has_no_stable_field else super().regret_bound

    @property
    def own_table(self) -> OwnTable | None:
        return None if self._has_no_stable_field else super().own_table

    @cached_property
    def fields(self) -> pd.DataFrame:
        """Each field with its best deviant, whose cell has so many `rounds`, and its `verdict`."""
        rows = [self._judged(field) for field in range(len(self.strategies))]
        rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), row["deviant_win_rate_high"]))
        return pd.DataFrame(rows)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """By the win rate in the safest field, over so many `rounds`. That field comes first."""
        frame = self._against_answer(self._ranking(), "win_rate_in_field")
        frame["is_safest"] = frame["strategy"] == self._safest
        return ranked(frame, ["is_safest", "win_rate_in_field"]).drop(columns="is_safest")

    @property
    def headline(self) -> str:
        lead, safest = f"With {self.config.competitors},", self._safest
        if self._has_no_stable_field:
            return (
                f"{lead} no field is stable. This is settled: with 95% confidence, each has a "
                "deviant that wins more than its share."
            )
        if self.settled:
            finding = (
                f"{self._sample.full(safest)} is a stable field, and wins "
                f"{self.win_rate(safest, self.baseline):.1%} against {self.config.sides - 1} x "
                f"{self._sample.short(self.baseline)}"
            )
        else:
            finding = f"no field is shown to be stable; the safest is {self._sample.full(safest)}"
        return f"{lead} {finding}. {self._certificate_in_words('in it')}{self._others_in_words}"

    def sections(self) -> list[Section]:
        ranking, *rest = super().sections()
        return [ranking, *[self._certificate_section()] * (not self._has_no_stable_field), *rest]

    def details(self) -> dict[str, Any]:
        return super().details() | {
            "unstable_fields": self.unstable_fields,
            "open_fields": self.open_fields,
            "more_rounds": self._more_rounds,
        }

    @property
    def _safest(self) -> str:
        return self.strategies[self._answer.support[0]]

    @property
    def _has_no_stable_field(self) -> bool:
        evidence = self._counts.evidence
        return not self._is_certified and len(evidence.invaded) == evidence.size

    @property
    def _stable_in_words(self) -> str:
        return super()._stable_in_words if self.settled else "none shown"

    @property
    def _others_in_words(self) -> str:
        if len(self.strategies) == 1:
            return ""
        left = self._short(self.open_fields)
        return (
            f" Shown unstable: {counted(len(self.unstable_fields), 'field')}. "
            f"Left open: {listed(left) or 'none'}."
        )

    def _fields_that_are(self, verdict: str) -> list[str]:
        return list(self.fields["field"][self.fields["verdict"] == verdict])

    def _judged(self, field: int) -> dict[str, Any]:
        """The ordinary interval of the best deviant, narrowed by what the stages have proved."""
        evidence, sample, candidate = self._counts.evidence, self._sample, Candidate((field,))
        most, least = evidence.regret_bound(candidate), evidence.least_gains[:, field].max()
        verdict = STABLE if most <= self.config.tolerance else UNSTABLE if least > 0 else OPEN
        best = challenge(sample, sample.wins[:, :, field], np.arange(evidence.size) != field)
        if rate := best.win_rate:
            low = max(rate.low, min(sample.fair_share + least, rate.estimate))
            high = min(rate.high, max(sample.fair_share + most, rate.estimate))
            rate = Interval(rate.estimate, low, high)
        deviant = field if best.challenger is None else best.challenger
        row = self._field(self.strategies[field], Challenge(best.challenger, rate, False, 1))
        is_pending = verdict == OPEN and candidate == self._answer
        return row | {
            "stable": verdict == STABLE,
            "settled": verdict != OPEN,
            "more_rounds": self._more_rounds if is_pending else None if verdict == OPEN else 0,
            "rounds": int(self._counts.rounds[deviant, field]),
            "verdict": verdict,
        }

    def _field_verdict(self, row: Mapping[Any, Any]) -> str:
        return str(row["verdict"])

    def _stability_text(self) -> str:
        return (
            f"A field is stable if no lone deviant gains more than the tolerance, and unstable if "
            f"one surely wins more than {self._sample.fair_share:.1%}. The run stops at the first "
            "stable field, so those left open may be either."
        )

    def _ranking_section(self, ranking: pd.DataFrame) -> Section:
        panels = ["win_rate_in_field", "mean_win_rate"]
        return ranking_section(self._sample, ranking, panels, [self._safest], "the safest field")
