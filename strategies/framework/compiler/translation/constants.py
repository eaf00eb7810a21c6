"""Constant containers, as the library's read-only ones, for when they meet what is not known."""

import collections
from typing import Any

import numpy as np

from unolab.strategies.framework.compiler.codegen import storage
from unolab.strategies.framework.compiler.codegen.flow import Flow
from unolab.strategies.framework.compiler.codegen.values import Known, Record, Value, tuple_of
from unolab.strategies.framework.compiler.library import mappings, sequences

DICTS: dict[type, type] = {dict: mappings.Dict, collections.Counter: mappings.Counter}
CONTAINERS = (list, set, frozenset, range, np.ndarray, *DICTS)
LONGEST_ROW = 4  # a longer tuple within a table is not read whole, but pointed to


def container(flow: Flow, value: Any) -> Value:
    """`value` is of one of the types in CONTAINERS."""
    kind = type(value)
    if kind is range:
        return Record(sequences.Range, tuple(map(Known, (value.start, value.stop, value.step))))
    if kind is np.ndarray:
        cells = storage.constant_array(flow, value)
        return Record(sequences.Array, (cells, Known(0), Known(value.shape)))
    items = Record(sequences.ConstantList, (table(flow, value),))
    if kind in DICTS:
        values = Record(sequences.ConstantList, (table(flow, value.values()),))
        return Record(DICTS[kind], (items, Known(()), values))
    return items if kind is list else Record(mappings.ConstantSet, (items, Known(())))


def table(flow: Flow, items: Any) -> Value:
    cells = storage.constants(flow, [_within(flow, item) for item in items])
    return Record(sequences.Tuple, (cells, Known(0), Known(len(items))))


def _within(flow: Flow, item: Any) -> Value:
    if type(item) is not tuple:
        return container(flow, item) if type(item) in CONTAINERS else Known(item)
    if len(item) > LONGEST_ROW:
        return table(flow, item)
    return tuple_of(_within(flow, each) for each in item)
