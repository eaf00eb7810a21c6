"""The config, the play and the result of `reproduce`, which judges claims together."""

from functools import cached_property
from importlib import import_module
from statistics import NormalDist
from typing import Any

import pandas as pd
from pydantic import Field, field_validator

from unolab.engine.errors import InputError
from unolab.engine.values import normal, pick_name
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.parts import Section, Summary, Table
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.reproduce.claim import Comparison, Finding, Runs

# This gives each claim's module in `claims/`, where it is the function of the same name.
CLAIMS = {
    "equilibrium": "tournament",
    "four-player": "tournament",
    "lengths": "length",
    "shortest": "length",
    "large-hands": "length",
    "endgame": "length",
    "draw-odds": "odds",
    "ticket-to-ride": "odds",
}
FALSE_ALARMS = 0.01  # This is the chance that a correct engine fails anywhere in one run.
SHOWN_IN_FULL = 12  # Of a claim with more comparisons, the terminal shows only those that fail.


class ReproduceConfig(Config):
    """The config of `reproduce`, which lists the published claims to check."""

    experiment: str = "reproduce"
    claims: list[str] = Field(["equilibrium"], min_length=1)
    settings: dict[str, Any] = Field({}, description="Dotted keys to change in every experiment.")

    MAY_GROW = ("claims",)

    @field_validator("claims")
    @classmethod
    def _pick_claims(cls, claims: list[str]) -> list[str]:
        try:
            return list(dict.fromkeys(pick_name("claim", name, CLAIMS) for name in claims))
        except InputError as error:
            # A claim's name may have been guessed, so all are listed even if one is near.
            refusal = str(error).partition(" Choose")[0]
            raise InputError(f"{refusal} Choose from {', '.join(CLAIMS)}.") from None


def play(config: ReproduceConfig, runner: Runner) -> None:
    """Play each claim's experiments, into a part of the ledger that is named after the claim."""
    runner.catalog.put_built_ins_first()
    for name in config.claims:  # `apart` calls the lambda at once, while `name` is still right.
        runner.apart(name, lambda part: _finding(name, config, part.ledger, part))  # noqa: B023


def _finding(name: str, config: ReproduceConfig, ledger: Ledger, runner: Runner | None) -> Finding:
    """Call a claim's function. It plays if it is given a runner, and else reads the ledger."""
    claim = getattr(import_module(f"{__package__}.claims.{CLAIMS[name]}"), normal(name))
    finding: Finding = claim(Runs(ledger, config.seed, config.settings, runner))
    return finding


class Reproduction(PlayedResult[ReproduceConfig]):
    """Published figures beside our measurements, and whether they agree."""

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """What each claim has found."""
        parts = self.ledger.parts
        return {name: _finding(name, self.config, parts[name], None) for name in self.config.claims}

    @cached_property
    def tolerance(self) -> float:
        """The standard errors by which a figure may miss. More comparisons allow more."""
        findings = self.findings.values()
        sampled = sum(each.standard_error > 0 for f in findings for each in f.comparisons)
        return NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / max(1, sampled))  # Bonferroni's rule.

    @property
    def agrees(self) -> bool:
        """Whether every published figure agrees with its measurement."""
        return bool(self.table["agrees"].all())

    @property
    def headline(self) -> str:
        """The verdict, after the claim's own headline if there is only one."""
        verdict = "Every published figure agrees"
        if wrong := sum(~self.table["agrees"]):
            verdict = f"{wrong} of {len(self.table)} published figures disagree"
        first, *others = self.findings.values()
        return (
            f"{'' if others else first.headline + ' '}{verdict} with our measurement "
            f"(within {self.tolerance:.1f} standard errors plus rounding)."
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each comparison."""
        rows = (
            each._asdict() | {"agrees": self._agrees(each), "claim": name}
            for name, finding in self.findings.items()
            for each in finding.comparisons
        )
        return pd.DataFrame(rows).drop(columns=["rounding", "style"])

    def sections(self) -> list[Section]:
        """Return the report: for each claim, its comparisons and then its own sections."""
        sections = []
        for name, (headline, compared, own_sections) in self.findings.items():
            title, text = f"The claim {name}", headline if len(self.findings) > 1 else ""
            if len(compared) > SHOWN_IN_FULL:
                failed = [each for each in compared if not self._agrees(each)]
                text += f" {len(compared) - len(failed)} of {len(compared)} figures agree."
                sections.append(Section(title, text.strip(), self._tabulate(failed), brief=True))
                sections.append(Section(f"{title}: every figure", table=self._tabulate(compared)))
            else:
                sections.append(Section(title, text, self._tabulate(compared), brief=True))
            sections += own_sections
        return sections

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        claims = self.table.to_dict("records")
        return {"claims": claims, "agrees": self.agrees, "tolerance": self.tolerance}

    def _agrees(self, each: Comparison) -> bool:
        allowed = self.tolerance * each.standard_error + each.rounding
        return abs(each.measured - each.published) <= allowed

    def _tabulate(self, comparisons: Any) -> Table | None:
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
        columns = ("figure", "published", "measured", "standard error", "verdict")
        return Table(columns, rows) if rows else None


EXPERIMENT = Experiment(ReproduceConfig, play, Reproduction)
