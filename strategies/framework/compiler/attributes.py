"""The layer of the translator that reads attributes, as in `card.rank` or `self.weight`.

An attribute of a known object is read at once. For any other object the class is known, so this
follows Python's own order of lookup: a field gives its value, a property is inlined, and a function
gives a bound `Method`. Any other descriptor is refused.

The classes of values, such as `Known`, `Record` and `Memory`, are defined in `values.py`. To
*refuse* is to give up compiling the class, which is then interpreted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from types import FunctionType, MemberDescriptorType
from typing import Any

from unolab.engine.cards import Card
from unolab.strategies.framework.compiler.library import sequences
from unolab.strategies.framework.compiler.operators import Operators
from unolab.strategies.framework.compiler.values import (
    Fleeting,
    Kind,
    Known,
    Memory,
    Method,
    Number,
    Record,
    Refusal,
    Value,
)
from unolab.strategies.framework.source import CACHED

MISSING: Any = object()
# These are the types of what a class holds for a slot, and for a field of a named tuple.
FIELDS = (MemberDescriptorType, type(Card.rank))


class Instance(Value):
    """The strategy itself, whose parameters differ between the instances that share a decider.

    `parameters.Parameters` is the one subclass, and explains the three methods that it must have.
    """

    cls: type
    parameter: Any
    is_threshold: Any
    threshold: Any

    def is_plain(self, name: str) -> bool:
        """Return whether Python would read the instance's own attribute, and not a property."""
        if _look_up(self.cls.__mro__[:-1], "__getattribute__") is not MISSING:
            raise Refusal("`__getattribute__` does not compile")
        member = _look_up(self.cls.__mro__, name)
        return type(member) in FIELDS or not hasattr(type(member), "__set__")


@dataclass
class Super(Fleeting):
    """What `super()` gives in a strategy's method: the classes that are left to search."""

    owner: Instance
    classes: Sequence[type]


class Attributes(Operators):
    """Adds attributes to the translator."""

    def attribute(self, value: Value, name: str) -> Any:
        """Translate `value.name`."""
        if name.startswith("__") and not name.endswith("__"):
            raise Refusal(f"Python renames `{name}`: write one underscore")
        if isinstance(value, Memory):
            return self.field_of(value, name)
        if isinstance(value, Number) and value.enum and value.is_member:
            if name == "value":
                return Number(Kind.INT, value.code)
            # Which member it is shows only in play, so the attribute is read for each of them.
            cases = {int(each): partial(self.attribute, Known(each), name) for each in value.enum}
            return self.switch_on(value.code, cases)
        found: Any = None
        if isinstance(value, Known) and value.value is not None:
            found = self.fold(getattr, value, Known(name), Known(MISSING))
        elif isinstance(value, Instance):
            found = value.is_plain(name) and value.parameter(name)
            found = found or self._member(value, value.cls.__mro__, name)
        elif isinstance(value, Super):
            found = self._member(value.owner, value.classes, name)
        elif isinstance(value, Record) and (self.frame.is_ours or not name.startswith("_")):
            found = self._of_record(value, name)
        if found in (None, Known(MISSING)):
            raise self.refusal(f"`.{name}`", value)
        return found

    def _of_record(self, record: Record, name: str) -> Value | None:
        """Return a field, a method or a property of a `Record`, or None if it does not compile."""
        names = ("start", "stop", "step") if record.cls is slice else field_names(record.cls)
        member = _look_up(record.cls.__mro__, name)
        if name in names and (member is MISSING or type(member) in FIELDS):
            return record.items[names.index(name)]
        if member is tuple.index or member is tuple.count:
            return Record(Method, (Known(getattr(sequences.Sequence, name)), record))
        return self._member(record, record.cls.__mro__, name)

    def _member(self, owner: Any, classes: Sequence[type], name: str) -> Value | None:
        """Return an attribute that comes from one of the owner's classes, if it compiles."""
        member = _look_up(classes, name)
        if type(member) in (FunctionType, CACHED):
            return Record(Method, (Known(member), owner))
        if type(member) is property:
            return self.inline(member.fget, owner)
        # These are the view's fields. A strategy's cached properties are among its parameters.
        if isinstance(member, cached_property) and not isinstance(owner, Instance):
            return self.inline(member.func, owner)
        if type(member) in (staticmethod, classmethod):
            return Known(member.__get__(None, owner.cls))
        return None if hasattr(type(member), "__get__") else Known(member)


def field_names(kind: Any) -> tuple[str, ...]:
    """Return the names of the items of a `Record` of this class."""
    return getattr(kind, "_fields" if issubclass(kind, tuple) else "__match_args__", ())


def _look_up(classes: Sequence[type], name: str) -> Any:
    return next((vars(each)[name] for each in classes if name in vars(each)), MISSING)
