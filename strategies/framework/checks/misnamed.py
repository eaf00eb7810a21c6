"""Warnings about parts of a strategy class that look as if they had an effect, but have none.

One is a method such as `choose_color`, which the game never calls because it asks `score_color`.
Another is a default that was set on the class after it was made. The third is a number with no
type annotation, which looks like a parameter and is a constant.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from types import FunctionType

from unolab.engine.errors import brief
from unolab.strategies.framework.base import METHODS, Strategy, annotations_of, fits, signature_of
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.plain_function import played_by
from unolab.strategies.framework.reach import reach
from unolab.strategies.framework.source import place_of

# Each pattern is a topic that a name may speak of, with the method for it. The first match counts.
TOPICS = {
    "challeng": "wants_to_challenge",
    "bluff": "wants_to_bluff",
    "stack": "wants_to_stack",
    "(^|_)follow($|_)|multiple": "wants_to_follow",
    "swap|trade": "score_swap",
    "colou?r|suit": "score_color",
    "keep|draw|(^|_)(hold|pass)": "wants_to_keep",
    "card|(^|_)(play|move|act|action)($|_)": "score_card",
}
# A method whose name starts with one of these looks as if it were meant to decide something.
DECIDING = re.compile("score|want|should|choose|pick|select|decide|on_")
BY_NAME = ("getattr", "attrgetter", "methodcaller")  # Code that has these may call any method.


def warnings_for(kind: type[Strategy]) -> list[str]:
    """Return a warning for each of a class's misnamed methods."""
    found, kind = [], played_by(kind)
    for name, meant in misnamed(kind).items():
        advice = f"The game calls only {', '.join(METHODS)}."
        if name == meant and fits(kind, name):
            advice = "The game calls score_card in its place: keep only one of the two."
        elif meant:
            advice = f"Did you mean {meant}({', '.join(METHODS[meant])})?"
        found.append(f"{place_of(kind)}: its method {name} is never called. {advice}")
    return found


def misnamed(kind: type[Strategy]) -> dict[str, str | None]:
    """Return the unused methods that look meant for the game, each with the likely name or None.

    A method is unused if no other member of the class leads to code that names it.
    """
    ours = [base for base in kind.__mro__ if is_built_in(base)]
    members = [
        each for base in kind.__mro__[:-1] if base not in ours for each in vars(base).items()
    ]
    found = {}
    for name, value in members:
        is_method = isinstance(value, FunctionType | staticmethod | classmethod)
        is_known = any(hasattr(base, name) for base in ours)
        is_known |= name == "choose_card" and kind._chooses_card_
        meant = _likely(name)
        if is_method and not (is_known or name.startswith("_")) and (meant or DECIDING.match(name)):
            others = reach(kind, [each for other, each in members if other != name])
            words = others.words | {function.__name__ for function in others.functions}
            if words.isdisjoint((name, *BY_NAME)):
                found[name] = meant
    return found


def unused_defaults(kind: type[Strategy]) -> Iterator[str]:
    """Yield a warning for each parameter that was set on the class after it was made.

    A dataclass fixes its defaults at once, so even a notebook's autoreload cannot change them.
    """
    for name, parameter in signature_of(kind).parameters.items():
        now, then = getattr(kind, name, None), parameter.default
        are_plain = all(isinstance(each, int | float | str | tuple) for each in (now, then))
        if are_plain and now is not then and repr(now) != repr(then):
            yield (
                f"{place_of(kind)}: {name} was set to {brief(now)} on the class, but its default "
                f"is still {brief(then)}. Pass the value, as in {kind.__name__}({name}=...), or "
                "define the class again."
            )


def untyped(strategy: Strategy) -> dict[str, str]:
    """Return the numbers of a user's class that lack a type, each with a sentence that says so."""
    lineage = played_by(type(strategy)).__mro__
    typed = {name for base in lineage for name in annotations_of(base)}
    return {
        name: f"{name} has no type, so it is a constant. To make it a parameter, write "
        f"`{name}: {type(value).__name__} = {value}` in the class"
        for base in lineage
        for name, value in vars(base).items()
        if isinstance(value, int | float) and name[0].islower() and name not in typed
    }


def _likely(name: str) -> str | None:
    """Return the method of the game that a name is most likely meant for."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()  # `pickColor` becomes `pick_color`.
    topics = [method for topic, method in TOPICS.items() if re.search(topic, name)]
    meant = next(iter(topics or get_close_matches(name, METHODS, 1, 0.85)), None)
    return (
        "choose_card" if meant == "score_card" and re.match("choose|pick|select", name) else meant
    )
