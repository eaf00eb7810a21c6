"""From a function's arguments to config keys."""

from collections.abc import Mapping
from typing import Any

Settings = Mapping[str, Any]


def asked(settings: Settings | None, interpret: bool) -> dict[str, Any]:
    """`interpret=False` leaves it to the config."""
    return dict(settings or {}) | given(interpret=interpret or None)


def given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
