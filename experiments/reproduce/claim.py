"""What a claim is: a function that asks for results, and compares them with published figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from unolab.experiments.framework.report.parts import Section, Shown, shows, table
from unolab.experiments.reproduce.runs import Runs


@dataclass(frozen=True)
class Comparison:
    """It agrees if the gap is within `rounding` plus a few standard errors."""

    name: str
    published: float
    measured: float
    standard_error: float  # of the gap: the published error and ours, combined; 0 if exact
    rounding: float = 0.0  # half the last printed digit
    style: str = ".4g"  # how the figures are shown, such as ".2%"


@dataclass(frozen=True)
class Finding:
    headline: str
    comparisons: Sequence[Comparison]
    sections: Sequence[Section] = ()  # charts need names that no other claim uses


Claim = Callable[[Runs], Finding]


@shows(Comparison)
def _comparison(each: Comparison) -> Shown:
    figures = f"published {each.published:{each.style}}, measured {each.measured:{each.style}}"
    return Shown(f"{each.name}: {figures}")


@shows(Finding)
def _finding(finding: Finding) -> Shown:
    rows = [
        (c.name, f"{c.published:{c.style}}", f"{c.measured:{c.style}}") for c in finding.comparisons
    ]
    return Shown(finding.headline, [table(("figure", "published", "measured"), rows)])
