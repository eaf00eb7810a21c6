"""The figure in a match's report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing import marks

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def order_shown(rates: Sequence[Interval], top: int | None) -> list[int]:
    """Return the sides in the order given or, if only the `top` few are wanted, best first."""
    return sorted(range(len(rates)), key=lambda side: -rates[side].estimate if top else 0)


def win_rates(sheet: "Sheet", names: Sequence[str], rates: Sequence[Interval]) -> None:
    """Draw each win rate with its interval, in the order given or, with `top`, best first."""
    order = order_shown(rates, sheet.top)
    shown, series = [names[side] for side in order], {"": marks.ends(rates)[:, order]}
    label = "win rate (dotted: an equal share)"
    marks.dots(sheet, shown, series, (label, "percent"), 1 / len(names))
