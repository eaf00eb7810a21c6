"""Read a list whose rows give a pair's counts of games, its win rate or its payoff.

`headings.py` says which columns those are. A list with a row for each game goes on to `games.py`.
The result is a `Table`, whose numbers `rates.py` interprets.
"""

import numpy as np
import pandas as pd

from unolab.engine.errors import InputError
from unolab.experiments.tools.solve.cells import Sheet
from unolab.experiments.tools.solve.games import log_of_games
from unolab.experiments.tools.solve.headings import COUNTS, find_header
from unolab.experiments.tools.solve.rates import TOLERANCE, Options, Table, total_of
from unolab.experiments.tools.solve.rows import Rows


def list_of_pairs(sheet: Sheet, options: Options) -> Table | None:
    """Return the table of a list, or None if the sheet has no header over two columns of names."""
    if options.layout not in (None, "pairs") or not (header := find_header(sheet, options)):
        return None
    rows, columns, values = Rows(sheet, header, options), dict(header.results), options.values
    if "wins" in columns and len(columns) > 1 and options.total is None:
        return _of_counts(rows, columns)
    [kind] = columns.keys() - {"games"}
    column = columns.pop(kind)  # What is left is the column of games, if there is one.
    # If the heading, a column of games or --values says that these are rates or counts, then a 1
    # or a 0 is not the result of a single game.
    is_scaled = (kind == "win_rate" or columns or values) and rows.is_number[column].any()
    if (kind == "winner" or not is_scaled) and (log := log_of_games(rows, column)):
        return log
    if values == "counts":
        return _of_counts(rows, {"wins": column} | columns)
    if not values and (kind == "wins" or (kind == "result" and columns)):
        raise InputError(
            f"{header.called([column])} may be counts of wins (--values counts), or rates "
            "(--values fractions or percent)"
        )
    return _of_values(rows, column, f"{kind} {header.headings[column]}")


def _of_counts(rows: Rows, columns: dict[str, int]) -> Table:
    """Return the counts in a column of wins, and perhaps those of losses, draws and games."""
    counts = pd.DataFrame({kind: rows.numbers(columns[kind], are_counts=True) for kind in columns})
    is_whole = ((counts >= 0) & (counts % 0.5 == 0)).all(axis=1)
    rows.refuse(counts.any(axis=1) & ~is_whole, "each count must be a number of games, or 0")
    *results, games = np.nan_to_num(counts.reindex(columns=COUNTS)).T  # Wins, losses and draws.
    if "games" in columns:  # The other games are the losses or, if those are given, the draws.
        rest = games - sum(results)
        rows.refuse(rest != 0 if len(columns) == 4 else rest < 0, "the games do not add up")
        results[2 if "losses" in columns else 1] += rest
    return rows.counted(results, "pair")


def _of_values(rows: Rows, column: int, caption: str) -> Table:
    """Return the win rates or payoffs in a column, or counts if a column of games is beside it."""
    values, games_at = rows.numbers(column), rows.header.results.get("games")
    games = 1 if games_at is None else rows.numbers(games_at, are_counts=True)
    is_given = (games != 0) & ~np.isnan(values)
    times = rows.summed(is_given)  # This is how often each pair is listed, as [player, opponent].
    if (times * times.T).any():  # If pairs are listed both ways, a lone gap is a lost value.
        rows.refuse(((times == 0) & (times.T > 0))[*rows.met], "expected a number")
    means = rows.summed(values * is_given) / np.where(times, times, np.nan)
    table = rows.table(means, "pair")
    table.caption = caption
    table.had_percent_signs = "%" in "".join(rows.cells[column])
    if games_at is not None and (total := total_of(table, rows.options)):
        rows.refuse(is_given & ~(games > 0), "expected a number of games")
        rows.refuse((values < 0) | (values > total), f"a win rate is from 0 to {total:g}")
        results = np.array([values, total - values, 0 * values]) * games / total
        return rows.counted(results, "pair", TOLERANCE / 2)
    if not rows.options.average:
        differs = is_given & ~np.isclose(values, means[*rows.met], rtol=1e-9, atol=0)
        rows.refuse(differs, "the pair is listed with two values. --average averages them")
    return table
