"""Numbers and tables as JSON and CSV."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.text import spreadsheet_safe

if TYPE_CHECKING:
    import pandas as pd


def jsonable(value: Any) -> Any:
    """Plain JSON values. What is not a finite number becomes null."""
    if type(value) is float:  # first, since a network has many
        return value if math.isfinite(value) else None
    if isinstance(value, Interval):
        value = value.to_json()
    elif is_dataclass(value):
        value = data_of(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(jsonable, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def data_of(answer: Any) -> dict[str, Any]:
    """The fields of a dataclass, without those that only say how to show it."""
    return {each.name: getattr(answer, each.name) for each in fields(answer) if each.repr}


def to_json(value: Any) -> str:
    return json.dumps(jsonable(value), indent=2) + "\n"


def to_csv(frame: "pd.DataFrame", *, index: bool = False, header: bool = True) -> str:
    """Return a frame as CSV in which a spreadsheet would run no text as a formula."""
    safe = frame.rename(index=spreadsheet_safe if index else None, columns=spreadsheet_safe)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(spreadsheet_safe)
    return safe.to_csv(index=index, header=header, lineterminator="\n")
