"""Methods that look meant for the game, but are never called because of their names."""

import inspect
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import FunctionType, ModuleType

from unolab.strategies.framework.base import METHODS, Strategy, fits
from unolab.strategies.framework.introspection import is_library_file, words_in
from unolab.strategies.framework.source import place_of

# What a name speaks of, and the method for that. The first that fits counts.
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
OURS = re.compile("score|want|should|choose|pick|select|decide|on_")  # how such names begin
WRAPPED = ("__func__", "fget", "func", "__wrapped__")
MAX_ITEMS = 1000  # a longer table holds numbers, not methods


def warnings_for(kind: type[Strategy]) -> list[str]:
    found = []
    for name, meant in misnamed(kind).items():
        advice = f"The game calls only {', '.join(METHODS)}."
        if name == meant and fits(kind, name):
            advice = "The game calls score_card in its place: keep only one of the two."
        elif meant:
            advice = f"Did you mean {meant}({', '.join(METHODS[meant])})?"
        found.append(f"{place_of(kind)}: its method {name} is never called. {advice}")
    return found


def misnamed(kind: type[Strategy]) -> dict[str, str | None]:
    """Each such method's name, and the likely one."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("unolab.")]
    theirs = [base for base in kind.__mro__[:-1] if base not in ours]
    members = [(name, value) for base in theirs for name, value in vars(base).items()]
    found = {}
    for name, value in members:
        is_method = isinstance(value, FunctionType | staticmethod | classmethod)
        is_known = any(hasattr(base, name) for base in ours)
        is_known |= name == "choose_card" and kind._chooses_card_
        if not is_method or name.startswith("_") or is_known:
            continue
        meant = _likely(name)
        if meant == "score_card" and re.match("choose|pick|select", name):
            meant = "choose_card"
        others = [each for other, each in members if other != name]
        if (meant or OURS.match(name)) and not _is_among(name, set(_words(others, kind))):
            found[name] = meant
    return found


def _likely(name: str) -> str | None:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    topics = [method for topic, method in TOPICS.items() if re.search(topic, name)]
    return next(iter(topics or get_close_matches(name, METHODS, 1, 0.85)), None)


def _is_among(name: str, words: set[str]) -> bool:
    if words.isdisjoint(("getattr", "attrgetter", "methodcaller")):
        return name in words
    # The name may be put together, as in getattr(self, f"score_{kind}").
    ends = tuple(word for word in words if word.startswith("_") or word.endswith("_"))
    return name in words or name.startswith(ends) or name.endswith(ends)


def _words(values: Iterable[object], kind: type) -> Iterator[str]:
    """Every name and string in these values, and in the users' code that they lead to."""
    waiting = list(values)
    seen: dict[int, object] = {id(base): base for base in kind.__mro__}
    homes = {base.__module__ for base in kind.__mro__ if not base.__module__.startswith("unolab.")}

    def is_theirs(module: object) -> bool:
        file = getattr(module, "__file__", None)
        return getattr(module, "__name__", "") in homes or bool(file and not is_library_file(file))

    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, str):
            yield value
        elif isinstance(value, FunctionType):
            yield value.__name__
            if value.__module__ in homes or is_theirs(inspect.getmodule(value)):
                words = list(words_in(value.__code__))
                waiting += [*words, *map(value.__globals__.get, words), value.__closure__]
        elif isinstance(value, tuple | list | set | frozenset | dict):
            if len(value) <= MAX_ITEMS:
                waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, type | ModuleType):
            if is_theirs(inspect.getmodule(value)):
                waiting += vars(value).values()
        else:
            waiting += [type(value), *(_part(value, name) for name in (*WRAPPED, "cell_contents"))]


def _part(value: object, name: str) -> object:
    try:
        return object.__getattribute__(value, name)
    except (AttributeError, ValueError):  # the second is for an empty cell
        return None
