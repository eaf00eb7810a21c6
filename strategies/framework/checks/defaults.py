"""A dataclass fixes its defaults when it is made. A notebook's autoreload cannot change them."""

from collections.abc import Iterator

from unolab.engine.errors import brief
from unolab.strategies.framework.base import Strategy, signature_of
from unolab.strategies.framework.source import place_of


def unused_defaults(kind: type[Strategy]) -> Iterator[str]:
    """A warning for each parameter that has since been set on the class."""
    for name, parameter in signature_of(kind).parameters.items():
        now, then = getattr(kind, name, None), parameter.default
        are_plain = all(isinstance(each, int | float | str | tuple) for each in (now, then))
        if are_plain and now is not then and repr(now) != repr(then):
            yield (
                f"{place_of(kind)}: {name} was set to {brief(now)} on the class, but its default "
                f"is still {brief(then)}. Pass the value, as in {kind.__name__}({name}=...), or "
                "define the class again."
            )
