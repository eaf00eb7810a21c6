"""The layer of the translator that keeps a decision from doing the same work for every card.

`score_card` is called once for each card on offer, and often begins by counting the hand or the
unseen cards. Code of that sort is *steady*: it reads only the view, the strategy and constants, so
it gives the same result each time. Compiled code runs it the first time, and reuses the result.

The result may hold lists and dicts, which later code is free to change, as `rest.remove(card)`
does. But steady code can reach no list other than those that it makes, and these lie side by side
in the heap. So their bytes are copied aside after the first run, and copied back in place of each
later one. They hold addresses, so they must come back to where they were. If the heap has grown in
between, the code simply runs again.

Nothing is moved, so code that Python would not reach is not run either.
"""

import ast
from collections.abc import Callable
from typing import Any

from unolab.engine.observation.view import View
from unolab.strategies.framework.compiler.attributes import Instance
from unolab.strategies.framework.compiler.calls import Calls
from unolab.strategies.framework.compiler.shapes import from_parts, holds, to_parts
from unolab.strategies.framework.compiler.values import (
    ADDRESS,
    INT64,
    UNSET,
    Fleeting,
    Known,
    Record,
    Value,
)

COPY_BYTES = 32_000  # Steady code that allocates more than this is run every time.
# The first three leave the code midway, and a local function has no form in memory.
NEVER_STEADY = ast.Return | ast.Yield | ast.YieldFrom | ast.FunctionDef


class Hoisting(Calls):
    """Adds to the translator the reuse of what a user's steady code has worked out."""

    # The steady code that is being translated lies directly in this loop. Its own parts are not
    # reused one by one, unless they lie in a further loop.
    _steady_in: object = None

    def is_steady(self, node: ast.AST) -> bool:
        """Return whether a user's code is in a loop, and would do the same in every step of it."""
        if self.frame.is_ours or self.innermost_loop is self._steady_in:
            return False
        for each in ast.walk(node):
            if isinstance(each, NEVER_STEADY):
                return False
            if isinstance(each, ast.Name) and (frame := self.frame_of(each.id)):
                held = self.variables[frame.place, each.id] if frame.is_running else None
                is_view = isinstance(held, Record) and issubclass(held.cls, View)
                if not (is_view or held is UNSET or isinstance(held, Known | Instance)):
                    return False
        return True

    def once(self, action: Callable[[], Value]) -> Any:
        """Translate steady code. If it has a loop, add a way round it for its later runs."""
        mark, before = self.mark(), dict(self.variables)
        jump, loops = self.branch(afresh := self.append_basic_block()), self.loops_written
        self.position_at_end(afresh)
        outer, self._steady_in = self._steady_in, self.innermost_loop
        try:
            value = action()
        finally:
            self._steady_in = outer
        names = [name for name in before if self.variables[name] is not before[name]]
        made = Record(tuple, (value, *(self.variables[name] for name in names)))
        if self.loops_written == loops or holds([made], Fleeting):
            return value
        value, *values = self._reuse(made, mark, jump).items
        self.variables.update(zip(names, values, strict=True))
        return value

    def _reuse(self, made: Record, mark: Any, jump: Any) -> Any:
        """Keep some values and the heap from `mark` on, and have `jump` lead to them once kept.

        Return the values as they are where the two paths meet.
        """
        copy, kept_at = self.block_bytes, self.local(INT64, -1)
        self.block_bytes += COPY_BYTES
        parts = [size := self.sub(self.mark(), mark), *to_parts(self, made, made)]
        cells = [self.local(part.type) for part in parts]
        for part, cell in zip(parts, cells, strict=True):
            self.store(part, cell)
        with self.if_then(self.icmp_signed("<=", size, INT64(COPY_BYTES))):
            self.external("memcpy", ADDRESS, self.in_heap(copy), self.in_heap(mark), size)
            self.store(mark, kept_at)
        self.branch(both := self.append_basic_block())

        self.position_at_end(jump.parent)
        self.remove(jump)
        is_kept = self.icmp_signed("==", self.load(kept_at), mark)
        self.cbranch(is_kept, again := self.append_basic_block(), *jump.operands)
        self.position_at_end(again)
        size = self.load(cells[0])
        self.external("memcpy", ADDRESS, self.allocate(size), self.in_heap(copy), size)
        self.branch(both)

        self.position_at_end(both)
        return from_parts(made, map(self.load, cells[1:]))
