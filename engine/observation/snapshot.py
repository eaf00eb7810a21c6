"""Copies of a table with its events."""

import ctypes
from typing import Any

import numpy as np

from unolab.engine.state import EVENT, LOGS, PUBLIC, TABLE, Table

TABLE_BYTES = TABLE.itemsize
# Python reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Table: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]
_Event: Any = np.ctypeslib.as_ctypes_type(EVENT)  # type: ignore[arg-type]


def snapshot(contents: bytes) -> Table:
    """For a view: a table whose fields are attributes, and which play no longer changes."""
    table = _Table.from_buffer_copy(contents)
    table.events = _copied(table, PUBLIC, table.round_start)
    table.entries = _entries
    return table


def logged(table: Table, log: int, first: int) -> Any:
    """A snapshot's entries from some place on. Its table must not have moved since."""
    return _entries(_copied(table, log, first))


def copy_of(table: Table) -> Table:
    """A table that goes on apart from this one."""
    sizes = [int(room) * EVENT.itemsize for room in table["logs"]["room"]]
    block = np.empty(TABLE_BYTES + sum(sizes), np.uint8)
    copy = block[:TABLE_BYTES].view(table.dtype)
    copy[0] = table
    for log in range(LOGS):
        if sizes[log]:
            address = block.ctypes.data + TABLE_BYTES + sum(sizes[:log])
            used = min(int(table["logged"][log]) * EVENT.itemsize, sizes[log])
            ctypes.memmove(address, int(table["logs"]["address"][log]), used)
            copy["logs"]["address"][0, log] = address
    return copy[0]


def _copied(table: Table, log: int, first: int) -> bytes:
    kept = table.logs[log]
    count = min(table.logged[log], kept.room) - first
    return ctypes.string_at(kept.address + first * EVENT.itemsize, max(0, count) * EVENT.itemsize)


def _entries(contents: bytes) -> Any:
    return (_Event * (len(contents) // EVENT.itemsize)).from_buffer_copy(contents)
