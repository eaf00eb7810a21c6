"""The LLVM function that is being written: its blocks, its memory, and its way out in doubt."""

from collections.abc import Sequence
from typing import Any, NoReturn

from llvmlite import ir

from unolab.engine.drivers.deciders import Reads
from unolab.strategies.framework.compiler.codegen.values import ADDRESS, BIT, INT64

ENTRY = "unolab_entry"
HEAP_BYTES = 500_000  # for the lists of one call
FUEL = 2**28  # steps of loops in one call. Python takes over then, and can be interrupted.
INT32 = ir.IntType(32)


class Unreachable(Exception):
    """The path that is being translated has ended."""


class Machine:
    def __init__(self, arguments: Sequence[Any]) -> None:
        self.module = ir.Module()
        self.function = ir.Function(self.module, ir.FunctionType(INT64, arguments), ENTRY)
        self.entry, self.doubtful, self.first = self.block(), self.block(), self.block()
        self.builder = ir.IRBuilder(self.first)
        self.kernels: list[Any] = []  # of numba, that it calls
        self.allocations = 0
        self.counts_steps = False
        self.reads_history = Reads.NEVER
        self._heap, self._used = self.local(ADDRESS), self.local(INT64, 0)
        self._fuel = self.local(INT64, FUEL)
        self._likely = self.module.add_metadata(["branch_weights", INT32(1 << 20), INT32(1)])
        self._exits: list[tuple[Any, Any]] = []

    @property
    def may_overflow(self) -> bool:
        """Of the code at hand. The view's arithmetic stays within the engine's limits."""
        raise NotImplementedError

    def block(self) -> Any:
        return self.function.append_basic_block()

    def local(self, kind: Any, first: int | None = None, count: int | None = None) -> Any:
        """Room on the stack."""
        builder = ir.IRBuilder(self.entry)
        cell = builder.alloca(kind, count)
        if first is not None:
            builder.store(kind(first), cell)
        return cell

    def require(self, condition: Any) -> None:
        """Go on if this holds, and else leave the whole call to Python."""
        sure = self.block()
        self.builder.cbranch(condition, sure, self.doubtful).set_metadata("prof", self._likely)
        self.builder.position_at_end(sure)

    def doubt(self) -> NoReturn:
        self.builder.branch(self.doubtful)
        raise Unreachable

    def leave_to_python(self) -> NoReturn:
        """A doubt, in place of code that has not been looked at."""
        self.reads_history = max(self.reads_history, Reads.PERHAPS)
        self.doubt()

    def burn_fuel(self) -> None:
        left = self.builder.sub(self.builder.load(self._fuel), INT64(1))
        self.builder.store(left, self._fuel)
        self.require(self.builder.icmp_signed("!=", left, INT64(0)))

    def external(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call a function of LLVM or of the C library."""
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(result, [a.type for a in arguments]), name)
        return self.builder.call(self.module.globals[name], arguments)

    def at(self, address: Any, offset: Any, kind: Any = None) -> Any:
        """The address that lies some bytes further on; with `kind`, as a pointer to that."""
        moved = self.builder.gep(address, [INT64(offset) if isinstance(offset, int) else offset])
        return self.builder.bitcast(moved, kind.as_pointer()) if kind else moved

    def fetch(self, pointer: Any, bounds: tuple[int, int] | None = None) -> Any:
        loaded = self.builder.load(pointer)
        if bounds and loaded.type == INT64 and max(map(abs, bounds)) < 2**62:
            limits = [INT64(bounds[0]), INT64(bounds[1] + 1)]
            loaded.set_metadata("range", self.module.add_metadata(limits))
        return loaded

    def constant(self, contents: Any) -> Any:
        stored = ir.GlobalVariable(self.module, contents.type, self.module.get_unique_name("table"))
        stored.linkage, stored.global_constant = "private", True
        stored.initializer, stored.align = contents, 8
        return stored.bitcast(ADDRESS)

    def allocate(self, size: Any) -> Any:
        """Memory that lasts until `release`, or else until the function returns."""
        self.allocations += 1
        used = self.mark()
        self.builder.store(after := self.builder.add(used, size), self._used)
        self.require(self.builder.icmp_unsigned("<=", after, INT64(HEAP_BYTES)))
        return self.at(self.builder.load(self._heap), used)

    def mark(self) -> Any:
        return self.builder.load(self._used)

    def release(self, mark: Any) -> None:
        self.builder.store(mark, self._used)

    def give_back(self, result: Any) -> None:
        self._exits.append((self.builder.block, result))

    def finish(self) -> str:
        """Returns the module's text."""
        builder = self.builder
        builder.position_at_end(self.entry)
        if self.allocations:
            builder.store(heap := self.external("malloc", ADDRESS, INT64(HEAP_BYTES)), self._heap)
        has_room = builder.icmp_unsigned("!=", heap, ADDRESS(None)) if self.allocations else BIT(1)
        builder.cbranch(has_room, self.first, self.doubtful)
        for block, result in self._exits:
            builder.position_at_end(block)
            if self.allocations:
                self.external("free", ir.VoidType(), heap)
            builder.ret(result)
        return str(self.module)
