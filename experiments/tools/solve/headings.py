"""Find the header of a *list*, which is a table with a row for each pair or for each game.

Two columns of names are the list's *sides*: the player and the opponent. Which other columns hold
the results is never guessed. A column is read only if `KIND` knows its heading, or if `--column`
names it. The patterns here match a heading's plain words, as `_plain` gives them.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from unolab.engine.errors import InputError, brief
from unolab.experiments.framework.text import listed
from unolab.experiments.tools.solve.cells import TOP, Sheet, key
from unolab.experiments.tools.solve.rates import Options

# `SECOND` matches a word that marks the opponent's side, as in `player b` or `black`. `SIDE`
# matches a word in the heading of either side, as each word of `team 1` does.
SECOND = r"\b(?:opponent|opp|vs|versus|against|b|j|2|black|away)\b"
SIDE = rf"(?:{SECOND}|player|p|strategy|deck|team|bot|agent|model|seat|[aci\d]|white|home)"
# The name of each group is a kind of column. A rate or a count may say whose it is, as `p2 wins`
# does, but `winner seat` and `p value` are no results.
KIND = re.compile(
    rf"""(?P<winner> winner ) | (?P<result> result|outcome|pay\s?off|value )
    | (?:{SIDE}\s)* (?:
        (?P<win_rate> win\s?rate|wr
            | (?:win\s?rate|wr|win) \s? (?:%|pct|percent(?:age)?|prob(?:ability)?) )
        | (?P<another_rate> (?:loss|draw|tie)\s?(?:rate|%|pct) )
        | (?P<wins> w|wins?|won )
        | (?P<losses> l|loss|losses|lost )
        | (?P<draws> d|t|draws?|drawn|ties?|tied )
        | (?P<games> n|games(?:\s?played)?|matches|played|rounds|total )
    ) (?:\s{SIDE})*""",
    re.VERBOSE,
)
COUNTS = ("wins", "losses", "draws", "games")
OPPOSITE = {"wins": "losses", "losses": "wins"}


@dataclass
class Header:
    """A list's header, and what its columns hold."""

    line: int  # Its index in the sheet.
    headings: dict[int, str]  # By column, without those that are blank or that the user ignores.
    sides: list[int]  # The columns of the player and the opponent.
    results: dict[str, int]  # The column of each kind that is read.

    def called(self, columns: Iterable[int], last: str = "and") -> str:
        """Name these columns in a message."""
        return listed([brief(self.headings[column]) for column in columns], last)


def find_header(sheet: Sheet, options: Options) -> Header | None:
    """Return the first line that heads two sides and their results, or None if there is no list."""
    # This gets the headings of a line that has two sides but no known results, for the message.
    unread: list[str] = []
    for line, cells in enumerate(sheet.cells[:TOP]):
        headings = {c: text for c, text in enumerate(cells) if text and not options.ignores(text)}
        kinds = {c: kind for c in headings if (kind := _kind(headings[c], options.column))}
        sides = _sides(sheet, line, headings, kinds)
        if sides and {*kinds.values()} & {"winner", "result", "win_rate", "wins"}:
            return _with_results(Header(line, headings, sides, {}), kinds, options)
        # Over numbers, and with no results beside them, `a` and `b` head a matrix's columns.
        if sides and (len(cells[sides[0]]) > 1 or sheet.is_text[line + 1, sides].any()):
            unread = max(unread, list(map(brief, headings.values())), key=len)
    if unread:
        raise InputError(
            f"which of the columns {', '.join(unread[:TOP])} says how the first player fared? "
            "A list needs a header. Head that column win rate, payoff or winner, or name it with "
            "--column"
        )
    return None


def _plain(heading: str) -> str:
    """Return a heading's words in lower case, without a `name` at the end.

    For `p1WinRate` that is `p 1 win rate`, and for `Winner name` it is `winner`.
    """
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[^\W\d_]+|\d+|%", heading))
    return words.lower().removesuffix(" name")


