"""The types of the config keys that name strategies.

A user writes *entries*: a name, or a mapping with a `name`, a `family` or a `mix`, fixed parameters
under `with`, lists of values under `grid`, a `noise`, and a `label`. Validation expands each entry
into *canonical names*, which identify a strategy and its parameters. It also tells the config's
`Roster` what was typed, so that results can use those names.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    WithJsonSchema,
)

from unolab.engine.errors import InputError, brief, errors_under, unknown
from unolab.experiments.framework.config.document import as_list
from unolab.experiments.framework.config.labels import Roster, config_entry
from unolab.strategies.framework.wrappers import Mixture, Noisy

MAX_STRATEGIES = 1000
ENTRY_KEYS = ("name", "with", "grid", "family", "mix", "noise", "label")


def expand(entry: Any, roster: Roster, key: str | None = None) -> list[str]:
    """Return the canonical names that an entry stands for, and add them to the roster.

    `key` is the config key under which the entry stands.
    """
    names = _names(entry, roster)
    if isinstance(entry, Mapping) and "noise" in entry:
        with errors_under("noise"):
            levels = list(_points({"noise": entry["noise"]}, len(names)))
            names = [roster.catalog.name(Noisy(n, **level)) for n in names for level in levels]
    for name in names:
        roster.add(name, entry.get("name") if isinstance(entry, Mapping) else entry, key)
    if isinstance(entry, Mapping) and "label" in entry:
        with errors_under("label"):
            for name in names:
                roster.label(name, entry["label"])
    return names


def _names(entry: Any, roster: Roster) -> list[str]:
    """Return the canonical names of an entry's strategies, and add them to the catalog."""
    catalog = roster.catalog
    if not isinstance(entry, Mapping):
        if entry is None or isinstance(entry, list):
            raise InputError(f"expected a strategy, not {brief(entry) if entry else 'nothing'}")
        return [roster.name(entry, catalog)]
    for key in entry:
        if key not in ENTRY_KEYS:
            raise unknown("key", key, ENTRY_KEYS, (key,))
    if len(entry.keys() & {"name", "family", "mix"}) != 1:
        raise InputError("an entry needs either `name` or `family`, or else `mix`")
    fixed, grid = (_mapping(entry, key) for key in ("with", "grid"))
    for key in grid:
        if key in fixed:
            raise InputError(f"{key} is in both `with` and `grid`", ("grid", key))
    if "mix" in entry:
        if fixed or grid:
            raise InputError("give a member its parameters in its name, as in keeper:danger=2")
        with errors_under("mix"):
            mix = Mixture(entry["mix"])
            if not mix.naming:  # Its members may go by this config's labels.
                mix = Mixture([(roster.member(each), share) for each, share in mix.weights])
            return [catalog.name(mix)]
    # The *bases* are the strategies before `with` and `grid` change them. They do not play, so they
    # go into a scratch catalog.
    scratch = catalog.scratch()
    named = entry.get("name")
    if "family" in entry:
        bases = scratch.family(entry["family"])
    else:
        bases = [roster.name(named or "", scratch)]
    if not fixed and not grid:
        if named and "noise" in entry:
            return [roster.member(named)]
        return [roster.name(named, catalog)] if named else catalog.family(entry["family"])
    with errors_under("with"):
        bases = [scratch.name(scratch[base], fixed) for base in bases]
    with errors_under("grid"):
        return [
            catalog.name(scratch[b], point) for b in bases for point in _points(grid, len(bases))
        ]


def _mapping(entry: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """Return the parameters under an entry's `with` or `grid`."""
    value = entry.get(key) or {}
    if not isinstance(value, Mapping):
        raise InputError(f"expected parameters and their values, not {brief(value)}", (key,))
    return value


def _points(grid: Mapping[str, Any], copies: int) -> Iterator[dict[str, Any]]:
    """Yield each combination of a grid's values. Refuse it if so many `copies` are too large."""
    axes = {key: as_list(values) for key, values in grid.items()}
    size = copies * math.prod(map(len, axes.values()))
    if not 1 <= size <= MAX_STRATEGIES:
        raise InputError(f"this grid has {size:,} strategies; it needs 1 to {MAX_STRATEGIES:,}")
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _seats(entries: list[Any], info: ValidationInfo) -> list[str]:
    """Expand a list of entries, and keep the repeats."""
    if not info.context:  # A stored config's names are canonical already.
        return entries
    names: list[str] = []
    for index, entry in enumerate(entries):
        with errors_under(index):
            names += expand(entry, info.context["roster"], info.field_name)
        if len(set(names)) > MAX_STRATEGIES:
            raise InputError(f"more than the limit of {MAX_STRATEGIES:,} strategies", (index,))
    return names


def _distinct(entries: list[Any], info: ValidationInfo) -> list[str]:
    """Expand a list of entries, and keep the first of each strategy."""
    return list(dict.fromkeys(_seats(entries, info)))


def _one(entry: Any, info: ValidationInfo) -> str:
    """Expand an entry that must stand for exactly one strategy."""
    names = _distinct([entry], info)
    if len(names) > 1:
        raise InputError(f"expected one strategy, not {len(names)}")
    return names[0]


def _written(value: Any, info: SerializationInfo) -> Any:
    """Write canonical names or, given a `Naming` as the context, entries that restore it."""
    if isinstance(value, list):
        return [_written(name, info) for name in value]
    return config_entry(value, info.context) if info.context else value


_WRITTEN = PlainSerializer(_written)
_ENTRY_SCHEMA = {
    "type": ["string", "object"],
    "properties": {
        "name": {"type": "string"},
        "family": {"type": "string"},
        "with": {"type": "object", "description": "Values for parameters."},
        "grid": {"type": "object", "description": "One strategy for each combination."},
        "mix": {"type": "object", "description": "Weights, by which one is drawn for each game."},
        "noise": {"description": "The chance of choosing as `random` would, or a list of chances."},
        "label": {"type": "string", "description": "The name shown; {parameter} is its value."},
    },
    "additionalProperties": False,
}
_LIST_SCHEMA = WithJsonSchema({"anyOf": [{"type": "array", "items": _ENTRY_SCHEMA}, _ENTRY_SCHEMA]})

# One strategy; a list in which a repeat is dropped; and a list by seat, in which repeats count.
StrategyName = Annotated[str, BeforeValidator(_one), _WRITTEN, WithJsonSchema(_ENTRY_SCHEMA)]
StrategyList = Annotated[list[str], BeforeValidator(_distinct), _WRITTEN, _LIST_SCHEMA]
StrategySeats = Annotated[list[str], BeforeValidator(_seats), _WRITTEN, _LIST_SCHEMA]
