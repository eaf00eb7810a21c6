"""`Strategy`, the class that every strategy extends, and the error that a broken one raises.

A strategy is a frozen dataclass whose methods score the options of a decision. `choosing.py` turns
those scores into a choice. This module also works out, once for each subclass, which of its methods
the game is to call. The methods themselves are in `BaseStrategy`, since a `Bot` has them too.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields, is_dataclass
from functools import partial
from types import FunctionType
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.strategies.framework.introspection import words_in

# A score is a number or a tuple of numbers. With a union as its type, a type checker would refuse
# `super().score_color(...) + 1`.
Score = Any

USE_A_BOT = "To keep state in self, extend Bot in place of Strategy, or put it before another base"

# These read a function's signature and a class's own annotations. From Python 3.14 they would by
# default evaluate annotations, which fails for a name that is imported only under TYPE_CHECKING.
signature_of: Callable[..., inspect.Signature] = inspect.signature
annotations_of: Callable[..., dict[str, Any]] = inspect.get_annotations
if sys.version_info >= (3, 14):
    from annotationlib import Format

    signature_of = partial(signature_of, annotation_format=Format.FORWARDREF)
    annotations_of = partial(annotations_of, format=Format.FORWARDREF)


class Failure(NamedTuple):
    """The deal on which a strategy failed, with all that is needed to replay it."""

    seating: tuple[str, ...]
    deal: int
    seed: int
    rules: Rules


class StrategyError(InputError):
    """A strategy broke its contract. If it did so in play, `failure` says where."""

    failure: Failure | None = None


class BaseStrategy:
    """The methods by which the game asks a `Strategy` or a `Bot`, with their default answers."""

    # `note_methods` sets these three for each subclass, and `choosing.py` reads them. The
    # first two say whether the game calls `choose_card` or `score_options`. The third says whether
    # it calls the `wants_` methods, which it does unless the class has `score_options` and
    # overrides none of them. A name that starts and ends with one underscore stays out of source
    # hashes.
    _chooses_card_: ClassVar[bool] = False
    _scores_options_: ClassVar[bool] = False
    _asks_wants_: ClassVar[bool] = True
    # A built-in with too many parameters to type is left out of listings, and named by their hash.
    _is_unlisted_: ClassVar[bool] = False

    def score_card(self, view: View, card: Card) -> Score:
        """Score a card that may be played. Ties are uniform over physical cards."""
        raise NotImplementedError

    def score_color(self, view: View, color: Color) -> Score:
        """Score a color to name after a wild. By default, the color held most is named."""
        return view.color_counts[color]

    def wants_to_keep(self, view: View, card: Card) -> bool:
        """Say whether to hold this card back, under `voluntary_draw`.

        A player who holds back every card draws.
        """
        return False

    def wants_to_bluff(self, view: View) -> bool:
        """Say whether to play a Wild Draw Four while holding the current color.

        It is asked under `wild_draw_four: challenge`.
        """
        return False

    def wants_to_challenge(self, view: View) -> bool:
        """Say whether to challenge the Wild Draw Four that has just been played.

        It is asked under `wild_draw_four: challenge`.
        """
        return False

    def wants_to_stack(self, view: View, card: Card) -> bool:
        """Say whether this card may answer the penalty, under `stacking`.

        The best-scored of the cards that may is played.
        """
        return True

    def wants_to_follow(self, view: View, card: Card) -> bool:
        """Say whether this card may follow the one just played, under `multiples`.

        The best-scored of the cards that may is played.
        """
        return True

    def score_swap(self, view: View, seat: int) -> Score:
        """Score a swap of hands with `view.seats[seat]`, after a card that has `hands: swap`.

        By default, the nearest of the smallest hands is taken.
        """
        return -view.seats[seat].hand_size * view.players - seat

    def score_options(self, view: View, options: tuple[int, ...]) -> Sequence[Score]:
        """Score all options of a decision at once, in place of the other `score_` methods.

        Return one score for each option, in order. An option is a number: a color or a seat if
        `view.decision` asks for one, and otherwise a card's `face`, 54 to decline or 55 to
        challenge. If the class has a `wants_` method, those methods settle the questions of the
        house rules first, and only the cards that they leave are scored.
        """
        raise NotImplementedError


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Strategy(BaseStrategy):
    """A way to play, written as a frozen dataclass whose fields are its parameters.

    Every method must be a pure function of `self` and its arguments. Only `score_card` is
    required. In its place a class may have `choose_card(self, view)`, which returns one of
    `view.playable`, or `score_options`. A score is a number, or a tuple of numbers that ranks as in
    `sorted`. The best-scored option is taken, and ties are broken at random.
    """

    def __init_subclass__(cls) -> None:
        """Make a subclass a frozen dataclass, and note how the game is to ask it."""
        note_methods(cls)
        if "__dataclass_fields__" in vars(cls):  # @dataclass(slots=True) has copied the class
            return
        if hasattr(cls, "_made_"):  # Only a Bot has that.
            raise StrategyError(f"{cls.__name__} must have Bot as the first of its base classes")
        if "__init__" in vars(cls):
            raise StrategyError(
                f"{cls.__name__} is a Strategy, and needs no __init__: write fields, "
                f"as in `danger: int = 2`. {USE_A_BOT}"
            )
        make_dataclass(cls, frozen=True, eq=True)


def note_methods(kind: type[BaseStrategy]) -> None:
    """Note in a class which of its methods the game is to call."""
    kind._chooses_card_, kind._scores_options_ = _chooses_card(kind), _scores_options(kind)
    kind._asks_wants_ = not kind._scores_options_ or any(
        getattr(kind, name) is not getattr(BaseStrategy, name)
        for name in METHODS
        if name.startswith("wants_")
    )


def make_dataclass(kind: Any, frozen: bool, eq: bool) -> None:
    """Make a class a dataclass, in such a way that its user may put @dataclass above it too."""
    # A subclass may give an inherited field a new default without repeating its annotation, as in
    # `danger = 3`. dataclasses would silently ignore that, so the annotation is added here.
    inherited = fields(kind) if is_dataclass(kind) else ()
    overridden = {each.name: each.type for each in inherited if each.name in vars(kind)}
    kind.__annotations__ = overridden | annotations_of(kind)
    docstring = kind.__doc__
    dataclass(frozen=frozen, eq=eq)(kind)
    kind.__doc__ = docstring
    # Drop the two methods that dataclasses added, so that the class inherits `_refuse_change` and
    # its clearer message. With them in place, a user's own @dataclass(frozen=True) would also fail.
    if frozen:
        del kind.__setattr__, kind.__delattr__
    # dataclasses removes a field that has a default factory from the class. Put it back, or such a
    # second decorator would take it for a field with no default.
    for parameter in fields(kind):
        if parameter.default_factory is not MISSING and parameter.name in kind.__annotations__:
            setattr(kind, parameter.name, parameter)


def _nearest(kind: type, *names: str) -> type:
    """Return the first of a class and its bases that itself defines one of these names."""
    return next(base for base in kind.__mro__ if vars(base).keys() & names)


def _scores_options(kind: type[BaseStrategy]) -> bool:
    """Return whether the class has a `score_options` that no subclass has replaced.

    A subclass replaces it by defining another way to score or choose, such as `score_card`.
    """
    nearest = _nearest(
        kind, "choose_card", "score_card", "score_color", "score_swap", "score_options"
    )
    return nearest is not BaseStrategy and "score_options" in vars(nearest)


def _chooses_card(kind: type[BaseStrategy]) -> bool:
    """Return whether `choose_card` is for the game to call, and not the class's own helper.

    If the class has no `score_card`, the game calls it. Otherwise the game does so only if it was
    added in a subclass of the class with `score_card`, takes just the view, and is not called by an
    inherited method.
    """
    method = inspect.getattr_static(kind, "choose_card", None)
    if not isinstance(method, FunctionType | staticmethod) and not hasattr(method, "__wrapped__"):
        return False
    scorer = _nearest(kind, "score_card")
    if scorer is BaseStrategy:
        return True
    inherited = (each for base in scorer.__mro__ for each in vars(base).items())
    return (
        _nearest(kind, "choose_card", "score_card") is not scorer
        and fits(kind, "choose_card")
        and not any(
            "choose_card" in words_in(member.__code__)
            for name, member in inherited
            if name != "choose_card" and isinstance(member, FunctionType)
        )
    )


def fits(kind: type[BaseStrategy], method: str) -> bool:
    """Return whether a method takes the arguments that the game gives it."""
    is_static = isinstance(inspect.getattr_static(kind, method), staticmethod)
    try:
        # A static method takes no `self`, so the slice leaves that out.
        signature_of(getattr(kind, method)).bind(*METHODS[method][is_static:])
    except TypeError:
        return False
    return True


def _refuse_change(strategy: Strategy, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"a Strategy keeps no state, such as self.{name}. {USE_A_BOT}")


# A frozen dataclass may not define these two in its body, so they are replaced afterwards.
_base: Any = Strategy
_base.__setattr__ = _base.__delattr__ = _refuse_change

# The methods that the game may call, and their arguments. `Strategy` itself has no `choose_card`.
METHODS = {
    name: tuple(inspect.signature(method).parameters)
    for name, method in vars(BaseStrategy).items()
    if name.startswith(("score_", "wants_"))
} | {"choose_card": ("self", "view")}

# These strategies are known to score all cards alike, and all colors, so a match need not ask them.
# `heuristic.py` adds `random`. An entry is (score_card, score_color, strategy), so it no longer
# matches if a program replaces one of the two methods.
INDIFFERENT: list[tuple[object, object, Strategy]] = []


def is_indifferent(strategy: Strategy) -> bool:
    """Return whether a strategy is known to like all cards alike, and all colors."""
    return (type(strategy).score_card, type(strategy).score_color, strategy) in INDIFFERENT


class SizedStrategy(Strategy):
    """A strategy that fits only some tables, as a network with a fixed input or a solution does."""

    def misfit(self, players: int, rules: Rules) -> str | None:
        """Return why it cannot play at such a table, or None if it can."""
        raise NotImplementedError


def misfit(strategy: Strategy, players: int, rules: Rules) -> str | None:
    """Return why a strategy cannot play at such a table, or None if it can."""
    return strategy.misfit(players, rules) if isinstance(strategy, SizedStrategy) else None


def parameters_of(strategy: Strategy) -> dict[str, Any]:
    """Return the values of a strategy's parameters, by name."""
    return {parameter.name: getattr(strategy, parameter.name) for parameter in fields(strategy)}
