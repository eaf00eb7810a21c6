"""Read a list: a table with a row for each pair of strategies, or for each game.

Two columns of names are the list's *sides*: the player and the opponent. Which other column holds
the results is never guessed. A column is read only if its heading is in `HEADINGS`, or if
`--column` names it. The result is a `Table`, whose numbers `rates.py` interprets.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.framework.text import listed
from unolab.experiments.tools.solve.cells import TOP, Sheet, is_gap, key, numbers
from unolab.experiments.tools.solve.rates import (
    TOLERANCE,
    Options,
    Table,
    left_out,
    require_names,
    total_of,
)

# The kinds of column. A heading is looked up in lower case, without spaces or the words in `SIDE`.
HEADINGS = {
    "winner": r"winner(name)?",
    "result": r"result|outcome|payoff|value",
    "win rate": r"(winrate|wr|win)(%|pct|percent|percentage|prob|probability)|winrate|wr",
    "another rate": r"(loss|draw|tie)(rate|%|pct)",
    "wins": r"w|wins?|won",
    "losses": r"l|loss|losses|lost",
    "draws": r"d|t|draws?|drawn|ties?|tied",
    "games": r"n|games(played)?|matches|played|rounds|total",
}
COUNTS = ("wins", "losses", "draws", "games")
# The words in the heading of the opponent's side, and those in the heading of either side.
SECOND = re.compile(r"opponent|opp|vs|versus|against|b|j|2|black|away")
SIDE = re.compile(
    rf"{SECOND.pattern}|player|p|strategy|deck|team|bot|agent|model|seat|[aci\d]|white|home"
)
# What a game's result may say in place of a name, with the player's share of the win.
DRAWS = dict.fromkeys(("draw", "tie", "1/2-1/2", key("½-½")), 0.5)
OUTCOMES = {
    **dict.fromkeys(("win", "w", "true", "1", "1-0"), 1.0),
    **dict.fromkeys(("loss", "l", "false", "0", "0-1"), 0.0),
    **dict.fromkeys(("d", "0.5"), 0.5),
}


def list_of_pairs(sheet: Sheet, options: Options) -> Table | None:
    """Return the table of a list, or None if the sheet has no two columns of names."""
    # In place of a missing header, the columns' numbers give `--column` something to name.
    numbered = [*map(str, range(1, sheet.cells.shape[1])), ""]
    unread: list[str] = []
    for start, header in [*enumerate(sheet.cells[:TOP], 1), (0, numbered)]:
        headings = ["" if options.ignores(cell) else cell for cell in header]
        kinds = {
            c: kind for c, text in enumerate(headings) if (kind := _kind(text, options.column))
        }
        if sides := _sides(sheet, start, headings, kinds):
            is_named = not options.column or key(options.column) in map(key, headings)
            if is_named and _has_results(kinds):
                return _List(sheet, start, headings, sides, kinds, options).table()
            if start or not unread:
                unread = max(unread, [brief(text) for text in headings if text], key=len)
    if unread:
        raise InputError(
            f"which of the columns {', '.join(unread[:TOP])} holds the results? Head it win rate, "
            "payoff or winner, or name it with --column (by its number, if there is no header)"
        )
    return None


def _words(heading: str) -> list[str]:
    """Return a heading's words in lower case: `p1WinRate` has p, 1, win and rate."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[^\W\d_]+|\d+|%", heading)]


def _kind(heading: str, chosen: str | None = None) -> str | None:
    """Return what a column holds, if its heading is known or is the one that the user has chosen.

    Beside a chosen column, only the counts that go with it are read.
    """
    rest = "".join(word for word in _words(heading) if not SIDE.fullmatch(word))
    if re.search("winner|result|outcome|value", rest):  # Not `winner_seat` or `p_value`.
        rest = "".join(_words(heading))
    kind = next((kind for kind, known in HEADINGS.items() if re.fullmatch(known, rest)), None)
    if chosen and key(heading) == key(chosen):
        return kind if kind in ("winner", "win rate", "wins") else "result"
    goes_with_it = not chosen or kind == "games" or (kind in COUNTS and _kind(chosen) == "wins")
    return kind if goes_with_it else None


def _has_results(kinds: dict[int, str]) -> bool:
    return not {*kinds.values()} <= {"games", "draws"}


