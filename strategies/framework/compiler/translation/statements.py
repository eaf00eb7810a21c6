"""The statements that compile: a method for each, named after its class in `ast`."""

import ast
import contextlib
import sys
from functools import partial
from importlib import import_module
from typing import Any

from unolab.engine.drivers.deciders import Reads
from unolab.strategies.framework.compiler.codegen.flow import Action, Edge
from unolab.strategies.framework.compiler.codegen.values import (
    FALSE,
    NONE,
    TRUE,
    Known,
    Refusal,
    Value,
    as_tuple,
)
from unolab.strategies.framework.compiler.library import sequences
from unolab.strategies.framework.compiler.translation.expressions import Expressions


class Translator(Expressions):
    def execute(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.evaluate(statement)

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        value, consume = node.value, self.frame.consumer
        if isinstance(value, ast.Yield) and consume:
            consume(self.evaluate(value.value) if value.value else NONE)
        elif isinstance(value, ast.YieldFrom) and consume:
            self.iterate(self.evaluate(value.value), consume)
        else:
            self.evaluate(value)

    def _Assign(self, node: ast.Assign) -> None:
        match node:
            case ast.Assign(
                [ast.Tuple() as target], ast.Call(ast.Name("zip"), [ast.Starred(rows)], [])
            ) if self.load("zip") == Known(zip):
                self.assign(target, self.call(Known(sequences.columns), self.evaluate(rows)))
            case _:
                value = self.evaluate(node.value)
                for each in node.targets:
                    self.assign(each, value)

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise Refusal("`del` compiles only for an item")
            items, key = self.evaluate(target.value), self.evaluate(target.slice)
            self.split(
                lambda each, key: self.special(each, "__delitem__", "`del`", key), items, key
            )

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        target, change = node.target, partial(self.in_place, self.symbol(node.op))
        if not isinstance(target, ast.Subscript):
            self.assign(
                target, self.split(change, self.evaluate(target), self.evaluate(node.value))
            )
            return
        items, index = self.evaluate(target.value), self.evaluate(target.slice)
        before = self.split(self.item, items, index)
        self.set_item(items, index, self.split(change, before, self.evaluate(node.value)))

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise Refusal("a decorator within a function does not compile")
        self.store(node.name, self.closure(node))

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = _imported(alias.name)
            name = alias.asname or alias.name.partition(".")[0]
            self.store(name, module if alias.asname else _imported(name))

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        module = _imported("." * node.level + (node.module or ""))
        for alias in node.names:
            self.store(alias.asname or alias.name, self.attribute(module, alias.name))

    def _Try(self, node: ast.Try) -> None:
        """An exception is a doubt, so Python runs the handlers."""
        if node.finalbody:
            raise Refusal("`finally` does not compile")
        self.reads_history = max(self.reads_history, Reads.PERHAPS)
        self.execute(node.body + node.orelse)

    def _Return(self, node: ast.Return) -> None:
        self.leave(self.frame.returns, self.evaluate(node.value) if node.value else NONE)

    def _Raise(self, node: ast.Raise) -> None:
        self.doubt()

    def _Assert(self, node: ast.Assert) -> None:
        if __debug__:
            self.branch(self.condition(node.test), lambda: None, self.doubt)

    def _If(self, node: ast.If) -> None:
        yes, no = (partial(self.execute, arm) for arm in (node.body, node.orelse))
        self.branch(self.condition(node.test), yes, no)

    def _While(self, node: ast.While) -> None:
        ended: list[Edge] = []
        broken: list[Edge] = []

        def step() -> None:
            if self.counts_steps:
                self.burn_fuel()
            body = partial(self._loop_body, broken, partial(self.execute, node.body))
            self.branch(self.condition(node.test), body, partial(self.leave, ended))

        def otherwise() -> None:
            self.meet(ended)
            self.execute(node.orelse)

        self.repeat(self.place_of(node), step)
        self.follow(broken, otherwise)
        self.meet(broken)

    def _For(self, node: ast.For) -> None:
        broken: list[Edge] = []

        def step(item: Value) -> None:
            self.assign(node.target, item)
            self.execute(node.body)

        def whole() -> None:
            items = self.evaluate(node.iter)
            self.iterate(items, lambda item: self._loop_body(broken, partial(step, item)))
            self.execute(node.orelse)

        self.follow(broken, whole)
        self.meet(broken)

    def _Break(self, node: ast.Break) -> None:
        self.leave(self.frame.loops[-1][0])

    def _Continue(self, node: ast.Continue) -> None:
        self.leave(self.frame.loops[-1][1])

    def _Match(self, node: ast.Match) -> None:
        subject = self.evaluate(node.subject)
        matched: list[Edge] = []

        def take(case: ast.match_case) -> None:
            self.execute(case.body)
            self.leave(matched)

        def attempt(case: ast.match_case) -> Value:
            captured: dict[str, Value] = {}
            fits = self._fits(subject, case.pattern, captured)

            def guard() -> Value:
                for name, value in captured.items():
                    self.store(name, value)
                return self.condition(case.guard) if case.guard else TRUE

            return self.branch(fits, guard, lambda: FALSE)

        def cases() -> None:
            for case in node.cases:
                self.branch(attempt(case), partial(take, case), lambda: None)

        self.follow(matched, cases)
        self.meet(matched)

    def _loop_body(self, broken: list[Edge], body: Action) -> None:
        loops = self.frame.loops
        loops.append((broken, []))
        try:
            self.follow(loops[-1][1], body)
        finally:
            _, continued = loops.pop()
        self.meet(continued)

    def _fits(
        self, subject: Value, pattern: ast.pattern, captured: dict[str, Value] | None
    ) -> Value:
        """`captured` is None within an or-pattern."""
        if isinstance(pattern, ast.MatchValue):
            wanted = self.evaluate(pattern.value)
            return self.truth(self.split(partial(self.compare, "=="), subject, wanted))
        if isinstance(pattern, ast.MatchSingleton):
            return self.split(self.identical, subject, Known(pattern.value))
        if isinstance(pattern, ast.MatchOr):
            return self._until(TRUE, [(subject, each, None) for each in pattern.patterns])
        if isinstance(pattern, ast.MatchAs) and not (pattern.name and captured is None):
            if pattern.name and captured is not None:
                captured[pattern.name] = subject
            return self._fits(subject, pattern.pattern, captured) if pattern.pattern else TRUE
        if isinstance(pattern, ast.MatchSequence) and (items := as_tuple(subject)):
            patterns = pattern.patterns
            if len(patterns) == len(items.items) and ast.MatchStar not in map(type, patterns):
                pairs = zip(items.items, patterns, strict=True)
                return self._until(FALSE, [(*pair, captured) for pair in pairs])
        raise Refusal("this kind of pattern does not compile: write `if`")

    def _until(self, answer: Known, attempts: list[Any]) -> Value:
        """Try patterns in turn, until one gives this answer."""
        if not attempts:
            return Known(not answer.value)
        arms = (lambda: answer, partial(self._until, answer, attempts[1:]))
        return self.branch(self._fits(*attempts[0]), *(arms if answer.value else arms[::-1]))


def _imported(name: str) -> Value:
    if name.partition(".")[0] in (*sys.stdlib_module_names, "numpy", "unolab"):
        with contextlib.suppress(ImportError):
            return Known(import_module(name))
    raise Refusal(f"import {name} at the top of the file")
