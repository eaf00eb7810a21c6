"""Read a symmetric two-player game of constant sum from Gambit's `.nfg` format.

Such a file has a title, the players, their strategies (as labels, or as two numbers), and perhaps
a comment. In the *payoff form*, both players' payoffs follow for each cell. In the *outcome form*,
a list of named pairs of payoffs follows, and then the number of each cell's outcome. In both, the
first player's strategy changes fastest.
"""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.rates import USUAL_TOTALS, Table, require_names

START = re.compile(r'\s*NFG\s+1\s+[RD]\s*(?=")')  # This is `NFG 1 R`, up to the quoted title.
# A token is a quoted string, a brace, or a bare word such as `1/3`. Commas count as spaces.
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}]|[^\s{},]+', re.DOTALL)
ROUNDING = 1e-3  # Sums may be off by this share of the range of the payoffs.


def gambit_game(text: str) -> Table:
    """Return the first player's payoffs, as win rates if they are such, and else as zero-sum."""
    try:
        names, first, second = _parsed(text)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, ArithmeticError):
        raise InputError(
            "this game is damaged: it has too few or too many payoffs, a part is missing, a payoff "
            "is no number, or a cell has an outcome that is not listed"
        ) from None
    tolerance, total = ROUNDING * np.ptp(first) + 1e-12, 2 * first[0, 0]
    if np.ptp(first + second) > tolerance:
        raise InputError("`solve` needs a game in which one player's gain is the other's loss")
    if np.ptp(first + first.T) > tolerance:
        raise InputError("the game is not symmetric: a payoff depends on who is the first player")
    if total not in USUAL_TOTALS or first.min() < 0:
        first = (first - first.T) / 2
    return Table(names, first, np.full(first.shape, ""), ["a symmetric game in Gambit's format"])


def _parsed(text: str) -> tuple[list[str], Floats, Floats]:
    """Return the strategies' names, and each player's payoffs as [first player's, second's]."""
    groups: list[list[Any]] = [[]]  # The braces that are open, each as the list of what it holds.
    for token in TOKEN.findall(START.sub("", text, 1)):
        if token == "{":
            groups.append([])
        elif token == "}":
            closed = groups.pop()
            groups[-1].append(closed)
        else:
            groups[-1].append(token)
    [[_, players, strategies, *cells]] = groups
    if len(players) != 2:
        raise InputError(f"this game has {len(players)} players, and `solve` is for two")
    names, theirs = map(_names, strategies)
    if len(names) != len(theirs):
        raise InputError("the game is not symmetric: the players need the same strategies")
    if cells[0][:1] == '"':  # A comment.
        del cells[0]
    if isinstance(cells[0], list):  # The outcome form. Its outcome 0 pays nobody.
        outcomes = {"0": ["0", "0"]} | {str(n): x[1:] for n, x in enumerate(cells.pop(0), 1)}
        cells = [payoff for cell in cells for payoff in outcomes[cell]]
    values = np.array([Fraction(cell) if "/" in cell else cell for cell in cells], float)
    payoffs = np.asarray_chkfinite(values).reshape(len(names), len(names), 2).T
    if set(theirs) == set(names):  # The second player may list them in another order.
        payoffs = payoffs[:, :, list(map(theirs.index, names))]
    return names, payoffs[0], payoffs[1]


def _names(labels: list[str] | str) -> list[str]:
    """Return one player's strategies. Those without a label go by their number, as in Gambit."""
    if isinstance(labels, str):
        require_names(range(1, int(labels) + 1))
        labels = ['""'] * int(labels)
    names = [re.sub(r'\\(["\\])', r"\1", x[1:-1]) or str(n) for n, x in enumerate(labels, 1)]
    require_names(names)
    return names
