"""Config fields that name strategies. Validation turns them into canonical names."""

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

from unolab.engine.errors import InputError, brief, unknown
from unolab.experiments.framework.config.labels import Roster, config_entry

MAX_STRATEGIES = 1000
ENTRY_KEYS = ("name", "with", "grid", "family", "label")


def expand(entry: Any, roster: Roster, key: str | None = None) -> list[str]:
    """The strategies that one entry of a list stands for. They join the roster."""
    names = _names(entry, roster)
    for name in names:
        roster.add(name, entry.get("name") if isinstance(entry, Mapping) else entry, key)
    try:
        for name in names if isinstance(entry, Mapping) and "label" in entry else ():
            roster.label(name, entry["label"])
    except InputError as error:
        raise error.under("label") from None
    return names


def _names(entry: Any, roster: Roster) -> list[str]:
    catalog = roster.catalog
    if not isinstance(entry, Mapping):
        if entry is None or isinstance(entry, list):
            raise InputError(f"expected a strategy, not {brief(entry) if entry else 'nothing'}")
        return [roster.name(entry, catalog)]
    for key in entry:
        if key not in ENTRY_KEYS:
            raise unknown("key", key, ENTRY_KEYS, (key,))
    if ("name" in entry) == ("family" in entry):
        raise InputError("an entry needs either `name` or `family`")
    fixed, grid = (_mapping(entry, key) for key in ("with", "grid"))
    for key in fixed.keys() & grid.keys():
        raise InputError(f"{key} is in both `with` and `grid`", ("grid", key))
    scratch = catalog.scratch()  # the strategies that only lead up to these are not in the run
    named = entry.get("name")
    if "family" in entry:
        bases = scratch.family(entry["family"])
    else:
        bases = [roster.name(named or "", scratch)]
    if not fixed and not grid:
        return [roster.name(named, catalog)] if named else catalog.family(entry["family"])
    try:
        bases = [scratch.name(scratch[base], fixed) for base in bases]
    except InputError as error:
        raise error.under("with") from None
    try:
        return [
            catalog.name(scratch[b], point) for b in bases for point in _points(grid, len(bases))
        ]
    except InputError as error:
        raise error.under("grid") from None


def _mapping(entry: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = entry.get(key) or {}
    if not isinstance(value, Mapping):
        raise InputError(f"expected parameters and their values, not {brief(value)}", (key,))
    return value


def _points(grid: Mapping[str, Any], copies: int) -> Iterator[dict[str, Any]]:
    axes = {key: v if isinstance(v, list | tuple | range) else [v] for key, v in grid.items()}
    size = copies * math.prod(map(len, axes.values()))
    if not 1 <= size <= MAX_STRATEGIES:
        raise InputError(f"this grid has {size:,} strategies; it needs 1 to {MAX_STRATEGIES:,}")
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _seats(entries: list[Any], info: ValidationInfo) -> list[str]:
    if not info.context:  # a stored config, whose names are canonical already
        return entries
    names: list[str] = []
    for index, entry in enumerate(entries):
        try:
            names += expand(entry, info.context["roster"], info.field_name)
        except InputError as error:
            raise error.under(index) from None
        if len(set(names)) > MAX_STRATEGIES:
            raise InputError(f"more than the limit of {MAX_STRATEGIES:,} strategies", (index,))
    return names


def _distinct(entries: list[Any], info: ValidationInfo) -> list[str]:
    return list(dict.fromkeys(_seats(entries, info)))


def _one(entry: Any, info: ValidationInfo) -> str:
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
        "label": {"type": "string", "description": "The name shown; {parameter} is its value."},
    },
    "additionalProperties": False,
}
_LIST_SCHEMA = WithJsonSchema({"anyOf": [{"type": "array", "items": _ENTRY_SCHEMA}, _ENTRY_SCHEMA]})

StrategyName = Annotated[str, BeforeValidator(_one), _WRITTEN, WithJsonSchema(_ENTRY_SCHEMA)]
StrategyList = Annotated[list[str], BeforeValidator(_distinct), _WRITTEN, _LIST_SCHEMA]
StrategySeats = Annotated[list[str], BeforeValidator(_seats), _WRITTEN, _LIST_SCHEMA]  # may repeat
