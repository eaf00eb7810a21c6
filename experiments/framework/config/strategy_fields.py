"""The types of the config keys that name strategies.

A user writes *entries*: a name, or a mapping with a `name`, a `family` or a `mix`, fixed parameters
under `with`, lists of values under `grid`, a `noise`, and a `label`. Validation expands each entry
into *canonical names*, which identify a strategy and its parameters. It also tells the config's
`Roster` what was typed, so that results can use those names.
"""

import math
from collections.abc import Mapping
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
from unolab.experiments.framework.config.document import Data, DataDict, as_list
from unolab.experiments.framework.config.labels import Roster, config_entry
from unolab.strategies.framework.base import parameters_of
from unolab.strategies.framework.wrappers import Mixture, Noisy

MAX_STRATEGIES = 1000
ENTRY_KEYS = {  # Each has its JSON Schema.
    "name": {"type": "string"},
    "family": {"type": "string"},
    "with": {"type": "object", "description": "Values for parameters."},
    "grid": {"type": "object", "description": "One strategy for each combination."},
    "mix": {"type": "object", "description": "Weights, by which one is drawn for each game."},
    "noise": {"description": "The chance of choosing as `random` would, or a list of chances."},
    "label": {"type": "string", "description": "The name shown; {parameter} is its value."},
}


def expand(entry: Any, roster: Roster, key: str | None = None) -> list[str]:
    """Return the canonical names that an entry stands for, and add them to the roster.

    `key` is the config key under which the entry stands.
    """
    if entry is None or isinstance(entry, list):
        raise InputError(f"expected a strategy, not {brief(entry) if entry else 'nothing'}")
    if not isinstance(entry, Mapping):
        entry = {"name": entry}
    names = _names(entry, roster)
    if "noise" in entry:
        with errors_under("noise"):
            levels = _points({"noise": entry["noise"]}, len(names))
            names = [roster.catalog.name(Noisy(n, **level)) for n in names for level in levels]
    for name in names:
        roster.add(name, entry.get("name"), key)
    if "label" in entry:
        with errors_under("label"):
            for name in names:
                roster.label(name, entry["label"])
    return names


def _names(entry: Data, roster: Roster) -> list[str]:
    """Return the canonical names of an entry's strategies, and add them to the catalog."""
    for key in entry:
        if key not in ENTRY_KEYS:
            if roster.catalog.knows(key):
                raise InputError(
                    "a strategy's name is no key. To give it parameters, write "
                    f"{{name: {key.replace('_', '-')}, with: {{PARAMETER: VALUE}}}}"
                )
            raise unknown("key", key, ENTRY_KEYS, (key,))
    if len(entry.keys() & {"name", "family", "mix"}) != 1:
        raise InputError("an entry needs either `name` or `family`, or else `mix`")
    catalog, fixed, grid = roster.catalog, _mapping(entry, "with"), _mapping(entry, "grid")
    for key in grid:
        if key in fixed:
            raise InputError(f"{key} is in both `with` and `grid`", ("grid", key))
    if "mix" in entry:
        if fixed or grid:
            raise InputError(
                "give a member its parameters in its name, as in keeper:danger=2. For noise, write "
                "the key `noise:` beside `mix:`"
            )
        with errors_under("mix"):
            mix = Mixture(entry["mix"])
            if not mix.naming:  # Its members may go by this config's labels.
                mix = Mixture([(roster.member(each), share) for each, share in mix.weights])
            return [catalog.name(mix)]
    named = entry.get("name") or ""
    if named and not fixed and not grid:
        return [roster.member(named) if "noise" in entry else roster.name(named, catalog)]
    # The *bases* are the strategies before `with` and `grid` change them. They do not play, so they
    # go into a scratch catalog.
    scratch = catalog.scratch()
    bases = scratch.family(entry["family"]) if "family" in entry else [roster.name(named, scratch)]
    for base in bases:
        if "noise" in {*fixed, *grid}.difference(parameters_of(scratch[base])):
            raise InputError(
                f"{base} has no parameter noise. To add mistakes, give its entry the key `noise:`, "
                "as in {name: gaur-2p, noise: [0, 0.1]}"
            )
    with errors_under("with"):
        bases = [scratch.name(scratch[base], fixed) for base in bases]
    with errors_under("grid"):
        points = _points(grid, len(bases))
        return [catalog.name(scratch[base], point) for base in bases for point in points]


def _mapping(entry: Data, key: str) -> Data:
    """Return the parameters under an entry's `with` or `grid`."""
    value = entry.get(key) or {}
    if not isinstance(value, Mapping):
        raise InputError(f"expected parameters and their values, not {brief(value)}", (key,))
    return value


def _points(grid: Data, copies: int) -> list[DataDict]:
    """Return each combination of a grid's values. Refuse it if so many `copies` are too large."""
    axes = list(map(as_list, grid.values()))
    size = copies * math.prod(map(len, axes))
    if not 1 <= size <= MAX_STRATEGIES:
        raise InputError(f"this grid has {size:,} strategies; it needs 1 to {MAX_STRATEGIES:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*axes)]


def _seats(entries: list[Any], info: ValidationInfo) -> list[str]:
    """Expand a list of entries, and keep the repeats."""
    if not info.context:  # A stored config's names are canonical already.
        return entries
    names: list[str] = []
    for index, entry in enumerate(entries):
        with errors_under(index):
            names += expand(entry, info.context, info.field_name)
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
    "properties": ENTRY_KEYS,
    "additionalProperties": False,
}
_LIST_SCHEMA = WithJsonSchema({"anyOf": [{"type": "array", "items": _ENTRY_SCHEMA}, _ENTRY_SCHEMA]})

# One strategy; a list in which a repeat is dropped; and a list by seat, in which repeats count.
StrategyName = Annotated[str, BeforeValidator(_one), _WRITTEN, WithJsonSchema(_ENTRY_SCHEMA)]
StrategyList = Annotated[list[str], BeforeValidator(_distinct), _WRITTEN, _LIST_SCHEMA]
StrategySeats = Annotated[list[str], BeforeValidator(_seats), _WRITTEN, _LIST_SCHEMA]
