"""Which of the library's functions is compiled in the place of which of Python's."""

from collections.abc import Callable
from typing import Any

NOT_GIVEN: Any = object()
REPLACEMENTS: dict[Any, Callable[..., Any]] = {}


def replaces(original: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        REPLACEMENTS[original] = function
        return function

    return register
