"""Parameters are converted by their annotations."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from unolab import Color
from unolab.engine.values import updated

if TYPE_CHECKING:
    from fractions import Fraction


@dataclass(frozen=True)
class Taste:
    share: "Fraction | int" = 2
    weight: "float" = 1
    color: "Color" = Color.RED


def test_an_annotation_that_cannot_be_read_does_not_hide_the_others():
    typed = {"share": "3", "weight": "0.5", "color": "blue"}
    assert updated(Taste(), typed, "parameter") == Taste(3, 0.5, Color.BLUE)
