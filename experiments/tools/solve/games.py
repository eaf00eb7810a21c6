"""Read a *log*: a list with a row for each game, whose result says who won it."""

import numpy as np
import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.cells import key
from unolab.experiments.tools.solve.rates import Table
from unolab.experiments.tools.solve.rows import Rows

# These are what a result may say in place of a name, with the first player's share of the win.
DRAWS = dict.fromkeys(("draw", "tie", "1/2-1/2", key("½-½")), 0.5)
OUTCOMES = (
    dict.fromkeys(("win", "won", "w", "yes", "true", "1", "1-0"), 1.0)
    | dict.fromkeys(("loss", "lost", "l", "no", "false", "0", "0-1"), 0.0)
    | {"d": 0.5, "0.5": 0.5}
)


def log_of_games(rows: Rows, column: int) -> Table | None:
    """Return the counts of the games whose results are in this column.

    A result names the winner or the winner's side, or else the whole column says how the player
    fared. Return None if the column holds other numbers, and so belongs to a list of pairs.
    """
    header, cells = rows.header, pd.Index(rows.keys[column])
    is_winner, called = "winner" in header.results, header.called([column])
    # A side's heading, such as `white`, may stand for the winner's name.
    words = DRAWS | {key(header.headings[side]): 1 - at for at, side in enumerate(header.sides)}
    if "winner_seat" in header.headings.values():  # In a match's records, blank means unfinished.
        words[""] = 0.5
    is_won, is_lost = rows.keys[header.sides] == rows.keys[column]
    is_named = is_won | is_lost
    if is_winner or (is_named.any() and not cells.isin(OUTCOMES | words).all()):
        # A game with a named winner is listed once, so no two rows are taken for the same game.
        shares, rounding = np.where(is_named, is_won, cells.map(words)), 0.0
    elif is_named.all():
        raise InputError(
            f"{called} may name the winner, or say whether the first has won. Head it winner in "
            "the first case, and give the players other names in the second"
        )
    else:
        shares = np.array(cells.map(words | OUTCOMES))
        # A game with `win` or `loss` may be listed once from each side. See `Rows.counted`.
        rounding = 1e-12 if cells.isin(OUTCOMES).any() else 0
    is_unknown = pd.isna(shares)
    if not is_winner and rows.is_number[column, is_unknown].any():
        return None
    rows.refuse(is_unknown, f"{called} must name one of the row's players, or say draw")
    # The comparison marks the wins, the losses and the draws, in that order.
    return rows.counted(np.equal.outer([1, 0, 0.5], shares), "game", rounding)
