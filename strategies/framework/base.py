"""The class that every strategy extends."""

import inspect
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import Any, NamedTuple, dataclass_transform

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules


class Failure(NamedTuple):
    """The deal on which a strategy failed."""

    seating: tuple[str, ...]
    deal: int
    seed: int
    rules: Rules


class StrategyError(InputError):
    """A strategy broke its contract. If it did so in play, `failure` says where."""

    failure: Failure | None = None


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Strategy:
    """A way to play: a frozen dataclass whose fields are its parameters.

    Every method must be a pure function of `self` and its arguments. Only `score_card` is
    required. The last five are asked only under the rule that they name.
    """

    def score_card(self, view: View, card: Card) -> float:
        """The best-scored legal card is played. Ties are uniform over physical cards."""
        raise NotImplementedError

    def score_color(self, view: View, color: Color) -> float:
        """After a wild, the best-scored color is named."""
        return view.color_counts[color]

    def wants_to_keep(self, view: View, card: Card) -> bool:
        """`voluntary_draw`: hold this card back? A player who holds back every card draws."""
        return False

    def wants_to_bluff(self, view: View) -> bool:
        """`wild_draw_four: challenge`: play a Wild Draw Four although the color is held?"""
        return False

    def wants_to_challenge(self, view: View) -> bool:
        """`wild_draw_four: challenge`: challenge the Wild Draw Four just played?"""
        return False

    def wants_to_stack(self, view: View, card: Card) -> bool:
        """`stacking`: may this card answer the penalty? The best-scored such card is played."""
        return True

    def score_swap(self, view: View, seat: int) -> float:
        """`seven_zero`: hands are swapped with the best-scored of `view.seats`."""
        return -view.seats[seat].hand_size * view.players - seat

    def __init_subclass__(cls) -> None:
        if "__dataclass_fields__" in vars(cls):  # @dataclass(slots=True) has copied the class
            return
        if "__init__" in vars(cls):
            raise StrategyError(
                f"{cls.__name__} needs no __init__: write fields, as in `danger: int = 2`"
            )
        # dataclasses would silently ignore `steer = 3`, written without its annotation.
        overridden = {f.name: f.type for f in fields(cls) if f.name in vars(cls)}
        cls.__annotations__ = overridden | inspect.get_annotations(cls)
        docstring = cls.__doc__
        dataclass(frozen=True)(cls)
        cls.__doc__ = docstring
        # Inherit the refusal below. This also lets users write @dataclass(frozen=True) themselves.
        del cls.__setattr__, cls.__delattr__
        for parameter in fields(cls):
            if parameter.default_factory is not MISSING:
                setattr(cls, parameter.name, parameter)


def _refuse_change(strategy: Strategy, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"a strategy keeps no state, so self.{name} cannot be changed")


_base: Any = Strategy
_base.__setattr__ = _base.__delattr__ = _refuse_change

METHODS = tuple(name for name in vars(Strategy) if name.startswith(("score_", "wants_")))


# A file of the user's own in the same folder is found like these, and checked like a plug-in.
BUILT_IN = {"bluffer", "card_counter", "color_tracker", "flexible_hand", "heuristic", "keeper"}
BUILT_IN |= {"color_reader", "learned", "point_dumper", "search", "turn_chainer"}


def is_built_in(kind: type[Strategy]) -> bool:
    return is_our_module(kind.__module__)


def is_our_module(name: str) -> bool:
    package, part, module = (*name.split("."), "", "")[:3]
    return package == "unolab" and (part != "strategies" or module in {"framework", *BUILT_IN})


def parameters_of(strategy: Strategy) -> dict[str, Any]:
    return {parameter.name: getattr(strategy, parameter.name) for parameter in fields(strategy)}
