"""A symmetric two-player game from Gambit's `.nfg` format, in its payoff or its outcome form."""

import math
import re
from collections import Counter, deque

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.tools.solve.reading.rates import USUAL_WHOLES
from unolab.experiments.tools.solve.reading.table import Table, require_size

START = re.compile(r'\s*NFG\s+1\s+[RD]\s*(?=")')
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",]+', re.DOTALL)
ROUNDING = 1e-3  # as a share of the range of the payoffs


class Tokens(deque[str]):
    def take(self, *allowed: str) -> str:
        if not self:
            raise InputError("the game ends too early")
        if allowed and self[0] not in allowed:
            raise InputError(f"expected {' or '.join(allowed)} in the game, not {brief(self[0])}")
        return self.popleft()

    def is_at(self, start: str) -> bool:
        return bool(self) and self[0].startswith(start)

    def group(self) -> list[str]:
        """What stands between a pair of braces."""
        self.take("{")
        return list(iter(self.take, "}"))

    def groups(self) -> list[list[str]]:
        self.take("{")
        found = []
        while self.is_at("{"):
            found.append(self.group())
        self.take("}")
        return found


def table_of_game(text: str) -> Table:
    tokens = Tokens(TOKEN.findall(START.sub("", text, 1)))
    tokens.take()  # the title
    if (players := len(tokens.group())) != 2:
        raise InputError(f"this game has {players} players, and `solve` is for two")
    names, theirs = _strategies(tokens)
    if tokens.is_at('"'):
        tokens.take()  # a comment
    # The first player's strategy changes fastest.
    first, second = _payoffs(tokens, len(names) ** 2).reshape(len(names), len(names), 2).T
    if set(theirs) == set(names):
        order = [theirs.index(name) for name in names]
        first, second = first[:, order], second[:, order]

    def place(row: int, column: int) -> str:
        return f"{brief(names[row])} against {brief(names[column])}"

    tolerance, whole = ROUNDING * np.ptp(first) + 1e-12, 2 * first[0, 0]
    for row, column in np.argwhere(np.abs(first + second - (first + second)[0, 0]) > tolerance)[:1]:
        raise InputError(
            f"the payoffs of {place(row, column)} do not add up like those of {place(0, 0)}. "
            "`solve` needs a game in which one player's gain is the other's loss"
        )
    for row, column in np.argwhere(np.abs(first + first.T - whole) > tolerance)[:1]:
        raise InputError(
            f"the game is not symmetric: {place(row, column)} depends on who is the first player"
        )
    is_rates = whole in USUAL_WHOLES and first.min() >= 0
    numbers = first if is_rates else (first - first.T) / 2
    return Table(names, numbers, ["a symmetric game in Gambit's format"], place)


def _strategies(tokens: Tokens) -> list[list[str]]:
    """Those without a name go by their number, from 1, as in Gambit."""
    if len(tokens) > 1 and tokens[1] == "{":
        labels = [[re.sub(r'\\(["\\])', r"\1", name[1:-1]) for name in g] for g in tokens.groups()]
    else:
        sizes = [int(_number(size)) for size in tokens.group()]
        require_size(max(sizes, default=0))
        labels = [[""] * size for size in sizes]
    if len(labels) != 2 or len(labels[0]) != len(labels[1]):
        raise InputError("the game is not symmetric: the players need the same strategies")
    require_size(len(labels[0]))
    names = [[name or str(place) for place, name in enumerate(own, 1)] for own in labels]
    for name, count in (Counter(names[0]) | Counter(names[1])).items():
        if count > 1:
            raise InputError(f"two strategies are called {brief(name)}")
    return names


def _payoffs(tokens: Tokens, cells: int) -> Floats:
    """[cell, player]"""
    outcomes = tokens.groups() if tokens.is_at("{") else None
    if len(tokens) != (expected := cells * (2 if outcomes is None else 1)):
        raise InputError(f"the game has {len(tokens):,} values, and needs {expected:,}")
    if outcomes is None:
        return np.reshape(list(map(_number, tokens)), (cells, 2))
    if any(len(outcome) != 3 for outcome in outcomes):
        raise InputError("each outcome needs a name and two payoffs")
    payoffs = np.array([[0, 0], *([_number(a), _number(b)] for _, a, b in outcomes)], float)
    for token in tokens:
        if not token.isdecimal() or float(token) > len(outcomes):
            raise InputError(f"there is no outcome {brief(token)}")
    return payoffs[list(map(int, tokens))]


def _number(token: str) -> float:
    over, slash, under = token.partition("/")
    try:
        value = int(over) / int(under) if slash else float(over)
    except (ValueError, ArithmeticError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"expected a number in the game, not {brief(token)}")
    return value
