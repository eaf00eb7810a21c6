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

from unolab.engine.drivers.deciders import Reads
from unolab.strategies.framework.compiler.values import ADDRESS, BIT, INT64

ENTRY = "unolab_entry"  # The function has this name until a hash of its text is known.
HEAP_BYTES = 2_000_000  # A decision whose lists need more is a doubt.
FUEL = 2**28  # After this many steps of loops Python takes over, since it can be interrupted.
INT32 = ir.IntType(32)


class Unreachable(Exception):
    """The path that is being translated has ended, in a `return`, a `break` or a doubt."""


class Writer:
    """Writes an LLVM function that takes arguments of these types and returns a 64-bit integer."""

    # `decider.py` sets this for a user's class, whose loops may be endless.
    counts_steps = False
    # This collects the fields of the past that translated code reads, and gets PERHAPS if some code
    # is left to Python. A table keeps the past in both cases.
    reads = Reads.NEITHER
    allocates = False
    block_bytes = HEAP_BYTES  # `hoisting.py` adds room for its copies, after that for lists.

    def __init__(self, arguments: Sequence[Any]) -> None:
        self.module = ir.Module()
        self.function = ir.Function(self.module, ir.FunctionType(INT64, arguments), ENTRY)
        self.entry, self.doubtful, self.first = self.block(), self.block(), self.block()
        self.builder = ir.IRBuilder(self.first)
        # `intrinsics.py` lists here the numba kernels that the function calls, and `decider.py`
        # links them in.
        self.kernels: list[Any] = []
        self._heap, self._used = self.local(ADDRESS), self.local(INT64, 0)
        self._fuel = self.local(INT64, FUEL)
        # This hint tells LLVM that a check passes about a million times for each time that it
        # fails.
        self._likely = self.module.add_metadata(["branch_weights", INT32(1 << 20), INT32(1)])
        self._exits: list[tuple[Any, Any]] = []

    def block(self) -> Any:
        """Add an empty block to the function."""
        return self.function.append_basic_block()

    def local(self, kind: Any, initial: int | None = None, count: int | None = None) -> Any:
        """Reserve room on the stack for one or `count` values, and set the first to `initial`."""
        builder = ir.IRBuilder(self.entry)
        cell = builder.alloca(kind, count)
        if initial is not None:
            builder.store(kind(initial), cell)
        return cell

    def require(self, condition: Any) -> None:
        """Go on if a condition holds during play, and otherwise leave the decision to Python."""
        sure = self.block()
        self.builder.cbranch(condition, sure, self.doubtful).set_metadata("prof", self._likely)
        self.builder.position_at_end(sure)

    def doubt(self) -> NoReturn:
        """End this path by leaving the decision to Python."""
        self.builder.branch(self.doubtful)
        raise Unreachable

    def count_step(self) -> None:
        """Count one step of a loop. Running out of `FUEL` is a doubt."""
        if self.counts_steps:
            left = self.builder.sub(self.builder.load(self._fuel), INT64(1))
            self.builder.store(left, self._fuel)
            self.require(self.builder.icmp_signed("!=", left, INT64(0)))

    def external(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call a function of LLVM or of the C library, which returns the type `result`."""
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(result, [a.type for a in arguments]), name)
        return self.builder.call(self.module.globals[name], arguments)

    def at(self, address: Any, offset: Any, kind: Any = None) -> Any:
        """Return the address that lies `offset` bytes further on, as a pointer to `kind`."""
        moved = self.builder.gep(address, [INT64(offset) if isinstance(offset, int) else offset])
        return self.builder.bitcast(moved, kind.as_pointer()) if kind else moved

    def constant(self, contents: Any) -> Any:
        """Store read-only data beside the function, and return its address."""
        stored = ir.GlobalVariable(self.module, contents.type, self.module.get_unique_name("table"))
        stored.linkage, stored.global_constant = "private", True
        stored.initializer, stored.align = contents, 8
        return stored.bitcast(ADDRESS)

    def allocate(self, size: Any) -> Any:
        """Return the address of `size` bytes, which last until `release` or the function's end."""
        self.allocates = True
        used = self.mark()
        self.builder.store(after := self.builder.add(used, size), self._used)
        self.require(self.builder.icmp_unsigned("<=", after, INT64(HEAP_BYTES)))
        return self.in_heap(used)

    def filled(self, size: int, byte: int) -> Any:
        """Allocate `size` bytes that all have one value."""
        return self.external(
            "memset", ADDRESS, self.allocate(INT64(size)), INT32(byte), INT64(size)
        )

    def in_heap(self, offset: Any) -> Any:
        """Return the address at some offset in the function's block of memory."""
        return self.at(self.builder.load(self._heap), offset)

    def mark(self) -> Any:
        """Return how many bytes have been allocated so far."""
        return self.builder.load(self._used)

    def release(self, mark: Any) -> None:
        """Free all that has been allocated since a `mark`."""
        self.builder.store(mark, self._used)

    def exit_with(self, result: Any) -> None:
        """End this path by returning an integer from the LLVM function."""
        self._exits.append((self.builder.block, result))

    def finish(self) -> str:
        """Write the entry and the exits, now that it is known what they need. Return the text."""
        builder, has_room = self.builder, BIT(1)
        builder.position_at_end(self.entry)
        if self.allocates:
            heap = self.external("malloc", ADDRESS, INT64(self.block_bytes))
            builder.store(heap, self._heap)
            has_room = builder.icmp_unsigned("!=", heap, ADDRESS(None))
        builder.cbranch(has_room, self.first, self.doubtful)
        for block, result in self._exits:
            builder.position_at_end(block)
            if self.allocates:
                self.external("free", ir.VoidType(), heap)
            builder.ret(result)
        return str(self.module)
