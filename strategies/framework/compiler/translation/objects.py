"""Attributes: of constants, of the table, of our own classes and of the strategy itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from types import FunctionType, MemberDescriptorType
from typing import Any

from unolab.strategies.framework.compiler.codegen import storage
from unolab.strategies.framework.compiler.codegen.values import (
    Fleeting,
    Kind,
    Known,
    Memory,
    Number,
    Record,
    Refusal,
    Value,
)
from unolab.strategies.framework.compiler.library import sequences
from unolab.strategies.framework.compiler.translation.operators import Operators

MISSING: Any = object()


class Instance(Fleeting):
    """The strategy itself, whose parameters differ from call to call."""

    cls: type
    is_lasting = True

    def is_plain(self, name: str) -> bool:
        """Whether the instance's own attribute would be read."""
        if _look_up(self.cls.__mro__[:-1], "__getattribute__") is not MISSING:
            raise Refusal("`__getattribute__` does not compile")
        member = _look_up(self.cls.__mro__, name)
        return isinstance(member, MemberDescriptorType) or not hasattr(type(member), "__set__")

    def parameter(self, name: str) -> Value | None:
        raise NotImplementedError

    def is_threshold(self, name: str) -> bool:
        raise NotImplementedError

    def threshold(self, name: str, other: Value) -> Value:
        """A parameter that is only compared with `other`."""
        raise NotImplementedError


@dataclass
class Method:
    _function: Any
    _owner: Any


@dataclass
class Super:
    _class: type
    _owner: Any


class Objects(Operators):
    def attribute(self, value: Value, name: str) -> Value:
        if name.startswith("__") and not name.endswith("__"):
            raise Refusal(f"Python renames `{name}`: write one underscore")
        if isinstance(value, Known) and value.value is not None:
            found = self.fold(lambda held: getattr(held, name, MISSING), value)
            if found != Known(MISSING):
                return found
        if isinstance(value, Memory):
            return storage.field_of(self, value, name)
        if isinstance(value, Number) and value.enum:
            if name == "value" and has_plain_values(value.enum):
                return Number(Kind.INT, value.code)
            cases = {int(m): partial(self.attribute, Known(m), name) for m in value.enum}
            return self.switch(value.code, {**cases})
        if isinstance(value, Instance) and (member := self._of_strategy(value, name)):
            return member
        is_open = isinstance(value, Record) and (self.is_ours or not name.startswith("_"))
        if isinstance(value, Record) and value.cls is Super:
            after, owner = value.items
            assert isinstance(after, Known) and isinstance(owner, Instance)
            classes = owner.cls.__mro__
            if member := self._member(owner, classes[classes.index(after.value) + 1 :], name):
                return member
        elif isinstance(value, Record) and is_open and (member := self._of_record(value, name)):
            return member
        raise self.refusal(f"`.{name}`", value)

    def _of_strategy(self, strategy: Instance, name: str) -> Value | None:
        if strategy.is_plain(name) and (parameter := strategy.parameter(name)):
            return parameter
        return self._member(strategy, strategy.cls.__mro__, name)

    def _of_record(self, record: Record, name: str) -> Value | None:
        names = ("start", "stop", "step") if record.cls is slice else ()
        names = getattr(record.cls, "__match_args__", names)
        member = _look_up(record.cls.__mro__, name)
        if name in names and not isinstance(member, property | FunctionType):
            return record.items[names.index(name)]
        if member is tuple.index or member is tuple.count:
            return Record(Method, (Known(getattr(sequences.Sequence, name)), record))
        return self._member(record, record.cls.__mro__, name)

    def _member(self, owner: Any, classes: Sequence[type], name: str) -> Value | None:
        member = _look_up(classes, name)
        if type(member) is FunctionType:
            return Record(Method, (Known(member), owner))
        if type(member) is property:
            return self.call(Known(member.fget), owner)
        if isinstance(member, cached_property) and not isinstance(owner, Instance):
            return self.call(Known(member.func), owner)
        if type(member) in (staticmethod, classmethod):
            return Known(member.__get__(None, owner.cls))
        return None if member is MISSING or hasattr(type(member), "__get__") else Known(member)


def has_plain_values(enum: Any) -> bool:
    return all(type(member.value) is int and member.value == member for member in enum)


def _look_up(classes: Sequence[type], name: str) -> Any:
    return next((vars(each)[name] for each in classes if name in vars(each)), MISSING)