def _kind(heading: str, chosen: str | None = None) -> str | None:
    """Return what a column holds, if its heading is known or is the one that the user has chosen.

    Beside a chosen column, only the counts that go with it are read.
    """
    kind = found.lastgroup if (found := KIND.fullmatch(_plain(heading))) else None
    # A chosen column whose heading says nothing certain is a plain `result`.
    if chosen and key(heading) == key(chosen):
        return kind if kind in ("winner", "win_rate", "wins") else "result"
    goes_with_it = not chosen or kind == "games" or (kind in COUNTS and _kind(chosen) == "wins")
    return kind if goes_with_it else None


def _sides(sheet: Sheet, line: int, headings: dict[int, str], kinds: dict[int, str]) -> list[int]:
    """Return the columns of names, the player's first, or none if this line heads no list.

    Four ways to find them are tried in order, and the first that finds two or more counts:
    columns of text with a side's heading, such as `player 1`; any columns with such a heading;
    the columns `winner` and `loser`; and columns that share some names in the next 1,000 lines.
    """
    plain, below = list(map(_plain, sheet.cells[line])), slice(line + 1, line + 1000)
    names = {
        column: set(sheet.keys[below, column][sheet.is_text[below, column]])
        for column in headings
        if column not in kinds
    }
    times = Counter(chain(*names.values()))
    headed = [c for c in names if re.fullmatch(rf"(?=.*[a-z]){SIDE}( {SIDE})*( id)?", plain[c])]
    choices = (
        [column for column in headed if names[column]],  # This picks `player` over `player id`.
        headed,
        [plain.index(word) for word in ("winner", "loser") if word in plain],
        # A line whose own cell comes again as a name is a row, and no header.
        [c for c in names if any(times[x] > 1 for x in names[c]) and not times[key(headings[c])]],
    )
    sides = next((choice for choice in choices if len(choice) > 1), [])
    # An opponent's heading goes last. Of `seat 0` and `seat 1`, that is the one with the 1.
    return sorted(sides, key=lambda c: (bool(re.search(SECOND, plain[c])), "1" in plain[c]))


def _with_results(header: Header, kinds: dict[int, str], options: Options) -> Header:
    """Fill in the columns to read: a winner, or else the counts, or else a single result.

    If all results are the opponent's, as under `p2 win rate`, the two sides change places.
    """
    if len(header.sides) > 2:
        raise InputError(
            f"{header.called(header.sides)} all hold names, and `solve` is for games of two sides. "
            "--ignore NAME leaves out a column that is no side"
        )
    theirs = [column for column in kinds if _is_opponents(header, column)]
    if all(column in theirs or kinds[column] in ("draws", "games") for column in kinds):
        header.sides.reverse()
    else:
        # The opponent's wins are the player's losses. Its other results are of no use as they are.
        kinds |= {column: OPPOSITE.get(kinds[column], "another_rate") for column in theirs}
    # `wanted` are the kinds to read. Apart from those in `beside`, there must be only one.
    wanted, beside = {*kinds.values()}, {"games"}
    if "winner" in wanted:  # Beside a winner and a loser, a number may say how often that was.
        wanted, beside = wanted if header.sides[0] in kinds else {"winner"}, set()
    elif "wins" in wanted and wanted & {"losses", "games"} and options.total is None:
        wanted = beside = set(COUNTS)
    columns = [column for column in kinds if kinds[column] in wanted]
    header.results = {kinds[column]: column for column in columns}
    if len(header.results) < len(columns) or len(wanted - beside) > 1:
        raise InputError(
            f"{header.called(columns)} all hold results. --column NAME takes one, in which a draw "
            "must count as half a win, and --ignore NAME leaves one out"
        )
    return header


def _is_opponents(header: Header, column: int) -> bool:
    """Return whether a column is the opponent's, as `p2 wins` is and `p1 wins vs p2` is not."""
    ours, theirs, words = (_plain(header.headings[c]) for c in (*header.sides, column))
    said = set(re.split("vs|against", words)[0].split()) - set(ours.split())
    return any(word in theirs.split() or re.match(SECOND, word) for word in said)
