"""A user's strategy takes a built-in's name, so that a new built-in never breaks a user's file.

`builtin.NAME` and `own.NAME` always say which of the two is meant.
"""

from collections.abc import Sequence
from dataclasses import replace

from unolab.engine.values import normal
from unolab.strategies.framework.catalog.registry import Entry
from unolab.strategies.framework.source import place_of

BUILT_IN, OWN = "builtin.", "own."


def key_of(name: str) -> str:
    """What all spellings of a name have in common."""
    return normal(name).replace("_", "")


def contested(entries: Sequence[Entry]) -> set[str]:
    """The keys of the names that both a built-in and a user's strategy have."""
    ours = {key_of(word) for entry in entries if entry.built_in for word in entry.words}
    return ours & {key_of(word) for entry in entries if not entry.built_in for word in entry.words}


def giving_way(entry: Entry, keys: set[str]) -> Entry:
    """The entry, with its prefix before each of these names."""
    name, *aliases = (prefix(entry) * (key_of(word) in keys) + word for word in entry.words)
    return replace(entry, name=name, aliases=tuple(aliases))


def prefix(entry: Entry) -> str:
    return BUILT_IN if entry.built_in else OWN


def note(word: str, entry: Entry) -> str:
    return (
        f"{place_of(type(entry.strategy))} takes the place of the built-in {word} throughout "
        f"this run. The built-in is now called {BUILT_IN}{word}."
    )
