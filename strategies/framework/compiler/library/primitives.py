"""What the library cannot say in Python. `translation/builtins.py` writes the code for each."""

from typing import Any


class Doubt(Exception):
    """Like any exception in compiled code, it leaves the decision to Python."""


def refuse(reason: str) -> Any:
    """The class is interpreted if this can be reached."""


def index(number: Any) -> Any:
    """An int, from what Python accepts as an index."""


def place_in(number: Any, length: int) -> Any:
    """An index from either end as one from the start. One out of range is a doubt."""


def item_of(source: Any, place: int) -> Any:
    """Unchecked, from a buffer, a constant table or an array of the engine."""


def new_buffer() -> Any:
    """Room for a list's items."""


def length_of(buffer: Any) -> Any: ...


def shorten(buffer: Any, length: int) -> None: ...


def put(buffer: Any, place: int, item: Any) -> None: ...


def push(buffer: Any, item: Any) -> None: ...


def same(first: Any, second: Any) -> Any:
    """Equality as containers test it. They find a NaN by its identity, so that is a doubt."""


def hashable(item: Any) -> None:
    """Refuses what a dict cannot have as a key."""


def is_known(item: Any) -> Any:
    """Whether it is the same in every call."""


def type_name(item: Any) -> Any:
    """As in messages: `int`, `float`, `int or float`, `numpy.float`, or an enum's class."""


def c_function(name: str, *numbers: Any) -> Any:
    """A function of the C library on floats. A result that Python would refuse is a doubt."""


def to_whole(how: str, number: Any) -> Any:
    """An int, by `floor`, `ceil`, `trunc` or `rint`."""


def to_digits(number: Any, scale: float) -> Any:
    """Rounded to a multiple of 1 / scale, which is a power of ten."""
