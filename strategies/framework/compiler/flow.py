"""The layer of the translator that writes branches and loops, and keeps track of the variables.

The translator follows one path at a time, and `variables` says what each name holds on that path.
A path that reaches the end of an `if` arm, a `break` or a `return` is put aside as an `Edge`. Later
`merge` brings such edges together in a new block. For each variable on which they differ, it joins
the shapes and writes LLVM's phi nodes, which pick a value according to the edge that was taken.

The code within a branch or a loop is given as an *action*: a function that translates it.

A *shape* is a value's type as far as it is known before play, and to *join* two is to find one that
covers both (see `shapes.py`).
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import chain
from typing import Any, NamedTuple, NoReturn

from unolab.strategies.framework.compiler.arithmetic import Arithmetic
from unolab.strategies.framework.compiler.shapes import (
    Shapes,
    bounded,
    from_parts,
    part_types,
    to_parts,
)
from unolab.strategies.framework.compiler.values import INT64, NONE, Either, Known, Refusal, Value
from unolab.strategies.framework.compiler.writer import Unreachable

Variable = tuple[int, str]  # This is the place of a call, and the name of one of its variables.
RESULT = -1, ""  # In an edge, this variable holds the value that the path gives.
Action = Callable[[], Value | None]

MAX_BLOCKS = 30_000  # A function with more LLVM blocks is refused as too large.
MAX_ATTEMPTS = 30  # The shapes of a loop's variables must settle within this many translations.


class Edge(NamedTuple):
    """A path that has been put aside: where it ended, and its variables there."""

    block: Any
    variables: dict[Variable, Value]


class Flow(Arithmetic):
    """Adds variables, branches and loops to the translator."""

    place = -1  # This is the place of the call that is being translated. `Shapes` explains places.
    innermost_loop: object = None
    loops_written = 0

    def __init__(self, arguments: Sequence[Any], shapes: Shapes) -> None:
        super().__init__(arguments)
        self.shapes = shapes
        self.variables: dict[Variable, Value] = {}
        # For the place of each call that has not returned, this has the callee's source.
        self.running: dict[int, object] = {self.place: None}
        self._dropped: set[Any] = set()  # These are the blocks of abandoned attempts at loops.

    def place_of(self, *within: object) -> int:
        """Return the place of something within the current call, such as a node of its source."""
        places = self.shapes.places
        return places.setdefault((self.place, *within), len(places))

    def jump(self, edges: list[Edge], value: Value = NONE) -> NoReturn:
        """End this path, and add it to some edges that will be merged later."""
        edges.append(Edge(self.block, self.variables | {RESULT: value}))
        raise Unreachable

    def follow(self, edges: list[Edge], action: Action) -> None:
        """Translate an action. If its path comes out at the end, add that path to `edges`."""
        with suppress(Unreachable):
            self.jump(edges, action() or NONE)

    def merge(self, edges: list[Edge]) -> Value:
        """Go on from where these paths end, and return the value that they give."""
        edges = [edge for edge in edges if edge.block not in self._dropped]
        if not edges:
            raise Unreachable
        if len(self.function.blocks) > MAX_BLOCKS:
            raise Refusal("it is too large")
        block, first = edges[0]
        self.variables = dict(first)
        if len(edges) > 1:
            shapes = {
                name: reduce(self.shapes.join, [edge.variables[name] for edge in edges])
                for name, held in first.items()
                if name[0] in self.running and any(e.variables[name] is not held for e in edges)
            }
            block, enter = self._open(shapes)
            for edge in edges:
                enter(edge)
        self.position_at_end(block)
        return self.variables.pop(RESULT)

    def branch_on(self, condition: Any, yes: Action, no: Action = lambda: None) -> Value:
        """Translate an `if` on a bool. If that is known, the other arm is not even looked at."""
        if isinstance(condition, Known):
            return (yes if condition.value else no)() or NONE
        blocks = self.append_basic_block(), self.append_basic_block()
        self.cbranch(condition.code, *blocks)
        return self._arms(blocks, (yes, no))

    def switch_on(self, code: Any, cases: dict[int, Any]) -> Value:
        """Translate an action for each value of an integer. Any other value is a doubt."""
        blocks = [self.append_basic_block() for _ in cases]
        jump = self.switch(code, self.doubtful)
        for number, block in zip(cases, blocks, strict=True):
            jump.add_case(INT64(number), block)
        return self._arms(blocks, cases.values())

    def split(self, operation: Callable[..., Value | None], *values: Value) -> Value:
        """Translate an operation once for each variant of those values that are an `Either`.

        So the operation itself never meets an `Either`.
        """
        for index, value in enumerate(values):
            if isinstance(value, Either):
                before, after = values[:index], values[index + 1 :]
                arms = (partial(self.split, operation, *before, v, *after) for v in value.variants)
                return self.switch_on(value.code, dict(enumerate(arms)))
        return operation(*values) or NONE

    def repeat(self, place: int, step: Action) -> None:
        """Translate a loop that only a `jump` ends.

        The top of the loop needs the shapes that the variables have after a step, and those are
        known only once the step is translated. So it is translated with a guess. If a variable then
        turns out wider, as after `total = 0` and `total += 0.5`, the attempt is deleted and another
        is made with the wider shapes.
        """
        carried = self.shapes.carried.setdefault(place, {})
        before, outer = self.variables, self.innermost_loop
        self.branch(start := self.append_basic_block())
        blocks = len(self.function.blocks)
        self.loops_written += 1
        for _ in range(MAX_ATTEMPTS):
            shapes = {n: self.shapes.join(carried[n], before[n]) for n in carried if n in before}
            carried |= shapes
            self.variables = dict(before)
            top, enter = self._open(shapes)
            enter(Edge(start, before))
            self.position_at_end(top)
            at_top, self.innermost_loop = dict(self.variables), top
            again: list[Edge] = []
            self.follow(again, step)
            self.innermost_loop = outer
            if not again:
                return
            wider = {
                name: bounded(self.shapes.join(carried.get(name, held), after))
                for name, held in at_top.items()
                if name[0] in self.running and (after := again[0].variables[name]) is not held
            }
            if wider.items() <= carried.items():
                enter(again[0])
                return
            carried |= wider
            self._dropped.update(self.function.blocks[blocks:])
            del self.function.blocks[blocks:], start.instructions[:]
            start.terminator = None
        raise Refusal("a value changes its shape with every step of a loop: use a list")

    def _arms(self, blocks: Sequence[Any], actions: Any) -> Value:
        """Translate each action in its block, from the same variables, and merge the paths."""
        before = self.variables
        edges: list[Edge] = []
        for block, action in zip(blocks, actions, strict=True):
            self.position_at_end(block)
            self.variables = dict(before)
            self.follow(edges, action)
        return self.merge(edges)

    def _open(self, shapes: dict[Variable, Value]) -> tuple[Any, Callable[[Edge], None]]:
        """Add a block that receives some variables in these shapes, and set them as it has them.

        Return the block, and a function that leads an edge into it.
        """
        self.position_at_end(block := self.append_basic_block())
        phis = [self.phi(kind) for shape in shapes.values() for kind in part_types(shape)]
        unused = iter(phis)
        self.variables |= {name: from_parts(shape, unused) for name, shape in shapes.items()}

        def enter(edge: Edge) -> None:
            self.position_at_end(edge.block)
            parts = [to_parts(self, edge.variables[name], shapes[name]) for name in shapes]
            for phi, part in zip(phis, chain(*parts), strict=True):
                phi.add_incoming(part, self.block)
            self.branch(block)

        return block, enter
