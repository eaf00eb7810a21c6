"""Finds a list of pairs, and tells from its headings what each column holds."""

from itertools import combinations, takewhile
from typing import NamedTuple

from unolab.experiments.tools.solve.reading.cells import (
    Line,
    is_number,
    is_text,
    key,
    vocabulary,
    words,
)

TOP, SAMPLED = 50, 2000  # lines: among which the header stands, and by which a column is judged

FIRST = vocabulary("a i x white home hero row left first one own my winner")
SECOND = vocabulary("b j y black away villain column col right second two loser other their")
OPPONENT = vocabulary("opponent opponents opp enemy rival against vs versus gegner adversaire")
PLAYER = vocabulary(
    "player p deck strategy agent team bot model engine name character fighter policy"
)
RATE = vocabulary(
    "rate % pct percent percentage prob probability p chance share fraction frac ratio"
)
KINDS = {
    "draws": vocabulary("draw draws drawn drew tie ties tied d t remis unentschieden nuls empates"),
    "losses": vocabulary("loss losses lost lose loses l defeats niederlagen défaites derrotas"),
    "wins": vocabulary("win wins won winning w victories beats siege victoires victorias"),
    "win rate": vocabulary("winrate winrates wr winpct winprob pwin"),
    "score": vocabulary("score points pts"),
    "value": vocabulary("value payoff result outcome utility reward matchup ev margin advantage"),
    "games": vocabulary("games n matches played total rounds count samples sample gp spiele"),
}
NOT_VALUES = vocabulary(
    "error err se std sd stderr ci low high lower upper elo rating rank overall"
)
LABELS = vocabulary(
    "id index unnamed no nr seed year date season week round match game time note notes remark "
    "remarks comment comments"
)
RATES = {"wins": "win rate", "losses": "loss rate", "draws": "draw rate"}
THEIRS = {"wins": "losses", "losses": "wins", "win rate": "loss rate", "loss rate": "win rate"}
THEIRS |= {kind: f"their {kind}" for kind in ("score", "value", "other")}


class PairList(NamedTuple):
    headings: list[str]  # blank if there is no header
    rows: list[Line]
    sides: tuple[int, int]  # the columns of the player and of the opponent


def listing_of(lines: list[Line], wanted: bool = False) -> PairList | None:
    """Two columns of names that recur in each other, and numbers beside them."""
    wide = [index for index, line in enumerate(lines[:TOP]) if len(line.cells) > 2]
    with_numbers = [index for index in wide if any(map(is_number, lines[index].cells))]
    headers = [
        index
        for index in wide
        if index not in with_numbers
        and any(_kind(words(cell)) for cell in filter(is_text, lines[index].cells))
    ]
    for index in [*reversed(headers[:3]), *(i - 1 for i in with_numbers[:3])]:
        is_header = index in wide and index not in with_numbers
        if found := _listing(lines[index].cells if is_header else [], lines[index + 1 :], wanted):
            names = {key(row.cell(place)) for row in found.rows[:SAMPLED] for place in found.sides}
            skipped = (line for line in lines[: index + (not is_header)])
            if not any(all(key(line.cell(p)) in names for p in found.sides) for line in skipped):
                return found
    return None


