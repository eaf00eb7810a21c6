"""The layer of the translator that handles expressions.

`evaluate` hands a node of the syntax tree to the method that is named after its class, such as
`_BinOp`. A node with no such method is refused, so these methods are the list of the expressions
that compile. Each evaluates its operands in Python's order, and leaves the operation itself to the
layers below.

`self.split(operation, *values)` translates an operation once for each type that the values may have
in play (see `flow.py`). To *refuse* is to give up compiling the class.
"""

import ast
from functools import partial
from typing import Any

from unolab.strategies.framework.compiler.attributes import Instance, Super
from unolab.strategies.framework.compiler.calls import Closure, Frame, define
from unolab.strategies.framework.compiler.hoisting import Hoisting
from unolab.strategies.framework.compiler.library import mappings, sequences
from unolab.strategies.framework.compiler.operators import OPERATORS
from unolab.strategies.framework.compiler.values import (
    NONE,
    Either,
    Known,
    Memory,
    Record,
    Refusal,
    Value,
    as_tuple,
    tuple_of,
)

# This has the symbol of each operator's node. The parser tells which node a binary one has.
SYMBOLS: dict[type, str] = {ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"} | {
    type(node): symbol
    for symbol in OPERATORS
    for node in ast.walk(ast.parse(f"a {symbol} b"))
    if isinstance(node, ast.operator | ast.cmpop)
}
# A message calls these nodes something other than the name of their class.
CALLED = {
    "JoinedStr": "an f-string",
    "Yield": "the value of `yield`",
    "MatMult": "`@`",
    "ClassDef": "a class within a function",
    "TryStar": "`except*`",
    "Delete": "`del`",
    "Import": "an import within a function",
    "ImportFrom": "an import within a function",
}
BUILT_BY = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}


