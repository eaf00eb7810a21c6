"""Converting values as people type them (`80,000`, `1e6`, `5%`, `Draw-Two`) to Python's types.

Configs, flags, rules and the parameters of strategies are all read through `convert`, which goes by
a type annotation. Text that could mean two things, such as `1,5`, is refused.
"""

import math
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import Field, fields, is_dataclass, replace
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from unolab.engine.errors import InputError, Key, brief, errors_under, unknown

Record = TypeVar("Record")

YES, NO = {"true", "yes", "on", "y", "1"}, {"false", "no", "off", "n", "0"}
NOTHING = {"", "none", "null", "~", "off", "no", "false"}
# GROUPED matches `80,000`, `80'000` and `80 000`. NUMBER matches `5`, `-.5` and `1e6`.
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,'\s]\d{3})+")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)


class Untyped:
    """The annotation of a value that may be anything. Text that spells a number is that number."""


def normal(word: object) -> str:
    """Return a word in a form that ignores case, separators and the spelling of "color"."""
    return re.sub(r"[-\s]+", "_", str(word).strip().lower()).replace("colour", "color")


def pick(what: str, typed: object, choices: Mapping[str, Record], key: Key = ()) -> Record:
    """Return the value of the choice that was typed, or refuse it as an unknown `what`."""
    return choices[pick_name(what, typed, choices, key)]


def pick_name(what: str, typed: object, names: Collection[str], key: Key = ()) -> str:
    """Return the one of `names` that was typed, or refuse it as an unknown `what`."""
    for name in names:
        if normal(name) == normal(typed):
            return name
    raise unknown(what, typed, names, key)


def convert(value: Any, kind: Any) -> Any:
    """Convert a value to the annotation `kind`, or return it as it is if that has no text form.

    Pydantic would need a hook for each case below, and would refuse what a user's class accepts.
    """
    # A float that needs no converting returns at once, since a network has up to a million weights.
    if kind is float is type(value) and math.isfinite(value):
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if (
            NoneType in arguments
            and isinstance(value, str | bool | None)
            and normal(value) in NOTHING
        ):
            return None
        return convert(value, float if float in arguments else arguments[0])
    if origin is Literal:
        if bool in map(type, arguments) and normal(value) in YES | NO:
            return _flag(value)
        return pick("choice", value, {str(choice).lower(): choice for choice in arguments})
    if tuple in (origin, kind):
        return _tuple(value, arguments)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _member(value, kind)
    if is_dataclass(kind) and isinstance(kind, type) and not isinstance(value, kind):
        return updated(kind(), value, "key")
    if kind is bool:
        return _flag(value)
    if kind is float and isinstance(value, str) and value.rstrip().endswith("%"):
        return float(_number(value.rstrip()[:-1]) / 100)
    if kind in (int, float):
        return _whole(value) if kind is int else float(_number(value))
    return _guess(value) if kind is Untyped else value


def updated(record: Record, changes: object, what: str) -> Record:
    """Return a copy of a dataclass with some fields changed, each converted by its annotation."""
    kinds, converted = field_kinds(record), {}
    for key, value in require_mapping(changes, what).items():
        with errors_under(str(key)):
            name = pick_name(what, key, kinds)
            converted[name] = convert(value, kinds[name])
    return replace(record, **converted)  # type: ignore[type-var]


def require_mapping(typed: object, what: str) -> Mapping[Any, Any]:
    """Return a mapping as it is, and refuse anything else. `what` is the word for its keys."""
    if not isinstance(typed, Mapping):
        raise InputError(f"expected a mapping of {what}s, not {brief(typed)}")
    return typed


def field_kinds(record: Any) -> dict[str, Any]:
    """Return each field's annotation or, where that cannot be read, the type of its value."""
    return {each.name: _kind_of(record, each) for each in fields(record)}


def _kind_of(record: Any, field: Field[Any]) -> Any:
    """Read one annotation alone, since another may name a class that only a checker imports."""
    lineage = reversed(type(record).__mro__)
    owner = next(base for base in lineage if is_dataclass(base) and field in fields(base))
    annotated = SimpleNamespace(__annotations__={field.name: field.type})
    names = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return get_type_hints(annotated, dict(vars(owner)), names)[field.name]
    except NameError:
        return type(getattr(record, field.name))


def _flag(value: object) -> bool:
    if normal(value) not in YES | NO:
        raise InputError(f"expected true or false, not {brief(value)}")
    return normal(value) in YES


def _number(value: object) -> Decimal:
    if isinstance(value, str) and len(value) < 100:
        text = value.strip().replace("\N{MINUS SIGN}", "-")
        text = re.sub(r"[,'\s]", "", text) if GROUPED.fullmatch(text) else text.replace("_", "")
        if NUMBER.fullmatch(text) and math.isfinite(float(text)):
            return Decimal(text)
        if re.fullmatch(r"[+-]?\d+,\d+", text):
            raise InputError(f"{brief(value)} is unclear: write decimals with a point")
    elif isinstance(value, Integral) and not isinstance(value, bool):
        return Decimal(int(value))
    elif isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return Decimal(float(value))
    raise InputError(f"expected a number, not {brief(value)}")


def _whole(value: object) -> int:
    # `80.000` could be eighty or eighty thousand, and `000` is what is left of `80,000` in a list
    # that was split at its commas.
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(\.\d{3})+|000", value.strip()):
        raise InputError(f"{brief(value)} is unclear: write thousands as 80000 or 80_000")
    number = _number(value)
    if number != number.to_integral_value():
        raise InputError(f"expected a whole number, not {brief(value)}")
    if abs(number) >= 2**63:
        raise InputError(f"{brief(value)} is too large: the limit is {2**63 - 1:,}")
    return int(number)


def _member(value: object, kind: type[Enum]) -> Enum:
    for member in kind:
        if value is member or normal(value) == normal(member.value):
            return member
    return pick(kind.__name__.lower(), value, {member.name.lower(): member for member in kind})


def _tuple(value: Any, kinds: tuple[Any, ...]) -> tuple[Any, ...]:
    if isinstance(value, str):
        value = [item for item in value.strip("()[] ").split(",") if item.strip()]
    items = list(value) if hasattr(value, "__len__") else [value]
    if not kinds:  # a bare `tuple`: numbers stay whole where they were written whole
        return tuple(_guess(item) for item in items)
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(items)
    if len(items) != len(kinds):
        raise InputError(f"expected {len(kinds)} values, not {len(items)}")
    return tuple(map(convert, items, kinds))


def _guess(item: object) -> object:
    """Return text as the number that it spells, and anything else unchanged."""
    if not isinstance(item, str) or not NUMBER.fullmatch(item.strip()):
        return item
    return int(item) if item.strip().lstrip("+-").isdigit() else float(item)