def _sides(sheet: Sheet, start: int, headings: list[str], kinds: dict[int, str]) -> list[int]:
    """Return the columns of the player and the opponent, if the rows from `start` on are a list.

    They are the two that are headed as sides, or a winner and a loser, or else the two
    whose texts overlap.
    """
    words = [[word for word in _words(text) if word != "name"] for text in headings]
    found = [column for column, text in enumerate(headings[:TOP]) if text and column not in kinds]
    rows = slice(start, start + 1000)
    is_name = sheet.is_text[rows] & (sheet.widths[rows, None] > 1)
    names = {column: set(sheet.keys[rows, column][is_name[:, column]]) for column in found}

    def is_headed(column: int) -> bool:
        # Over numbers, and with no results beside it, `a` heads a matrix's column.
        is_short = key(headings[column]) in "abc" and not (names[column] or _has_results(kinds))
        said = {*words[column]} - {"id"}
        return any(map(str.isalpha, said)) and all(map(SIDE.fullmatch, said)) and not is_short

    def shares_names(column: int) -> bool:
        others = set[str]().union(*(names[other] for other in found if other != column))
        is_in_a_row = key(headings[column]) in others | names[column]  # Then this is no header.
        return bool(names[column] & others) and is_name[1:, column].any() and not is_in_a_row

    headed = list(filter(is_headed, found))
    if len(headed) < 2 and ["winner"] in words and ["loser"] in words:
        return [words.index(["winner"]), words.index(["loser"])]
    # Of `player` and `player id`, the column of text is taken.
    choices = [x for x in headed if names[x]], headed, list(filter(shares_names, found))
    found = next((choice for choice in choices if len(choice) > 1), [])
    return sorted(found, key=lambda c: (any(map(SECOND.fullmatch, words[c])), "1" in words[c]))


