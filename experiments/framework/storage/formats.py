"""Turning results into the JSON and CSV text of a result folder and of `--json`."""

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
    """Return a value as plain dicts, lists and numbers, with None for NaN and infinity."""
    if isinstance(value, float):  # This comes first for speed: a network's weights are many.
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Interval):
        return jsonable(value.to_json())
    if is_dataclass(value):
        return jsonable(data_of(value))
    if hasattr(value, "iterrows"):  # A pandas frame becomes a list of rows.
        return jsonable(value.to_dict("records"))
    if hasattr(value, "tolist"):
        return jsonable(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    return list(map(jsonable, value)) if isinstance(value, list | tuple) else value


def data_of(answer: Any) -> dict[str, Any]:
    """Return the fields of a dataclass, for its JSON.

    A field with `repr=False` is left out. That marks what an answer only needs to display itself.
    """
    return {each.name: getattr(answer, each.name) for each in fields(answer) if each.repr}


def to_json(value: Any) -> str:
    """Return a value as indented JSON text."""
    return json.dumps(jsonable(value), indent=2) + "\n"


def to_csv(frame: "pd.DataFrame", *, index: bool = False, header: bool = True) -> str:
    """Return a frame as CSV in which a spreadsheet would run no text as a formula."""
    safe = frame.rename(index=spreadsheet_safe if index else None, columns=spreadsheet_safe)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(spreadsheet_safe, na_action="ignore")
    return safe.to_csv(index=index, header=header, lineterminator="\n", chunksize=100_000)
