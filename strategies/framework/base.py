"""The class that every strategy extends."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from types import FunctionType
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.strategies.framework.bytecode import words_in

# A number or a tuple of numbers. Not a union, so that `super().score_color(...) + 1` still checks.
Score = Any

# Keywords for `inspect.signature` and `inspect.get_annotations`. From Python 3.14 those evaluate
# annotations, which fails for a name that is imported only under TYPE_CHECKING.
_SIGNATURE_OPTIONS: dict[str, Any] = {}
_ANNOTATION_OPTIONS: dict[str, Any] = {}
if sys.version_info >= (3, 14):
    from annotationlib import Format

    _SIGNATURE_OPTIONS["annotation_format"] = _ANNOTATION_OPTIONS["format"] = Format.FORWARDREF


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
    required, or in its place `choose_card(self, view)`, which returns one of `view.playable`. A
    score is a number, or a tuple of numbers that ranks as in `sorted`. The last six methods are
    asked only under the rule that they name.
    """

    _chooses_card_: ClassVar[bool] = False  # a name of this form stays out of source hashes
    _scores_options_: ClassVar[bool] = False
    # Of a built-in whose parameters are too many to type. An instance is named by their hash.
    _is_unlisted_: ClassVar[bool] = False

    def score_card(self, view: View, card: Card) -> Score:
        """The best-scored legal card is played. Ties are uniform over physical cards."""
        raise NotImplementedError

    def score_color(self, view: View, color: Color) -> Score:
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

    def wants_to_follow(self, view: View, card: Card) -> bool:
        """`multiples`: may this card follow the one just played? The best-scored such card does."""
        return True

    def score_swap(self, view: View, seat: int) -> Score:
        """`seven_zero`: hands are swapped with the best-scored of `view.seats`."""
        return -view.seats[seat].hand_size * view.players - seat

    def _score_options_(self, view: View, options: int) -> Any:
        """For built-ins, in place of all the methods above: asked once at a decision of any kind.

        `options` is the mask of engine/decisions.py. The result is indexed by option, and only
        those in the mask are read. Like an argmax, the lowest of the best is chosen.
        """
        raise NotImplementedError

    def _scorer_(self, view: View) -> Callable[[int], Score] | None:
        """For built-ins, a short way to `score_card` and `score_color`, by face or color.

        It is asked once at a decision, so that the options can share their work.
        """
        return None

    def _is_indifferent_(self) -> bool:
        """Whether a built-in scores all cards alike, and all colors, so need not be asked."""
        return False

    def _misfit_(self, players: int, multiples: bool) -> str | None:
        """Why a built-in cannot play at such a table."""
        return None

    def __init_subclass__(cls) -> None:
        cls._chooses_card_, cls._scores_options_ = _chooses_card(cls), _scores_options(cls)
        if "__dataclass_fields__" in vars(cls):  # @dataclass(slots=True) has copied the class
            return
        if "__init__" in vars(cls):
            raise StrategyError(
                f"{cls.__name__} needs no __init__: write fields, as in `danger: int = 2`"
            )
        # dataclasses would silently ignore `steer = 3`, written without its annotation.
        overridden = {f.name: f.type for f in fields(cls) if f.name in vars(cls)}
        cls.__annotations__ = overridden | inspect.get_annotations(cls, **_ANNOTATION_OPTIONS)
        docstring = cls.__doc__
        dataclass(frozen=True)(cls)
        cls.__doc__ = docstring
        # Inherit the refusal below. This also lets users write @dataclass(frozen=True) themselves.
        del cls.__setattr__, cls.__delattr__
        for parameter in fields(cls):
            if parameter.default_factory is not MISSING:
                setattr(cls, parameter.name, parameter)


def _scores_options(kind: type[Strategy]) -> bool:
    """A subclass that writes one of the public methods is asked through those."""
    asked = {"_score_options_", *METHODS}
    nearest = next(base for base in kind.__mro__ if asked & vars(base).keys())
    return nearest is not Strategy and "_score_options_" in vars(nearest)


def _chooses_card(kind: type[Strategy]) -> bool:
    """Whether `choose_card` is the game's to call, and not a helper of the class's own."""
    method = inspect.getattr_static(kind, "choose_card", None)
    if not isinstance(method, FunctionType | staticmethod) and not hasattr(method, "__wrapped__"):
        return False
    scorer = next(base for base in kind.__mro__ if "score_card" in vars(base))
    if scorer is Strategy:
        return True
    below = kind.__mro__[: kind.__mro__.index(scorer)]
    inherited = (each for base in scorer.__mro__ for each in vars(base).items())
    return (
        any("choose_card" in vars(base) for base in below)
        and fits(kind, "choose_card")
        and not any(
            "choose_card" in words_in(member.__code__)
            for name, member in inherited
            if name != "choose_card" and isinstance(member, FunctionType)
        )
    )


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of a user's function, even if an annotation cannot be evaluated."""
    return inspect.signature(function, **_SIGNATURE_OPTIONS)


def fits(kind: type[Strategy], method: str) -> bool:
    """Whether a method takes the arguments that the game gives it."""
    is_static = isinstance(inspect.getattr_static(kind, method), staticmethod)
    try:
        signature_of(getattr(kind, method)).bind(*METHODS[method][is_static:])
    except TypeError:
        return False
    return True


def _refuse_change(strategy: Strategy, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"a strategy keeps no state, so self.{name} cannot be changed")


_base: Any = Strategy
_base.__setattr__ = _base.__delattr__ = _refuse_change

# What the game may call, with the arguments. Only a class that wants `choose_card` has one.
METHODS = {
    name: tuple(inspect.signature(method).parameters)
    for name, method in vars(Strategy).items()
    if name.startswith(("score_", "wants_"))
} | {"choose_card": ("self", "view")}


# A file of the user's own in the same folder is found like these, and checked like a plug-in.
BUILT_IN = {"bluffer", "card_counter", "color_tracker", "flexible_hand", "heuristic", "keeper"}
BUILT_IN |= {"color_reader", "learned", "point_dumper", "search", "team_player", "turn_chainer"}
BUILT_IN |= {"expert", "policy"}


def is_built_in(kind: type[Strategy]) -> bool:
    return is_our_module(kind.__module__)


def is_our_module(name: str) -> bool:
    package, part, module = (*name.split("."), "", "")[:3]
    return package == "unolab" and (part != "strategies" or module in {"framework", *BUILT_IN})


def is_built_in_module(name: str) -> bool:
    """Whether it is of a built-in strategy, and not of what they all stand on."""
    return name.startswith("unolab.strategies.") and name.split(".")[2] in BUILT_IN


def parameters_of(strategy: Strategy) -> dict[str, Any]:
    return {parameter.name: getattr(strategy, parameter.name) for parameter in fields(strategy)}