@dataclass
class _List:
    """The rows of a list, matched to their strategies, and the ways to read their results."""

    sheet: Sheet
    start: int  # The first row under the header.
    headings: list[str]
    sides: list[int]  # The columns of the player and the opponent.
    kinds: dict[int, str]  # What each of the known columns holds.
    options: Options

    def __post_init__(self) -> None:
        sheet, sides, kinds = self.sheet, self.sides, list(self.kinds)
        self.read: list[int] = []  # The columns of results that have been used.
        if len(sides) > 2:
            raise InputError(
                f"{self._called(sides)} all hold names, and `solve` is for games of two sides. "
                "--ignore NAME leaves out a column that is no side"
            )
        header = sheet.cells[self.start - 1]
        is_row = (sheet.cells != header).any(axis=1)  # The header may be repeated.
        is_row[: self.start] = False
        # Case and spacing count only where nothing else tells two opponents apart.
        is_clash = np.equal(*sheet.keys[:, sides].T) & np.not_equal(*sheet.cells[:, sides].T)
        self.keys = sheet.cells if is_clash.any() else sheet.keys
        keys, has_result = self.keys[:, sides], sheet.is_number[:, kinds]
        if "winner" in self.kinds.values() or not has_result[is_row].any():
            has_result = sheet.cells[:, kinds] != ""
        is_full = is_row & (keys != "").all(axis=1) & has_result.any(axis=1)
        if not is_full.any():
            raise InputError(f"no row has two names and a value for {self._called(kinds)}")
        spellings = pd.Series(sheet.cells[:, sides][is_full].flat, keys[is_full].flat)
        first = spellings[~spellings.index.duplicated()]
        self.names, self.index = list(first), first.index  # `index` finds a strategy by its key.
        require_names(self.names)
        # A line that names none of these strategies is a note or a total.
        self.rows = np.flatnonzero(is_row & pd.DataFrame(self.keys).isin(self.index).any(axis=1))
        # `met[side, row]` is the place of a strategy in `names`.
        self.met = self.index.get_indexer(pd.Index(keys[self.rows].ravel())).reshape(-1, 2).T
        if self.start:
            is_unheaded = (sheet.is_number & (header == ""))[self.rows, max(sides + kinds) :]
            self._refuse(is_unheaded.any(axis=1), "the row has a value under no heading")
        is_short = (sheet.widths[self.rows] <= max(kinds)) | (self.met < 0).any(axis=0)
        self._refuse(is_short, f"the row lacks a name, or a value for {self._called(kinds)}")

    def table(self) -> Table:
        """Return the table of the columns of counts, or else of the one column of results."""
        found = defaultdict(list)
        for column, kind in self.kinds.items():
            found["losses" if kind == "wins" and self._is_opponents(column) else kind].append(
                column
            )
        counts = {kind: found[kind][0] for kind in COUNTS if len(found[kind]) == 1}
        has_counts = "wins" in counts and counts.keys() & {"losses", "games"}
        if has_counts and self.options.total is None and max(len(found[k]) for k in COUNTS) == 1:
            return self._of_counts(counts)
        games = found["games"]
        results = [column for column in self.kinds if column not in games]
        if found["winner"]:  # Beside a winner and a loser, a number may say how often that was.
            results, games = list(self.kinds) if self.sides[0] in results else found["winner"], []
        if len(results) > 1 or len(games) > 1:
            raise InputError(
                f"{self._called(results + games)} all hold results. --column NAME takes one, in "
                "which a draw must count as half a win, and --ignore NAME leaves one out"
            )
        [column], kind, values = results, self.kinds[results[0]], self.options.values
        if self._is_opponents(column) != (kind == "losses"):
            self.sides, self.met = self.sides[::-1], self.met[::-1]
        is_scaled = kind == "win rate" or games or values  # Then a 1 or a 0 is no single game.
        has_values = is_scaled and self.sheet.is_number[self.rows, column].any()
        if (kind == "winner" or not has_values) and (log := self._of_games(column)):
            return log
        if values == "counts":
            return self._of_counts(dict(zip(("wins", "games"), results + games, strict=False)))
        if not (values or kind == "win rate" or (kind == "result" and not games)):
            raise InputError(
                f"{self._called(results)} may be counts of wins (--values counts), or rates "
                "(--values fractions or percent)"
            )
        return self._of_values(column, games)

    def _of_games(self, column: int) -> Table | None:
        """Return the counts of a row per game, or None if the column holds other numbers."""
        cells = pd.Index(self.keys[self.rows, column])
        is_winner = self.kinds[column] == "winner"
        # A side's heading, such as `white`, may stand for the winner's name.
        words = DRAWS | {key(self.headings[side]): 1 - at for at, side in enumerate(self.sides)}
        if "winner_seat" in self.headings:  # Our records leave an unfinished round's winner out.
            words[""] = 0.5
        is_won, is_lost = self.met == self.index.get_indexer(cells)
        has_names = is_winner or (any(is_won | is_lost) and not cells.isin(OUTCOMES | words).all())
        if not has_names and all(is_won | is_lost):
            raise InputError(
                f"{self._called([column])} may name the winner, or say whether the first has won. "
                "Head it winner in the first case, and give the players other names in the second"
            )
        shares = np.array(cells.map(words if has_names else words | OUTCOMES), float)
        if has_names:
            shares[is_won], shares[is_lost] = 1, 0
        is_unknown = np.isnan(shares)
        if not is_winner and self.sheet.is_number[self.rows[is_unknown], column].any():
            return None
        self._refuse(is_unknown, f"{self._called([column])} must name one of them, or say draw")
        self.read.append(column)
        # A game with a winner's name is listed once, but one with `win` or `loss` perhaps twice.
        results = np.equal.outer([1, 0, 0.5], shares)
        return self._added_up(results, "game", 1e-12 if cells.isin(OUTCOMES).any() else 0)

    def _of_counts(self, columns: dict[str, int]) -> Table:
        """Return the counts in columns of wins, and of losses or games, and perhaps draws."""
        counts = pd.DataFrame({kind: self._numbers(columns[kind], True) for kind in columns})
        is_whole = ((counts >= 0) & (counts % 0.5 == 0)).all(axis=1)
        self._refuse(counts.any(axis=1) & ~is_whole, "each count must be a number of games, or 0")
        *results, games = counts.reindex(columns=COUNTS).fillna(0).to_numpy(copy=True).T
        if "games" in columns:  # The other games are the losses or, if those are given, the draws.
            rest = games - sum(results)
            self._refuse(rest != 0 if len(columns) == 4 else rest < 0, "the games do not add up")
            results[2 if "losses" in columns else 1] += rest
        return self._added_up(results)

    def _of_values(self, column: int, games_at: list[int]) -> Table:
        """Return the win rates or payoffs in a column. Win rates with games are counts."""
        values = self._numbers(column)
        games = self._numbers(games_at[0], True) if games_at else 1
        is_given = (games != 0) & ~np.isnan(values)
        times = self._summed(is_given)
        if (times * times.T).any():  # If pairs are listed both ways, a lone gap is a lost value.
            self._refuse(((times == 0) & (times.T > 0))[*self.met], "expected a number")
        means = self._summed(values * is_given) / np.where(times, times, np.nan)
        table = self._table(means, "pair")
        table.caption = f"{self.kinds[column]} {self.headings[column]}"
        table.is_signed = "%" in "".join(self.sheet.cells[self.rows, column])
        if games_at and (total := total_of(table, self.options)):
            self._refuse(is_given & ~(games > 0), "expected a number of games")
            self._refuse((values < 0) | (values > total), f"a win rate is from 0 to {total:g}")
            results = np.array([values, total - values, 0 * values]) * games / total
            return self._added_up(results, rounding=TOLERANCE / 2)
        if not self.options.average:
            differs = is_given & ~np.isclose(values, means[*self.met], rtol=1e-9, atol=0)
            self._refuse(differs, "the pair is listed with two values. --average averages them")
        return table

    def _added_up(
        self, results: Iterable[Floats], unit: str = "pair", rounding: float = 1e-12
    ) -> Table:
        """Return the counts from each row's wins, losses and draws.

        Rows add up. But if the rows of `a` against `b` mirror those of `b` against `a` throughout,
        to within `rounding`, they are the same games seen from both sides, and count once. With a
        `rounding` of 0 they are never taken so.
        """
        wins, losses, draws = map(self._summed, results)
        games = wins + losses + draws
        is_twice = (games * games.T > 0) & (rounding > 0 and self.options.values != "counts")
        rates = (wins + draws / 2) / np.where(is_twice, games, np.nan)
        mirrored = np.isclose(games, games.T) & (np.abs(rates + rates.T - 1) <= rounding)
        if not self.options.average:
            # The same games look different from their two sides if draws have passed for losses.
            may_hide_draws = (games == games.T) & (rates + rates.T <= 1) & (draws == 0)
            is_twice &= 2 * mirrored.sum() > is_twice.sum() or may_hide_draws[is_twice].all()
            self._refuse(
                (is_twice & ~mirrored)[*self.met],
                "the two rows of this pair disagree, but may tell of the same games. "
                "--average averages the two; --values counts adds all rows up, as different games",
            )
        table = self._table((wins + losses.T) / (1 + is_twice), unit)
        if is_twice.any():
            table.notes.append("the two sides' rows as the same games")
        table.draws = (draws + draws.T) / (1 + is_twice)
        return table

    def _table(self, values: Floats, unit: str) -> Table:
        def place(*pair: int) -> str:
            is_theirs = np.isin(self.met, pair).all(axis=0) & np.not_equal(*self.met)
            if is_theirs.any():
                return self._place(is_theirs)
            return " against ".join(brief(self.names[index]) for index in pair)

        unused = [text for c, text in enumerate(self.headings) if c not in self.sides + self.read]
        sides = self._called(self.sides, "against")
        notes = [f"a row per {unit}, {sides}, with results in {self._called(self.read)}"]
        return Table(self.names, values, notes + left_out(unused), place)

    def _is_opponents(self, column: int) -> bool:
        """Return whether a heading such as `p2 wins` makes the column the opponent's."""
        ours, theirs = (_words(self.headings[side]) for side in self.sides)
        words = _words(re.split(r"(?i)vs|against", self.headings[column])[0])
        return len(words) > 1 and any(
            word not in ours and (word in theirs or SECOND.fullmatch(word)) for word in words
        )

    def _numbers(self, column: int, are_counts: bool = False) -> Floats:
        """Return a column's numbers, with NaN for a gap and for a strategy against itself."""
        self.read.append(column)
        cells, is_own = self.sheet.cells[self.rows, column], np.equal(*self.met)
        values = np.where(is_own, np.nan, numbers(cells, are_counts))
        is_faulty = np.isnan(values) & ~is_own & ~np.vectorize(is_gap)(cells)
        self._refuse(is_faulty, f"expected a number, not {brief(cells[is_faulty.argmax()])}")
        return values

    def _summed(self, values: Floats | Mask) -> Floats:
        """Return the matrix [player, opponent] of the rows' values, added up for each pair."""
        totals = np.zeros((len(self.names),) * 2)
        np.add.at(totals, tuple(self.met), np.nan_to_num(values * np.not_equal(*self.met)))
        return totals

    def _called(self, columns: Iterable[int], last: str = "and") -> str:
        return listed([brief(self.headings[column]) for column in columns], last)

    def _refuse(self, is_faulty: Any, problem: str) -> None:
        """Raise an error about the first row that the mask marks as faulty, if there is one."""
        if is_faulty.any():
            raise InputError(f"{self._place(is_faulty)}: {problem}")

    def _place(self, is_meant: Mask) -> str:
        row = self.rows[is_meant.argmax()]
        names = " against ".join(map(brief, self.sheet.cells[row, self.sides]))
        return f"{self.sheet.places[row]}, {names}"
