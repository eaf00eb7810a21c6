"""What a table's numbers are out of, and the win rates that they make."""

from dataclasses import dataclass

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.nash import advantages
from unolab.experiments.framework.text import counted
from unolab.experiments.tools.solve.counts import GameCounts
from unolab.experiments.tools.solve.reading.table import WHOLES, Choices, Table, only

SUM_TOLERANCE = 0.02
USUAL_WHOLES = (1.0, 10.0, 100.0)
NEAR = 0.25  # halves that disagree still add up to about their whole
MAX_GAMES = 1e15


@dataclass(frozen=True)
class MatchUps:
    names: list[str]
    rates: Floats  # fractions, with each pair adding up to one
    reading: str
    counts: GameCounts | None = None


def match_ups(table: Table, choices: Choices) -> MatchUps:
    numbers, counts = table.numbers.copy(), None
    np.fill_diagonal(numbers, np.nan)
    if table.draws is None:
        rates, how = _scaled(table, numbers, choices)
    else:
        _require_range(table, numbers, 0, MAX_GAMES, "a count")
        counts = GameCounts(np.nan_to_num(numbers), table.draws)
        rates, how = counts.rates, [f"counts of {counts.games.sum() / 2:,.0f} games"]
    np.fill_diagonal(rates, 0.5)
    if (unplayed := np.argwhere(np.triu(np.isnan(rates)))).size:
        (row, column), more = unplayed[0], len(unplayed) - 1
        if choices.unplayed is None:
            raise InputError(
                f"{brief(table.names[row])} and {brief(table.names[column])} never met"
                + f", nor did {counted(more, 'more pair')}" * bool(more)
                + ". If no value is lost and no name misspelled, --unplayed 0.5 makes that even"
            )
        rates[*unplayed.T], rates[*unplayed.T[::-1]] = choices.unplayed, 1 - choices.unplayed
        side = " for the one named first" * (choices.unplayed != 0.5)
        how.append(f"{counted(more + 1, 'unplayed pair')} at {100 * choices.unplayed:g}%{side}")
    size = counted(len(rates), "strategy", "strategies")
    return MatchUps(table.names, rates, f"Read {size}: {'; '.join(table.how + how)}.", counts)


def _scaled(table: Table, numbers: Floats, choices: Choices) -> tuple[Floats, list[str]]:
    whole = whole_of(table, choices)
    how, largest = [_in_words(whole)], float(np.nan_to_num(np.abs(numbers)).max())
    if whole:
        _require_range(table, numbers, 0, whole, "a win rate")
        rates, tolerance = numbers / whole, SUM_TOLERANCE * whole
    else:
        if choices.unplayed == 0:
            raise InputError("--unplayed is a win rate, even among payoffs: 0.5 is an even pair")
        rates, tolerance = 0.5 + numbers / max(largest, 1) / 2, 2 * SUM_TOLERANCE * largest
        how[0] += f", with {max(largest, 1):g} as a sure win"
    misses = np.nan_to_num(np.abs(numbers + numbers.T - whole))
    if (apart := misses > tolerance + 1e-12 * whole).any():
        if not choices.average:
            raise _disagreement(table, misses, whole, tolerance)
        pairs = counted(int(apart.sum()) // 2, "pair")
        how.append(f"the halves averaged, which disagree on {pairs}")
    rates = np.where(np.isnan(rates), 1 - rates.T, rates)
    # Pairs that add up stay untouched: averaging would round the tiniest leads away.
    return np.where(np.abs(rates + rates.T - 1) > 1e-12, 0.5 + advantages(rates), rates), how


def whole_of(table: Table, choices: Choices) -> float:
    """What a pair adds up to."""
    if choices.whole is not None:
        return choices.whole
    numbers = np.where(np.eye(len(table.names)), np.nan, table.numbers)
    given = numbers[~np.isnan(numbers)]
    sums = (numbers + numbers.T)[np.triu_indices(len(numbers))]
    if not (sums := sums[~np.isnan(sums)]).size:
        return _whole_of_half(table, given) if given.size else 1
    middle = float(np.median(sums))
    for whole in USUAL_WHOLES:
        if abs(middle - whole) <= (SUM_TOLERANCE + 1e-12) * whole:
            return whole
    if len(sums) > 1 and middle >= 2 and np.allclose(sums, round(middle), rtol=1e-4):
        return round(middle)
    if given.min() < 0 and abs(middle) < np.abs(given).max() / 2:
        return 0
    for whole in USUAL_WHOLES:
        if abs(middle - whole) <= NEAR * whole:
            return whole
    row, column = np.argwhere(~np.isnan(numbers + numbers.T))[0]
    raise InputError(
        f"{_both(table, row, column)}, and the pairs have no common total. This needs two-player "
        "results. Say what they are: --values counts (of the row's wins), fractions, percent, "
        "payoffs or out-of-N, with --average if the halves disagree"
    )


def _whole_of_half(table: Table, given: Floats) -> float:
    """With no pairs to add up, only the diagonal, the file's words and the range can tell."""
    low, high, diagonal = given.min(), given.max(), set(2 * table.numbers.diagonal())
    if low < 0:
        fitting = [0.0]
    elif len(diagonal) == 1 and diagonal <= set(USUAL_WHOLES):
        fitting = list(diagonal)
    elif high <= 1:
        fitting = [1, 0]
    elif high <= 50:  # as percentages, all would be losses
        fitting = [10 * np.ceil(high / 10), 100]
    else:
        fitting = [100]
    if low >= 0 and (hinted := [whole for whole in fitting if whole in (table.wholes or ())]):
        fitting = hinted
    if low < 0 and table.wholes and 0 not in table.wholes:
        fitting = [1 if high <= 1 else 100]  # to be refused, for its range
    return only({f"as {_in_words(whole)} (--values {_flag(whole)})": whole for whole in fitting})


def _require_range(table: Table, numbers: Floats, low: float, high: float, what: str) -> None:
    for row, column in np.argwhere((numbers < low) | (numbers > high))[:1]:
        raise InputError(
            f"{table.place(row, column)}: {what} must be from {low:g} to {high:g}, "
            f"not {numbers[row, column]:g}"
        )


def _disagreement(table: Table, misses: Floats, whole: float, tolerance: float) -> InputError:
    row, column = divmod(int(misses.argmax()), len(misses))
    could_count = whole > 1 and not np.nan_to_num(table.numbers % 0.5).any()
    return InputError(
        f"{_both(table, row, column)}, not {whole:g} (give or take {tolerance:g}). This needs "
        "two-player win rates; a draw is half a win. If each side kept its own record, --average "
        "averages the two" + "; if these are numbers of wins, use --values counts" * could_count
    )


def _both(table: Table, row: int, column: int) -> str:
    there, back = table.numbers[row, column], table.numbers[column, row]
    return (
        f"{brief(table.names[row])} beats {brief(table.names[column])} with {there:g} and loses "
        f"with {back:g}, which add up to {there + back:g}"
    )


def _in_words(whole: float) -> str:
    known: dict[float, str] = {
        0: "zero-sum payoffs",
        1: "win rates from 0 to 1",
        100: "win rates in percent",
    }
    return known.get(whole, f"wins out of {whole:g}")


def _flag(whole: float) -> str:
    return next((name for name, value in WHOLES.items() if value == whole), f"out-of-{whole:g}")
