"""The expressions that compile: a method for each, named after its class in `ast`."""

import ast
from functools import partial
from typing import Any

from unolab.strategies.framework.compiler.codegen import storage
from unolab.strategies.framework.compiler.codegen.values import (
    FALSE,
    NONE,
    TRUE,
    Either,
    Known,
    Memory,
    Record,
    Refusal,
    Value,
    as_tuple,
    tuple_of,
)
from unolab.strategies.framework.compiler.library import sequences
from unolab.strategies.framework.compiler.translation.calls import Calls, Closure, Frame
from unolab.strategies.framework.compiler.translation.definitions import (
    Comprehension,
    define,
    targets_of,
)
from unolab.strategies.framework.compiler.translation.objects import Instance, Super

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"},
    **{ast.Mod: "%", ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
THRESHOLDS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
CALLED = {"JoinedStr": "an f-string", "Yield": "the value of `yield`", "MatMult": "`@`"}
CALLED |= {"ClassDef": "a class within a function", "TryStar": "`except*`"}


class Expressions(Calls):
    def evaluate(self, node: ast.AST) -> Any:
        """Of a statement too."""
        frame, outer = self.frame, self.frame.node
        frame.node = node
        value = getattr(self, f"_{type(node).__name__}", _unlisted)(node)
        frame.node = outer
        return value

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.store(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List) and ast.Starred in map(type, target.elts):
            self._assign_starred(target.elts, self.call(Known(list), value))
        elif isinstance(target, ast.Tuple | ast.List):
            items = self.split(partial(self._unpacked, len(target.elts)), value)
            for place, each in enumerate(target.elts):
                self.assign(each, self.item(items, Known(place)))
        elif isinstance(target, ast.Subscript):
            self.set_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        else:
            raise Refusal(f"assigning to `{ast.unparse(target)}` does not compile")

    def set_item(self, items: Value, index: Value, value: Value) -> None:
        if isinstance(items, Memory):  # the floats that a kernel has asked for
            storage.put_float(self, items, self.index(index), value)
            return
        self.split(lambda each: self.special(each, "__setitem__", "`[] =`", index, value), items)

    def condition(self, node: ast.expr) -> Value:
        """Only whether it is true."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node, node.values, self.condition)
        return self.truth(self.evaluate(node))

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        spec = node.args
        last = [*spec.posonlyargs, *spec.args][::-1][: len(spec.defaults)][::-1]
        pairs = zip([*last, *spec.kwonlyargs], [*spec.defaults, *spec.kw_defaults], strict=True)
        defaults = {name.arg: self.evaluate(value) for name, value in pairs if value}
        return Closure(define(node), self.frame, defaults)

    def symbol(self, operator: ast.AST) -> str:
        return SYMBOLS.get(type(operator)) or _unlisted(operator)

    def _Constant(self, node: ast.Constant) -> Value:
        return Known(node.value)

    def _Name(self, node: ast.Name) -> Value:
        return self.load(node.id)

    def _NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.assign(node.target, value := self.evaluate(node.value))
        return value

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.split(lambda each: self.attribute(each, node.attr), self.evaluate(node.value))

    def _Subscript(self, node: ast.Subscript) -> Value:
        return self.split(self.item, self.evaluate(node.value), self.evaluate(node.slice))

    def _Slice(self, node: ast.Slice) -> Value:
        ends = [self.evaluate(end) if end else NONE for end in (node.lower, node.upper, node.step)]
        is_known = all(isinstance(end, Known) for end in ends)
        return self.fold(slice, *ends) if is_known else Record(slice, tuple(ends))

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.negated(self.condition(node.operand))
        return self.split(partial(self.unary, self.symbol(node.op)), self.evaluate(node.operand))

    def _BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.evaluate(node.left), self.evaluate(node.right)
        return self.split(partial(self.binary, self.symbol(node.op)), left, right)

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        return self._short_circuit(node, node.values, self.evaluate)

    def _IfExp(self, node: ast.IfExp) -> Value:
        yes, no = (partial(self.evaluate, arm) for arm in (node.body, node.orelse))
        return self.branch(self.condition(node.test), yes, no)

    def _Compare(self, node: ast.Compare) -> Value:
        if len(node.ops) == 1 and isinstance(node.ops[0], THRESHOLDS):
            sides = self._thresholds(node.left, node.comparators[0])
            return self.split(partial(self.compare, self.symbol(node.ops[0])), *sides)
        return self._chain(self.evaluate(node.left), node.ops, node.comparators)

    def _Call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        if callee == Known(super) and not node.args:
            return self._super()
        if callee == Known(super) and len(node.args) == 2:
            return self._super_of(*map(self.evaluate, node.args))
        arguments = self._tuple(node.args)
        if callee in (Known(max), Known(min)) and not as_tuple(arguments):
            arguments = tuple_of([self.call(Known(sequences.several), arguments)])
            if "default" in (keyword.arg for keyword in node.keywords):
                self.doubt()
        given = as_tuple(arguments)
        if given is None or not all(keyword.arg for keyword in node.keywords):
            raise Refusal("`*` and `**` in a call do not compile, except for a written tuple")
        named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        return self.call(callee, *given.items, **named)

    def _Lambda(self, node: ast.Lambda) -> Value:
        return self.closure(node)

    def _Tuple(self, node: ast.Tuple) -> Value:
        return self._tuple(node.elts)

    def _List(self, node: ast.List | ast.Set) -> Value:
        if not (isinstance(node, ast.List) and ast.Lambda in map(type, node.elts)):
            return self._list([], node.elts)
        return Record(sequences.FixedList, (self._tuple(node.elts),))

    def _Set(self, node: ast.Set) -> Value:
        return self.call(Known(set), self._List(node))

    def _Dict(self, node: ast.Dict) -> Value:
        found = self.call(Known(dict))
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                raise Refusal("`**` in a dict does not compile")
            self.set_item(found, self.evaluate(key), self.evaluate(value))
        return found

    def _GeneratorExp(self, node: Comprehension) -> Value:
        frame = Frame(self.frame.function, targets_of(node), self.frame, None, node=node)
        first = self.evaluate(node.generators[0].iter)
        if isinstance(first, Either):
            self.split(lambda each: self.iterator(each) and None, first)
        else:
            first = self.iterator(first)

        def loop(depth: int, items: Value) -> None:
            self.iterate(items, partial(step, depth))

        def step(depth: int, item: Value) -> None:
            self.assign(node.generators[depth].target, item)
            go_on(depth, node.generators[depth].ifs)

        def go_on(depth: int, tests: list[ast.expr]) -> None:
            if tests:
                self.branch(self.condition(tests[0]), lambda: go_on(depth, tests[1:]), lambda: None)
            elif depth + 1 < len(node.generators):
                loop(depth + 1, self.evaluate(node.generators[depth + 1].iter))
            elif frame.consumer:
                is_pair = isinstance(node, ast.DictComp)
                elements: Any = node
                parts = [elements.key, elements.value] if is_pair else []
                frame.consumer(self._tuple(parts) if is_pair else self.evaluate(elements.elt))

        return self.generator(frame, {}, partial(loop, 0, first))

    def _ListComp(self, node: ast.ListComp) -> Value:
        return self.call(Known(list), self._GeneratorExp(node))

    def _SetComp(self, node: ast.SetComp) -> Value:
        return self.call(Known(set), self._GeneratorExp(node))

    def _DictComp(self, node: ast.DictComp) -> Value:
        return self.call(Known(dict), self._GeneratorExp(node))

    def _tuple(self, nodes: list[ast.expr]) -> Value:
        items: list[Value] = []
        for place, node in enumerate(nodes):
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node))
            elif some := as_tuple(starred := self.evaluate(node.value)):
                items += some.items
            else:
                return self.call(Known(tuple), self._list(items, nodes[place + 1 :], starred))
        return tuple_of(items)

    def _list(self, first: list[Value], nodes: list[ast.expr], more: Value | None = None) -> Value:
        buffer = storage.new_buffer(self, self.place_of(self.frame.node))

        def push(item: Value) -> None:
            storage.push(self, buffer, item)

        for item in first:
            push(item)
        if more:
            self.iterate(more, push)
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.iterate(self.evaluate(node.value), push)
            else:
                push(self.evaluate(node))
        return Record(sequences.List, (buffer,))

    def _assign_starred(self, targets: list[Any], items: Value) -> None:
        star = [type(each) for each in targets].index(ast.Starred)
        after = len(targets) - star - 1
        is_enough = self.compare(">=", self.length(items), Known(len(targets) - 1))
        self.branch(is_enough, lambda: None, self.doubt)
        places = [*range(star), slice(star, -after or None), *range(-after, 0)]
        for target, place in zip(targets, places, strict=True):
            self.assign(
                target.value if target is targets[star] else target, self.item(items, Known(place))
            )

    def _unpacked(self, count: int, value: Value) -> Value:
        items = as_tuple(value) or self.call(Known(tuple), value)
        fits = self.compare("==", self.length(items), Known(count))
        self.branch(fits, lambda: None, self.doubt)
        return tuple_of(self.item(items, Known(place)) for place in range(count))

    def _short_circuit(self, node: ast.BoolOp, rest: list[ast.expr], evaluate: Any) -> Value:
        first: Value = evaluate(rest[0])
        if len(rest) == 1:
            return first
        is_and = isinstance(node.op, ast.And)
        settled = (FALSE if is_and else TRUE) if evaluate == self.condition else first
        arms = partial(self._short_circuit, node, rest[1:], evaluate), lambda: settled
        return self.branch(self.truth(first), *(arms if is_and else arms[::-1]))

    def _chain(self, left: Value, tests: list[ast.cmpop], nodes: list[ast.expr]) -> Value:
        test, node = tests[0], nodes[0]
        if isinstance(test, ast.In | ast.NotIn) and isinstance(node, ast.List | ast.Set):
            is_last = len(tests) == 1  # then it need not be built
            right = self._tuple(node.elts) if is_last else self.evaluate(node)
            if isinstance(node, ast.Set) and is_last:
                self.hashable(tuple_of([left, right]))
        else:
            right = self.evaluate(node)
        result = self.split(partial(self._test, test), left, right)
        if len(tests) == 1:
            return result
        rest = partial(self._chain, right, tests[1:], nodes[1:])
        return self.branch(self.truth(result), rest, lambda: result)

    def _test(self, test: ast.cmpop, left: Value, right: Value) -> Value:
        if type(test) in SYMBOLS:
            return self.compare(SYMBOLS[type(test)], left, right)
        is_identity = isinstance(test, ast.Is | ast.IsNot)
        found = self.identical(left, right) if is_identity else self.contains(right, left)
        return self.negated(found) if isinstance(test, ast.IsNot | ast.NotIn) else found

    def _thresholds(self, left: ast.expr, right: ast.expr) -> tuple[Value, Value]:
        """Both sides of a comparison. A parameter on one side may not count as read."""
        for order in (1, -1):
            side, other = (left, right)[::order]
            if not (isinstance(side, ast.Attribute) and isinstance(side.value, ast.Name)):
                continue
            owner = self.evaluate(side.value)
            if isinstance(owner, Instance) and owner.is_threshold(side.attr):
                value = self.evaluate(other)
                pair = owner.threshold(side.attr, value), value
                return pair if order == 1 else (pair[1], pair[0])
        return self.evaluate(left), self.evaluate(right)

    def _super(self) -> Value:
        definition = self.frame.definition
        if not definition or self.frame.outer or not definition.arguments.args:
            raise Refusal("`super()` does not compile here")
        return self._super_of(self.load("__class__"), self.load(definition.arguments.args[0].arg))

    def _super_of(self, after: Value, owner: Value) -> Value:
        if isinstance(owner, Known) and isinstance(after, Known):
            return self.fold(super, after, owner)
        if not (isinstance(owner, Instance) and after in [*map(Known, owner.cls.__mro__)]):
            raise Refusal("`super()` does not compile here")
        return Record(Super, (after, owner))


def _unlisted(node: ast.AST) -> Any:
    name = type(node).__name__
    raise Refusal(f"{CALLED.get(name, f'`{name.lower()}`')} does not compile")
