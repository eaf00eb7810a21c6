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
from typing import Any, NamedTuple, NoReturn

from unolab.strategies.framework.compiler.shapes import (
    Shapes,
    bounded,
    from_parts,
    part_types,
    to_parts,
)
from unolab.strategies.framework.compiler.values import INT64, NONE, Either, Known, Refusal, Value
from unolab.strategies.framework.compiler.writer import Unreachable, Writer

Variable = tuple[int, str]  # This is the place of a call, and the name of one of its variables.
Action = Callable[[], Value | None]

MAX_BLOCKS = 30_000  # A function with more LLVM blocks is refused as too large.
MAX_ATTEMPTS = 30  # The shapes of a loop's variables must settle within this many translations.


class Edge(NamedTuple):
    """A path that has been put aside: where it ended, its variables, and the value that it gave."""

    block: Any
    variables: dict[Variable, Value]
    value: Value


class Flow(Writer):
    """Adds variables, branches and loops to the writer."""

    place = -1  # This is the place of the call that is being translated. `Shapes` explains places.
    innermost_loop: object = None

    def __init__(self, arguments: Sequence[Any], shapes: Shapes) -> None:
        super().__init__(arguments)
        self.shapes = shapes
        self.variables: dict[Variable, Value] = {}
        self.running: set[int] = set()  # These are the places of the calls that have not returned.
        self._dropped: set[Any] = set()  # These are the blocks of abandoned attempts at loops.

    def place_of(self, *within: object) -> int:
        """Return the place of something within the current call, such as a node of its source."""
        places = self.shapes.places
        return places.setdefault((self.place, *within), len(places))

    def jump(self, edges: list[Edge], value: Value = NONE) -> NoReturn:
        """End this path, and add it to some edges that will be merged later."""
        edges.append(Edge(self.builder.block, self.variables, value))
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
        block, first, value = edges[0]
        self.variables = dict(first)
        if len(edges) == 1:
            self.builder.position_at_end(block)
            return value
        names = [
            name
            for name, held in first.items()
            if name[0] in self.running and any(edge.variables[name] is not held for edge in edges)
        ]
        # Each edge has a row: the variables that differ, and then its value, if that differs too.
        rows = [[edge.variables[name] for name in names] for edge in edges]
        if values_differ := any(edge.value is not value for edge in edges):
            rows = [[*row, edge.value] for row, edge in zip(rows, edges, strict=True)]
        shapes = [reduce(self.shapes.join, column) for column in zip(*rows, strict=True)]
        target, merged, enter = self._open(shapes)
        for edge, row in zip(edges, rows, strict=True):
            enter(edge.block, row)
        self.builder.position_at_end(target)
        self.variables.update(zip(names, merged, strict=False))
        return merged[-1] if values_differ else value

    def branch(self, condition: Any, yes: Action, no: Action = lambda: None) -> Value:
        """Translate an `if` on a bool. If that is known, the other arm is not even looked at."""
        if isinstance(condition, Known):
            return (yes if condition.value else no)() or NONE
        blocks = self.block(), self.block()
        self.builder.cbranch(condition.code, *blocks)
        return self._arms(blocks, (yes, no))

    def switch(self, code: Any, cases: dict[int, Any]) -> Value:
        """Translate an action for each value of an integer. Any other value is a doubt."""
        blocks = [self.block() for _ in cases]
        jump = self.builder.switch(code, self.doubtful)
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
                return self.switch(value.code, dict(enumerate(arms)))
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
        self.builder.branch(start := self.block())
        blocks = len(self.function.blocks)
        for _ in range(MAX_ATTEMPTS):
            names = [name for name in carried if name in before]
            carried |= {name: self.shapes.join(carried[name], before[name]) for name in names}
            top, values, enter = self._open([carried[name] for name in names])
            enter(start, [before[name] for name in names])
            self.builder.position_at_end(top)
            at_top = before | dict(zip(names, values, strict=True))
            self.variables, self.innermost_loop = dict(at_top), top
            again: list[Edge] = []
            self.follow(again, step)
            self.innermost_loop = outer
            if not again:
                return
            block, after, _ = again[0]
            wider = {
                name: bounded(self.shapes.join(carried.get(name, held), after[name]))
                for name, held in at_top.items()
                if name[0] in self.running and after[name] is not held
            }
            if all(shape == carried.get(name) for name, shape in wider.items()):
                enter(block, [after[name] for name in names])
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
            self.builder.position_at_end(block)
            self.variables = dict(before)
            self.follow(edges, action)
        return self.merge(edges)

    def _open(self, shapes: list[Value]) -> tuple[Any, list[Value], Callable[..., None]]:
        """Add a block that receives values of these shapes.

        Return the block, the values as they are within it, and a function that jumps to it.
        """
        self.builder.position_at_end(block := self.block())
        phis = [self.builder.phi(kind) for shape in shapes for kind in part_types(shape)]

        def enter(source: Any, values: list[Value]) -> None:
            self.builder.position_at_end(source)
            pairs = zip(values, shapes, strict=True)
            parts = [part for pair in pairs for part in to_parts(self, *pair)]
            for phi, part in zip(phis, parts, strict=True):
                phi.add_incoming(part, self.builder.block)
            self.builder.branch(block)

        unused = iter(phis)
        return block, [from_parts(shape, unused) for shape in shapes], enter
