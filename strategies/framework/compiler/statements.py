"""The top layer of the translator, which handles statements.

As in `expressions.py`, each method is named after a class of `ast`, and a statement with no method
is refused. A `return`, `break` or `continue` puts its path aside in a list of edges, and whatever
owns that list merges them afterwards (see `flow.py`).

A *path* is one way through the branches so far, and an *edge* is the end of a path. A *doubt*
leaves one decision to the interpreter, and a *refusal* gives up compiling the class.
"""

import ast
from functools import partial
from itertools import takewhile

from unolab.engine.drivers.deciders import Reads
from unolab.strategies.framework.compiler.expressions import Expressions
from unolab.strategies.framework.compiler.flow import Action, Edge
from unolab.strategies.framework.compiler.values import FALSE, NONE, TRUE, Refusal, Value


class Translator(Expressions):
    """Translates Python functions into one LLVM function. Start it with `inline`."""

    def execute(self, statements: list[ast.stmt]) -> None:
        """Translate some statements in order. Steady ones that follow each other run only once."""
        while statements:
            # Within a loop, a statement could leave by `break` or `continue`.
            steady = [] if self.frame.loops else list(takewhile(self.is_steady, statements))
            if steady:
                self.once(partial(self._in_turn, steady))
            else:
                self.evaluate(statements[0])
            statements = statements[len(steady) or 1 :]

    def _in_turn(self, statements: list[ast.stmt]) -> Value:
        for statement in statements:
            self.evaluate(statement)
        return NONE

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
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        def changed(before: Value) -> Value:
            change = partial(self.in_place, self.symbol(node.op))
            return self.split(change, before, self.evaluate(node.value))

        if isinstance(target := node.target, ast.Subscript):
            items, index = self.evaluate(target.value), self.evaluate(target.slice)
            self.set_item(items, index, changed(self.split(self.item, items, index)))
        else:
            self.assign(target, changed(self.evaluate(target)))

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise Refusal("a decorator within a function does not compile")
        self.store_name(node.name, self._Lambda(node))

    def _Try(self, node: ast.Try) -> None:
        """Translate only the body. An exception is a doubt, so Python runs the handlers."""
        if node.finalbody:
            raise Refusal("`finally` does not compile")
        self.reads |= Reads.PERHAPS  # A handler could read the history.
        self.execute(node.body + node.orelse)

    def _Return(self, node: ast.Return) -> None:
        self.jump(self.frame.returns, self.evaluate(node.value) if node.value else NONE)

    def _Raise(self, node: ast.Raise) -> None:
        self.doubt()

    def _Assert(self, node: ast.Assert) -> None:
        if __debug__:
            self.branch_on(self.negated(self.condition(node.test)), self.doubt)

    def _If(self, node: ast.If) -> None:
        yes, no = (partial(self.execute, arm) for arm in (node.body, node.orelse))
        self.branch_on(self.condition(node.test), yes, no)

    def _While(self, node: ast.While) -> None:
        """Translate the only real loop. A `for` unrolls a tuple, or inlines a generator's loop."""
        ended: list[Edge] = []
        broken: list[Edge] = []

        def step() -> None:
            self.count_step()
            body = partial(self._loop_body, node, broken)
            self.branch_on(self.condition(node.test), body, partial(self.jump, ended))

        self.repeat(self.place_of(node), step)
        self._end_loop(node, broken, partial(self.merge, ended))

    def _For(self, node: ast.For) -> None:
        broken: list[Edge] = []

        def step(item: Value) -> None:
            self.assign(node.target, item)
            self._loop_body(node, broken)

        self._end_loop(node, broken, partial(self.iterate, self.evaluate(node.iter), step))

    def _Break(self, node: ast.Break) -> None:
        self.jump(self.frame.loops[-1][0])

    def _Continue(self, node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1][1])

    def _Match(self, node: ast.Match) -> None:
        self._cases(self.evaluate(node.subject), node.cases)

    def _loop_body(self, loop: ast.For | ast.While, broken: list[Edge]) -> None:
        """Translate one step of a loop, and go on from its end and from each `continue`."""
        continued: list[Edge] = []
        self.frame.loops.append((broken, continued))
        self.follow(continued, partial(self.execute, loop.body))
        self.frame.loops.pop()
        self.merge(continued)

    def _end_loop(self, loop: ast.For | ast.While, broken: list[Edge], run_out: Action) -> None:
        """Follow a loop that runs out into its `else`, and merge it with the breaks."""

        def to_the_end() -> None:
            run_out()
            self.execute(loop.orelse)

        self.follow(broken, to_the_end)
        self.merge(broken)

    def _cases(self, subject: Value, cases: list[ast.match_case]) -> None:
        """Translate the cases of a `match` as a chain of `if` and `else`."""
        if cases:
            case, *later = cases
            guard = partial(self.condition, case.guard or ast.Constant(True))
            fits = self.branch_on(self._fits(subject, case.pattern), guard, lambda: FALSE)
            others = partial(self._cases, subject, later)
            self.branch_on(fits, partial(self.execute, case.body), others)

    def _fits(self, subject: Value, pattern: ast.pattern) -> Value:
        """Return whether a value fits a pattern, which is a value, `_`, or several with `|`."""
        match pattern:
            case ast.MatchValue(value):
                return self.truth(self._test(ast.Eq(), subject, self.evaluate(value)))
            case ast.MatchAs(None, None):
                return TRUE
            case ast.MatchOr(options):
                tests = [partial(self._fits, subject, each) for each in options]
                return self.short_circuit(True, tests)  # True joins the tests with `or`.
        raise Refusal("this kind of pattern does not compile: write `if`")
