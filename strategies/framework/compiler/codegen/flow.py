"""Branches and loops, and what becomes of the variables where paths meet."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any, NamedTuple, NoReturn

from unolab.strategies.framework.compiler.codegen.machine import Machine, Unreachable
from unolab.strategies.framework.compiler.codegen.shapes import (
    Shapes,
    bounded,
    from_parts,
    part_types,
    to_parts,
)
from unolab.strategies.framework.compiler.codegen.values import (
    INT64,
    NONE,
    Either,
    Known,
    Number,
    Refusal,
    Value,
)

Variable = tuple[int, str]  # the place of its function's call, and its name
Action = Callable[[], Value | None]

MAX_BLOCKS = 30_000
MAX_ATTEMPTS = 30


class Edge(NamedTuple):
    """A path that waits to meet others."""

    block: Any
    variables: dict[Variable, Value]
    value: Value


class Flow(Machine):
    def __init__(self, arguments: Sequence[Any], shapes: Shapes) -> None:
        super().__init__(arguments)
        self.shapes = shapes
        self.variables: dict[Variable, Value] = {}
        self.running: set[int] = set()  # the calls whose variables exist
        self.place = -1
        self.innermost_loop: object = None
        self._dropped: set[Any] = set()

    def place_of(self, *within: object) -> int:
        places = self.shapes.places
        return places.setdefault((self.place, *within), len(places))

    def leave(self, edges: list[Edge], value: Value = NONE) -> NoReturn:
        edges.append(Edge(self.builder.block, self.variables, value))
        raise Unreachable

    def follow(self, edges: list[Edge], action: Action) -> None:
        """If the path comes out at the action's end, it joins `edges`."""
        with suppress(Unreachable):
            self.leave(edges, action() or NONE)

    def meet(self, edges: list[Edge]) -> Value:
        """Go on from where these paths end."""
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
        rows = [[*(edge.variables[name] for name in names), edge.value] for edge in edges]
        if is_fixed := all(edge.value is value for edge in edges):
            rows = [row[:-1] for row in rows]
        shapes = [reduce(self.shapes.join, column) for column in zip(*rows, strict=True)]
        target, phis, merged = self._open(shapes)
        for edge, row in zip(edges, rows, strict=True):
            self._enter(edge.block, row, shapes, target, phis)
        self.builder.position_at_end(target)
        self.variables.update(zip(names, merged, strict=False))
        return value if is_fixed else merged[-1]

    def branch(self, condition: Value, yes: Action, no: Action) -> Value:
        """`condition` is a bool."""
        if isinstance(condition, Known):
            return (yes if condition.value else no)() or NONE
        assert isinstance(condition, Number)
        blocks = self.block(), self.block()
        self.builder.cbranch(condition.code, *blocks)
        return self._arms(blocks, (yes, no))

    def switch(self, code: Any, cases: dict[int, Action]) -> Value:
        """Any other number is a doubt."""
        blocks = [self.block() for _ in cases]
        jump = self.builder.switch(code, self.doubtful)
        for number, block in zip(cases, blocks, strict=True):
            jump.add_case(INT64(number), block)
        return self._arms(blocks, list(cases.values()))

    def split(self, action: Callable[..., Value | None], *values: Value) -> Value:
        """Do something for each shape that the values can have."""
        for index, value in enumerate(values):
            if isinstance(value, Either):
                before, after = values[:index], values[index + 1 :]
                arms = (partial(self.split, action, *before, v, *after) for v in value.variants)
                return self.switch(value.code, dict(enumerate(arms)))
        return action(*values) or NONE

    def repeat(self, place: int, step: Action) -> None:
        """A loop, which only `leave` ends. It is written again until its variables' shapes hold."""
        carried = self.shapes.carried.setdefault(place, {})
        before, outer = self.variables, self.innermost_loop
        self.builder.branch(start := self.block())
        blocks = len(self.function.blocks)
        for _ in range(MAX_ATTEMPTS):
            names = [name for name in carried if name in before]
            carried |= {name: self.shapes.join(carried[name], before[name]) for name in names}
            shapes = [carried[name] for name in names]
            header, phis, values = self._open(shapes)
            self._enter(start, [before[name] for name in names], shapes, header, phis)
            self.builder.position_at_end(header)
            at_header = before | dict(zip(names, values, strict=True))
            self.variables, self.innermost_loop = dict(at_header), header
            again: list[Edge] = []
            self.follow(again, step)
            self.innermost_loop = outer
            if not again:
                return
            block, after, _ = again[0]
            wider = {
                name: bounded(self.shapes.join(carried.get(name, held), after[name]))
                for name, held in at_header.items()
                if name[0] in self.running and after[name] is not held
            }
            if all(shape == carried.get(name) for name, shape in wider.items()):
                self._enter(block, [after[name] for name in names], shapes, header, phis)
                return
            carried |= wider
            self._dropped.update(self.function.blocks[blocks:])
            del self.function.blocks[blocks:], start.instructions[:]
            start.terminator = None
        raise Refusal("a value changes its shape with every step of a loop: use a list")

    def _arms(self, blocks: Sequence[Any], actions: Sequence[Action]) -> Value:
        before = self.variables
        edges: list[Edge] = []
        for block, action in zip(blocks, actions, strict=True):
            self.builder.position_at_end(block)
            self.variables = dict(before)
            self.follow(edges, action)
        return self.meet(edges)

    def _open(self, shapes: list[Value]) -> tuple[Any, list[Any], list[Value]]:
        """A block that receives values of these shapes, its phi nodes, and those values."""
        self.builder.position_at_end(block := self.block())
        phis = [self.builder.phi(kind) for shape in shapes for kind in part_types(shape)]
        parts = iter(phis)
        return block, phis, [from_parts(shape, parts) for shape in shapes]

    def _enter(
        self, source: Any, values: list[Value], shapes: list[Value], target: Any, phis: list[Any]
    ) -> None:
        self.builder.position_at_end(source)
        pairs = zip(values, shapes, strict=True)
        parts = [part for value, shape in pairs for part in to_parts(self, value, shape)]
        for phi, part in zip(phis, parts, strict=True):
            phi.add_incoming(part, self.builder.block)
        self.builder.branch(target)