class Expressions(Hoisting):
    """Adds expressions, and the targets of assignments, to the translator."""

    def evaluate(self, node: ast.AST) -> Any:
        """Translate an expression and return its value, or translate a statement."""
        frame, outer = self.frame, self.frame.node
        frame.node = node
        action = partial(getattr(self, f"_{type(node).__name__}", _unlisted), node)
        value = self.once(action) if type(node) is ast.Call and self.is_steady(node) else action()
        frame.node = outer
        return value

    def condition(self, node: ast.expr) -> Value:
        """Translate an expression of which only the truth matters, and return that as a bool."""
        if isinstance(node, ast.BoolOp):
            return self._BoolOp(node, self.condition)
        return self.truth(self.evaluate(node))

    def assign(self, target: ast.expr, value: Value) -> None:
        """Assign a value to a name, to an item, or to a tuple of such targets."""
        if isinstance(target, ast.Name):
            self.store_name(target.id, value)
        elif isinstance(target, ast.Subscript):
            self.set_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        elif not isinstance(target, ast.Tuple | ast.List) or ast.Starred in map(type, target.elts):
            raise Refusal(f"assigning to `{ast.unparse(target)}` does not compile")
        else:
            items = self.split(partial(self._unpacked, len(target.elts)), value)
            for place, each in enumerate(target.elts):
                self.assign(each, self.split(self.item, items, Known(place)))

    def set_item(self, items: Value, index: Value, value: Value) -> None:
        """Translate `items[index] = value`."""
        if isinstance(items, Memory):  # A kernel has asked for these floats.
            self.put_float(items, index, value)
        else:
            self.split(lambda it: self.special(it, "__setitem__", "`[] =`", index, value), items)

    def symbol(self, operator: ast.AST) -> str:
        """Return how an operator is written."""
        return SYMBOLS.get(type(operator)) or _unlisted(operator)

    def _Constant(self, node: ast.Constant) -> Value:
        return Known(node.value)

    def _Name(self, node: ast.Name) -> Value:
        return self.load_name(node.id)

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

    def _BoolOp(self, node: ast.BoolOp, evaluate: Any = None) -> Value:
        operands = [partial(evaluate or self.evaluate, each) for each in node.values]
        return self.short_circuit(isinstance(node.op, ast.Or), operands)

    def _IfExp(self, node: ast.IfExp) -> Value:
        yes, no = (partial(self.evaluate, arm) for arm in (node.body, node.orelse))
        return self.branch_on(self.condition(node.test), yes, no)

    def _Compare(self, node: ast.Compare) -> Value:
        match node.ops, node.comparators:
            case [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as test], [right]:
                return self._test(test, *self._with_threshold(node.left, right))
            case [ast.In() | ast.NotIn() as test], [ast.List() | ast.Set() as right]:
                # A list or a set that is only searched need not be built.
                sides = self.evaluate(node.left), self._tuple(right.elts)
                if isinstance(right, ast.Set):
                    self.inline(mappings.slot_of, tuple_of(sides))  # Only keys have slots.
                return self._test(test, *sides)
        operands = [self.evaluate(node.left)]

        # A chain such as `a < b < c` is `a < b and b < c`, with `b` evaluated only once.
        def link(test: ast.cmpop, right: ast.expr) -> Value:
            operands.append(self.evaluate(right))
            return self._test(test, *operands[-2:])

        links = zip(node.ops, node.comparators, strict=True)
        return self.short_circuit(False, [partial(link, *each) for each in links])

    def _Call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        if callee == Known(super) and not node.args:
            return self._super()
        given = as_tuple(self._tuple(node.args))
        if given is None or not all(keyword.arg for keyword in node.keywords):
            raise Refusal("`**` in a call does not compile, nor does a very long tuple")
        named = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        return self.call_value(callee, *given.items, **named)

    def _Lambda(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        if node.args.defaults or any(node.args.kw_defaults):
            raise Refusal("a default compiles only in a function at the top of the file")
        return Closure(define(node), self.frame)

    def _Tuple(self, node: ast.Tuple) -> Value:
        return self._tuple(node.elts)

    def _List(self, node: ast.List | ast.Set) -> Value:
        buffer = self.new_buffer()
        push = partial(self.push, buffer)
        for item in node.elts:
            if isinstance(item, ast.Starred):
                self.iterate(self.evaluate(item.value), push)
            else:
                push(self.evaluate(item))
        return Record(sequences.List, (buffer,))

    def _Set(self, node: ast.Set) -> Value:
        return self.inline(set, self._List(node))

    def _Dict(self, node: ast.Dict) -> Value:
        found = self.inline(dict)
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                raise Refusal("`**` in a dict does not compile")
            self.set_item(found, self.evaluate(key), self.evaluate(value))
        return found

    def _GeneratorExp(self, node: Any) -> Value:
        """Make a generator of any comprehension. As in Python, only its first `iter` runs now.

        `go_on` translates the `if` tests that are left, and then opens the loop of the next `for`
        clause. `step` is that loop's body. After the last clause, the item goes to
        `frame.consumer`, which is the body of whatever loops over the generator.
        """
        clauses = node.generators
        names = sorted(
            {
                each.id
                for clause in clauses
                for each in ast.walk(clause.target)
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            }
        )
        frame: Any = Frame(self.frame.function, names, self.frame, node=node)
        first = self.evaluate(clauses[0].iter)
        if isinstance(first, Either):  # Generators cannot be merged, so each is only tried here.
            self.split(lambda each: self.iterator(each) and None, first)
        else:
            first = self.iterator(first)

        def step(depth: int, value: Value) -> None:
            self.assign(clauses[depth].target, value)
            go_on(depth + 1, clauses[depth].ifs)

        def go_on(depth: int, tests: list[ast.expr]) -> None:
            if tests:
                self.branch_on(self.condition(tests[0]), partial(go_on, depth, tests[1:]))
            elif depth < len(clauses):
                self.iterate(self.evaluate(clauses[depth].iter), partial(step, depth))
            elif isinstance(node, ast.DictComp):
                frame.consumer(self._tuple([node.key, node.value]))
            else:
                frame.consumer(self.evaluate(node.elt))

        return self.generator(frame, {}, partial(self.iterate, first, partial(step, 0)))

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
        return self.inline(BUILT_BY[type(node)], self._GeneratorExp(node))

    _SetComp = _DictComp = _ListComp

    def _tuple(self, nodes: list[ast.expr]) -> Value:
        """Build a tuple of some expressions. A starred one must be a tuple of a known length."""
        items: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node))
            elif some := as_tuple(self.evaluate(node.value)):
                items += some.items
            else:
                raise Refusal("`*` compiles only in a list, or on a tuple that is written out")
        return tuple_of(items)

    def _unpacked(self, count: int, value: Value) -> Value:
        """Return a value's items as a tuple. Any other number of them than `count` is a doubt."""
        items = as_tuple(value) or self.inline(tuple, value)
        fits = self.compare("==", self.length(items), Known(count))
        self.branch_on(self.negated(fits), self.doubt)
        return items

    def _test(self, test: ast.cmpop, *sides: Value) -> Value:
        """Translate one comparison, which may also be `is` or `in`."""
        if type(test) in SYMBOLS:
            return self.split(partial(self.compare, self.symbol(test)), *sides)
        if isinstance(test, ast.Is | ast.IsNot):
            found = self.split(self.identical, *sides)
        else:
            found = self.split(self.contains, *reversed(sides))
        return self.negated(found) if isinstance(test, ast.IsNot | ast.NotIn) else found

    def _with_threshold(self, left: ast.expr, right: ast.expr) -> list[Value]:
        """Evaluate the sides of `<` or the like, where one may be a parameter.

        `Parameters.threshold` explains why such a parameter is read in a way of its own.
        """
        for side, other in ((left, right), (right, left)):
            if isinstance(side, ast.Attribute) and isinstance(side.value, ast.Name):
                owner = self.evaluate(side.value)
                if isinstance(owner, Instance) and owner.is_threshold(side.attr):
                    value = self.evaluate(other)
                    threshold = owner.threshold(side.attr, value)
                    return [threshold, value] if side is left else [value, threshold]
        return [self.evaluate(left), self.evaluate(right)]

    def _super(self) -> Value:
        """Translate `super()`, in a method of the strategy or of a known object."""
        definition = self.frame.definition
        if definition and definition.arguments.args and not self.frame.outer:
            after: Any = self.load_name("__class__")
            owner = self.load_name(definition.arguments.args[0].arg)
            if isinstance(owner, Known):
                return self.fold(super, after, owner)
            if isinstance(owner, Instance) and after.value in (classes := owner.cls.__mro__):
                return Super(owner, classes[classes.index(after.value) + 1 :])
        raise Refusal("`super()` does not compile here")


def _unlisted(node: ast.AST) -> Any:
    name = type(node).__name__
    raise Refusal(f"{CALLED.get(name, f'`{name.lower()}`')} does not compile")
