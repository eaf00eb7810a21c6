"""Runs claims, and judges them together."""

from functools import cached_property, partial
from statistics import NormalDist
from typing import Any

import pandas as pd

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.reproduce.claim import Comparison, Finding
from unolab.experiments.reproduce.config import ReproduceConfig, claim_named
from unolab.experiments.reproduce.runs import Runs

FALSE_ALARMS = 0.01  # the chance that a correct engine fails anywhere in one run
SHOWN_IN_FULL = 12  # comparisons of a claim, in the terminal
COLUMNS = ("figure", "published", "measured", "error of the gap", "verdict")


def play(config: ReproduceConfig, runner: Runner) -> None:
    runner.catalog.put_built_ins_first()
    for name in config.claims:
        runner.apart(name, partial(_measure, name, config))


def _measure(claim: str, config: ReproduceConfig, runner: Runner) -> None:
    claim_named(claim)(Runs(runner.ledger, config.seed, config.settings, runner))


class Reproduction(PlayedResult[ReproduceConfig]):
    @cached_property
    def findings(self) -> dict[str, Finding]:
        parts, config = self.ledger.parts, self.config
        return {
            name: claim_named(name)(Runs(parts[name], config.seed, config.settings))
            for name in config.claims
        }

    @cached_property
    def tolerance(self) -> float:
        """In standard errors: it grows with the number of comparisons (Bonferroni)."""
        sampled = sum(comparison.standard_error > 0 for comparison in self._comparisons)
        return NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / max(1, sampled))

    @property
    def agrees(self) -> bool:
        return all(map(self._agrees, self._comparisons))

    @property
    def headline(self) -> str:
        total, agreeing = len(self._comparisons), sum(map(self._agrees, self._comparisons))
        if self.agrees:
            verdict = "Every published figure agrees with our measurement"
        else:
            verdict = (
                f"{total - agreeing} of {total} published figures disagree with our measurement"
            )
        lead = "".join(f"{f.headline} " for f in self.findings.values() if len(self.findings) == 1)
        return f"{lead}{verdict} (within {self.tolerance:.1f} standard errors plus rounding)."

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self._rows())

    def sections(self) -> list[Section]:
        sections = []
        for name, finding in self.findings.items():
            text = finding.headline if len(self.findings) > 1 else ""
            compared = finding.comparisons
            if len(compared) > SHOWN_IN_FULL:
                failed = [each for each in compared if not self._agrees(each)]
                text += f" {len(compared) - len(failed)} of {len(compared)} figures agree."
                table = self._show(failed) if failed else None
                sections.append(Section(name, text.strip(), table, brief=True))
                sections.append(Section(f"{name}: every figure", table=self._show(compared)))
            else:
                sections.append(Section(name, text, self._show(compared), brief=True))
            sections += finding.sections
        return sections

    def details(self) -> dict[str, Any]:
        return {"claims": self._rows(), "agrees": self.agrees, "tolerance": self.tolerance}

    @property
    def _comparisons(self) -> list[Comparison]:
        return [each for finding in self.findings.values() for each in finding.comparisons]

    def _agrees(self, comparison: Comparison) -> bool:
        allowed = self.tolerance * comparison.standard_error + comparison.rounding
        return bool(abs(comparison.measured - comparison.published) <= allowed)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": each.name,
                "published": each.published,
                "measured": each.measured,
                "standard_error": each.standard_error,
                "agrees": self._agrees(each),
                "claim": name,
            }
            for name, finding in self.findings.items()
            for each in finding.comparisons
        ]

    def _show(self, comparisons: Any) -> Table:
        rows = [
            (
                each.name,
                f"{each.published:{each.style}}",
                f"{each.measured:{each.style}}",
                f"{each.standard_error:{each.style}}" if each.standard_error else "exact",
                "agrees" if self._agrees(each) else "DISAGREES",
            )
            for each in comparisons
        ]
        return Table(COLUMNS, rows)


EXPERIMENT = Experiment(ReproduceConfig, play, Reproduction)
