"""The bottom layer of the translator: the one LLVM function that is being written.

The function makes one decision of a strategy. A *doubt* is a point in play at which it cannot be
sure of giving Python's answer, as on an overflow, and so leaves the decision to the interpreter.

The function has three fixed blocks. `entry` reserves its memory, `first` is where the translated
program starts, and `doubtful` is where every doubt jumps to. `decider.py` fills in that last block
once the translation is done.

Lists live in one block of memory, which is allocated on entry and freed on return. Within it,
allocating only moves a mark forward, so there is no garbage collector.
"""

from collections.abc import Sequence
from typing import Any, NoReturn

from llvmlite import ir
from numba.core import cgutils

from unolab.engine.drivers.deciders import Reads
from unolab.strategies.framework.compiler.values import ADDRESS, BIT, INT64

ENTRY = "unolab_entry"  # The function has this name until a hash of its text is known.
HEAP_BYTES = 2_000_000  # A decision whose lists need more is a doubt.
FUEL = 2**28  # After this many steps of loops Python takes over, since it can be interrupted.
INT32 = ir.IntType(32)


class Unreachable(Exception):
    """The path that is being translated has ended, in a `return`, a `break` or a doubt."""


class Writer(ir.IRBuilder):  # type: ignore[misc]
    """Writes an LLVM function that takes arguments of these types and returns a 64-bit integer.

    The methods that it inherits, such as `add`, `load` and `branch`, each write one instruction at
    the end of the current `block`. No layer of the translator may reuse one of their names.
    """

    # `decider.py` sets this for a user's class, whose loops may be endless.
    counts_steps = False
    # This collects the fields of the past that translated code reads, and gets PERHAPS if some code
    # is left to Python. A table keeps the past in both cases.
    reads = Reads.NEITHER
    allocates = False
    block_bytes = HEAP_BYTES  # `hoisting.py` adds room for its copies, after that for lists.

    def __init__(self, arguments: Sequence[Any]) -> None:
        function = ir.Function(ir.Module(), ir.FunctionType(INT64, arguments), ENTRY)
        self.entry, self.doubtful, self.first = (function.append_basic_block() for _ in range(3))
        super().__init__(self.first)
        # `intrinsics.py` lists here the numba kernels that the function calls, and `decider.py`
        # links them in.
        self.kernels: list[Any] = []
        self._heap, self._used = self.local(ADDRESS), self.local(INT64, 0)
        self._steps = self.local(INT64, 0)

    def local(self, kind: Any, initial: int | None = None) -> Any:
        """Reserve room on the stack for a value, and set it to `initial`, if that is given."""
        on_entry = ir.IRBuilder(self.entry)
        cell = on_entry.alloca(kind)
        if initial is not None:
            on_entry.store(kind(initial), cell)
        return cell

    def require(self, condition: Any) -> None:
        """Go on if a condition holds during play, and otherwise leave the decision to Python."""
        sure = self.append_basic_block()
        # The weights tell LLVM that the check passes a million times for each time that it fails.
        self.cbranch(condition, sure, self.doubtful).set_weights([1 << 20, 1])
        self.position_at_end(sure)

    def doubt(self) -> NoReturn:
        """End this path by leaving the decision to Python."""
        self.branch(self.doubtful)
        raise Unreachable

    def count_step(self) -> None:
        """Count one step of a loop. Running out of `FUEL` is a doubt."""
        if self.counts_steps:
            self._spend(self._steps, INT64(1), FUEL)

    def external(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call a function of LLVM or of the C library, which returns the type `result`."""
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(result, [a.type for a in arguments]), name)
        return self.call(self.module.globals[name], arguments)

    def at(self, address: Any, offset: Any, kind: Any = None) -> Any:
        """Return the address that lies `offset` bytes further on, as a pointer to `kind`."""
        moved = self.gep(address, [INT64(offset) if isinstance(offset, int) else offset])
        return self.bitcast(moved, kind.as_pointer()) if kind else moved

    def constant(self, contents: Any) -> Any:
        """Store read-only data beside the function, and return its address."""
        stored = cgutils.global_constant(self, "table", contents, linkage="private")
        stored.align = 8
        return stored.bitcast(ADDRESS)

    def allocate(self, size: Any) -> Any:
        """Return the address of `size` bytes, which last until `release` or the function's end."""
        self.allocates = True
        return self.in_heap(self._spend(self._used, size, HEAP_BYTES))

    def filled(self, size: int, byte: int) -> Any:
        """Allocate `size` bytes that all have one value."""
        length = INT64(size)
        return self.external("memset", ADDRESS, self.allocate(length), INT32(byte), length)

    def in_heap(self, offset: Any) -> Any:
        """Return the address at some offset in the function's block of memory."""
        return self.at(self.load(self._heap), offset)

    def mark(self) -> Any:
        """Return how many bytes have been allocated so far."""
        return self.load(self._used)

    def release(self, mark: Any) -> None:
        """Free all that has been allocated since a `mark`."""
        self.store(mark, self._used)

    def exit_with(self, result: Any) -> None:
        """Return an integer from the LLVM function. All code that allocates must be written."""
        if self.allocates:
            self.external("free", ir.VoidType(), self.load(self._heap))
        self.ret(result)

    def finish(self) -> str:
        """Write the entry, now that it is known whether it needs memory. Return the text."""
        has_room = BIT(1)
        self.position_at_end(self.entry)
        if self.allocates:
            heap = self.external("malloc", ADDRESS, INT64(self.block_bytes))
            self.store(heap, self._heap)
            has_room = self.icmp_unsigned("!=", heap, ADDRESS(None))
        self.cbranch(has_room, self.first, self.doubtful)
        return str(self.module)

    def _spend(self, counter: Any, amount: Any, limit: int) -> Any:
        """Add to a counter, and return what it held before. Passing the limit is a doubt."""
        before = self.load(counter)
        self.store(after := self.add(before, amount), counter)
        self.require(self.icmp_unsigned("<=", after, INT64(limit)))
        return before