def _listing(headings: list[str], lines: list[Line], wanted: bool) -> PairList | None:
    sample = [line for line in lines[:SAMPLED] if any(map(is_number, line.cells[:20]))]
    if not sample or len(sample[0].cells) < 3:
        return None
    if headings and len(headings) + 1 == len(sample[0].cells) and sample[0].cells[0] == "1":
        headings = ["", *headings]  # R numbers the rows, and leaves out the corner
    has_header, headings = bool(headings), headings or [""] * len(sample[0].cells)
    said = list(map(words, headings[:20]))
    columns = [{key(line.cell(place)) for line in sample} - {""} for place in range(len(said))]
    for names in columns[:3]:
        if len(names) == len(sample) and sum(key(heading) in names for heading in headings) > 1:
            return None  # they name the rows of a matrix

    def fitness(sides: tuple[int, int]) -> tuple[bool, int, int]:
        one, other = (columns[place] for place in sides)
        called = sum(_is_side(said[place]) for place in sides)
        are_text = all(2 * sum(map(is_text, names)) > len(names) for names in (one, other))
        are_mixed = has_header and all(any(map(is_text, names)) for names in (one, other))
        are_named = called == 2 and sum(bool(each) and not _kind(each) for each in said) <= 3
        are_named = are_named and (len(sample) > 2 or any(len(headings[p]) > 1 for p in sides))
        recur = len(one & other) or (called == 2 and has_header)
        return wanted or (bool(recur) and (are_text or are_mixed or are_named)), called, recur

    places = [place for place, heading in enumerate(said) if not _kind(heading) and columns[place]]
    sides = max(combinations(places, 2), key=fitness, default=None)
    if sides is None or not fitness(sides)[0]:
        return None
    if not has_header and not wanted and sides[1] > 2:
        return None
    names = {key(line.cell(place)) for line in sample for place in sides}
    rows = [line for line in lines if line.cells != headings and _is_pair(line, sides, names)]
    first, second = sorted(sides, key=lambda place: _lateness(said[place]))
    return PairList(headings, rows, (first, second))


def _is_pair(line: Line, sides: tuple[int, int], names: set[str]) -> bool:
    """Notes and totals are not."""
    one, other = (line.cell(place) for place in sides)
    if key(one) in ("total", "totals", "sum") and not is_text(other):
        return False
    has_name = len(line.cells) > 1 and any(key(cell) in names for cell in line.cells)
    return has_name or any(map(is_number, line.cells))


def _is_side(said: list[str]) -> bool:
    return not (FIRST | SECOND | OPPONENT | PLAYER).isdisjoint(said)


def _lateness(said: list[str]) -> tuple[bool, int, int]:
    """Sorts a player before the opponent, `a` before `b`, and `player 1` before `player 2`."""
    lean = (not SECOND.isdisjoint(said)) - (not FIRST.isdisjoint(said))
    return not OPPONENT.isdisjoint(said), lean, next((int(w) for w in said if w.isdecimal()), 0)


def _kind(said: list[str]) -> str | None:
    kind = next((kind for kind, known in KINDS.items() if not known.isdisjoint(said)), None)
    if kind in ("wins", "losses", "draws") and not RATE.isdisjoint(said):
        is_player = "p" in said and any(word.isdecimal() for word in said)  # as in `p1 wins`
        return kind if is_player and len(RATE.intersection(said)) == 1 else RATES[kind]
    if said == ["p"] or (kind in (None, "score") and (RATE - {"p"}).intersection(said)):
        return "win rate"
    return kind


def roles(listing: PairList) -> dict[str, list[int]]:
    """The columns of numbers by what they hold, as the player sees it."""
    player, opponent = (set(words(listing.headings[place])) for place in listing.sides)
    ours, theirs = player - opponent, (opponent - player) | OPPONENT
    found: dict[str, list[int]] = {}
    for place, heading in enumerate(listing.headings):
        said = words(heading)
        kind = _kind(said)
        is_aside = not (NOT_VALUES if kind else NOT_VALUES | LABELS).isdisjoint(said)
        is_index = not said and place < min(listing.sides)
        cells = (line.cell(place) for line in listing.rows)
        has_numbers = any(
            is_number(cell[:1] if kind else cell) or is_number(cell) for cell in cells
        )
        if has_numbers and not (place in listing.sides or is_aside or is_index):
            subject = takewhile(lambda word: word not in ("vs", "versus", "against"), said)
            is_theirs = next((word in theirs for word in subject if word in ours | theirs), False)
            kind = kind or "other"
            found.setdefault(THEIRS.get(kind, kind) if is_theirs else kind, []).append(place)
    return found
