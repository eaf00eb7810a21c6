"""What a claim is: a function that runs experiments in a lab, and compares them with print."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from unolab.experiments.framework.report.result import Section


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


class Lab(Protocol):
    def run(
        self,
        part: str,
        config: str | Mapping[str, Any],
        settings: Mapping[str, Any] | None = None,
        *,
        fresh_deals: bool = False,
    ) -> Any:
        """The Result of a config, bundled or given, under the user's seed and `--set`.

        `settings` replace keys of the config. `fresh_deals` takes a seed that no other part has.
        When stored results are loaded, the claim is called again, and nothing is played.
        """


Claim = Callable[[Lab], Finding]
