"""Read a list: a table with a row for each pair of strategies, or for each game.

Two columns of names are the list's *sides*: the player and the opponent. Which other column holds
the results is never guessed. A column is read only if its heading is in `HEADINGS`, or if
`--column` names it. The result is a `Table`, whose numbers `rates.py` interprets.
"""

import re
from collections.abc import Iterable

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
SECOND = re.compile(r"opponent|opp|vs|versus|against|b|j|2|black|away|loser")
SIDE = re.compile(
    rf"{SECOND.pattern}|player|p|strategy|deck|team|bot|agent|model|seat|[aci\d]|white|home"
)
# What a game's result may say in place of a name, with the player's share of the win.
DRAWS = dict.fromkeys(("draw", "tie", "1/2-1/2", key("½-½")), 0.5)
OUTCOMES = {
    "win": 1,
    "w": 1,
    "1-0": 1,
    "1": 1,
    "loss": 0,
    "l": 0,
    "0-1": 0,
    "0": 0,
    "d": 0.5,
    "0.5": 0.5,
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

    They are the two that are headed as sides, or else the two whose texts overlap.
    """
    words = [[word for word in _words(text) if word != "name"] for text in headings]
    if ["winner"] in words and ["loser"] in words:
        return [words.index(["winner"]), words.index(["loser"])]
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
    # Of `player` and `player id`, the column of text is taken.
    choices = [x for x in headed if names[x]], headed, list(filter(shares_names, found))
    found = next((choice for choice in choices if len(choice) > 1), [])
    return sorted(found, key=lambda c: (any(map(SECOND.fullmatch, words[c])), "1" in words[c]))


class _List:
    """The rows of a list, matched to their strategies, and the ways to read their results."""

    def __init__(
        self,
        sheet: Sheet,
        start: int,
        headings: list[str],
        sides: list[int],
        kinds: dict[int, str],
        options: Options,
    ) -> None:
        self.sheet, self.headings, self.options = sheet, headings, options
        self.sides, self.kinds, self.used = (
            sides,
            kinds,
            list(sides),
        )  # `used` are the columns read.
        if len(sides) > 2:
            raise InputError(
                f"{self._called(sides)} all hold names, and `solve` is for games of two sides. "
                "--ignore NAME leaves out a column that is no side"
            )
        # A line is a note or a total unless it has a result, or the name of someone who has one.
        is_row = (sheet.cells != sheet.cells[start - 1]).any(axis=1)  # The header may be repeated.
        is_row[:start] = False
        keys, results = sheet.keys[:, sides], sheet.is_number[:, list(kinds)]
        if "winner" in kinds.values() or not results[is_row].any():
            results = sheet.cells[:, list(kinds)] != ""
        is_full = is_row & (keys != "").all(axis=1) & results.any(axis=1)
        spelled = pd.Series(sheet.cells[:, sides][is_full].flat, keys[is_full].flat)
        self.spelled = spelled[~spelled.index.duplicated()]  # Each name as first typed, by its key.
        require_names(self.spelled)
        has_name = pd.DataFrame(sheet.keys).isin(self.spelled.index).any(axis=1)
        met = self.spelled.index.get_indexer(keys.ravel()).reshape(-1, 2)
        self.rows = np.flatnonzero(is_row & has_name)
        self.met = met[self.rows].T  # [side, row]: the strategies, by their place in `spelled`.
        is_unheaded = sheet.cells[start - 1] == "" if start else False
        is_long = (sheet.is_number & is_unheaded)[self.rows, max(*sides, *kinds) :].any(axis=1)
        self._refuse(is_long, "the row has a value under no heading")
        is_short = (sheet.widths[self.rows] <= max(kinds)) | (self.met < 0).any(axis=0)
        self._refuse(is_short, f"the row lacks a name, or a value for {self._called(kinds)}")

    def table(self) -> Table:
        """Return the table that the columns of results make."""
        found: dict[str, list[int]] = {}
        for column, kind in self.kinds.items():
            is_losses = kind == "wins" and self._is_opponents(column)
            found.setdefault("losses" if is_losses else kind, []).append(column)
        counts = {kind: found[kind] for kind in COUNTS if kind in found}
        has_counts = "wins" in counts and counts.keys() & {"losses", "games"}
        if has_counts and self.options.total is None and max(map(len, counts.values())) == 1:
            return self._of_counts({kind: columns[0] for kind, columns in counts.items()})
        games = found.pop("games", [])
        results = [column for each in found.values() for column in each]
        if "winner" in found:  # Beside a winner and a loser, a number may say how often that was.
            results = list(self.kinds) if self.sides[0] in self.kinds else found["winner"]
            games = []
        if len(results) > 1 or len(games) > 1:
            raise InputError(
                f"{self._called(results + games)} all hold results. --column NAME takes one, in "
                "which a draw must count as half a win, and --ignore NAME leaves one out"
            )
        [column], kind, values = results, self.kinds[results[0]], self.options.values
        if kind != "winner" and self._is_opponents(column) != (kind == "losses"):
            self.sides, self.met = self.sides[::-1], self.met[::-1]
        has_numbers = self.sheet.is_number[self.rows, column].any()
        may_be_log = (
            kind == "winner" or not has_numbers or not (kind == "win rate" or games or values)
        )
        if may_be_log and (log := self._of_games(column)):
            return log
        if values == "counts":
            return self._of_counts(dict(zip(("wins", "games"), results + games, strict=False)))
        if not values and (
            kind in COUNTS or kind == "another rate" or (games and kind == "result")
        ):
            raise InputError(
                f"{self._called(results)} may be counts of wins (--values counts), or rates "
                "(--values fractions or percent)"
            )
        return self._of_values(column, games)

    def _of_games(self, column: int) -> Table | None:
        """Return the counts of a row per game, or None if the column holds other numbers."""
        cells = pd.Series(self.sheet.keys[self.rows, column])
        is_won, is_lost = self.met == self.spelled.index.get_indexer(cells)
        is_winner = self.kinds[column] == "winner"
        # A side's heading, such as `white`, may stand for the winner's name.
        words = {key(self.headings[side]): 1 - place for place, side in enumerate(self.sides)}
        if "winner_seat" in self.headings:  # Our records leave an unfinished round's winner out.
            words[""] = 0.5
        if is_winner or (not cells.isin(OUTCOMES | DRAWS).all() and (is_won | is_lost).any()):
            shares = np.select([is_won, is_lost], [1, 0], cells.map(words | DRAWS))
        else:
            shares = cells.map(words | DRAWS | OUTCOMES).to_numpy()
        if not is_winner and self.sheet.is_number[self.rows, column][np.isnan(shares)].any():
            return None
        self._refuse(
            np.isnan(shares), f"{self._called([column])} must name one of them, or say draw"
        )
        self.used.append(column)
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
        def place(player: int, opponent: int) -> str:
            if (
                is_theirs := np.isin(self.met, (player, opponent)).all(axis=0)
                & np.not_equal(*self.met)
            ).any():
                return self._place(is_theirs)
            return " against ".join(map(brief, self.spelled.iloc[[player, opponent]]))

        unused = [text for column, text in enumerate(self.headings) if column not in self.used]
        sides = self._called(self.sides, "against")
        notes = [f"a row per {unit}, {sides}, with results in {self._called(self.used[2:])}"]
        return Table(list(self.spelled), values, notes + left_out(unused), place)

    def _is_opponents(self, column: int) -> bool:
        """Return whether a heading such as `p2 wins` makes the column the opponent's."""
        ours, theirs = (_words(self.headings[side]) for side in self.sides)
        words = _words(re.split(r"(?i)vs|against", self.headings[column])[0])
        return len(words) > 1 and any(
            word not in ours and (word in theirs or SECOND.fullmatch(word)) for word in words
        )

    def _numbers(self, column: int, are_counts: bool = False) -> Floats:
        """Return a column's numbers, with NaN for a gap and for a strategy against itself."""
        self.used.append(column)
        cells, is_own = self.sheet.cells[self.rows, column], np.equal(*self.met)
        values = np.where(is_own, np.nan, numbers(cells, are_counts))
        is_faulty = np.isnan(values) & ~is_own & ~np.vectorize(is_gap)(cells)
        self._refuse(is_faulty, f"expected a number, not {brief(cells[is_faulty.argmax()])}")
        return values

    def _summed(self, values: Floats | Mask) -> Floats:
        """Return the matrix [player, opponent] of the rows' values, added up for each pair."""
        totals = np.zeros((len(self.spelled),) * 2)
        np.add.at(totals, tuple(self.met), np.nan_to_num(values * np.not_equal(*self.met)))
        return totals

    def _called(self, columns: Iterable[int], last: str = "and") -> str:
        return listed([brief(self.headings[column]) for column in columns], last)

    def _refuse(self, is_faulty: Mask, problem: str) -> None:
        """Raise an error about the first faulty row, if there is one."""
        if is_faulty.any():
            raise InputError(f"{self._place(is_faulty)}: {problem}")

    def _place(self, is_meant: Mask) -> str:
        row = self.rows[is_meant.argmax()]
        names = " against ".join(map(brief, self.sheet.cells[row, self.sides]))
        return f"{self.sheet.places[row]}, {names}"
