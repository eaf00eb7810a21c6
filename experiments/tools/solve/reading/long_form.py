"""The table that a list of pairs makes, from its win rates or from its counts of games."""

from dataclasses import replace

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError, brief, unknown
from unolab.experiments.tools.solve.reading.cells import key
from unolab.experiments.tools.solve.reading.grid import hinted_wholes
from unolab.experiments.tools.solve.reading.headings import RATES, PairList, roles
from unolab.experiments.tools.solve.reading.pairs import Pairs
from unolab.experiments.tools.solve.reading.rates import SUM_TOLERANCE, whole_of
from unolab.experiments.tools.solve.reading.table import Choices, Table, only

Roles = dict[str, list[int]]

# In order of preference. The last ones tell how the opponent fared.
OURS = ("win rate", "score", "value", "wins", "other")
THEIRS = ("loss rate", "their score", "their value", "losses", "their other")


def table_of_pairs(listing: PairList, choices: Choices) -> Table:
    pairs = Pairs.of(listing)
    found = _clarified(pairs, _chosen(listing, roles(listing), choices.column), choices)
    if "wins" in found and found.keys() & {"losses", "games"} and choices.whole is None:
        return _counted(pairs, found, choices)
    role = next((role for role in OURS + THEIRS if role in found), None)
    if role is None:
        raise InputError("a row per pair needs a column of win rates, or of wins and losses")
    if role in THEIRS:
        pairs.players, pairs.opponents = pairs.opponents, pairs.players
    if choices.values == "counts" or (role == "wins" and choices.whole is None):
        return _counted(pairs, {**found, "wins": found[role], "losses": []}, choices)
    return _valued(pairs, role, found, choices)


def _chosen(listing: PairList, found: Roles, column: str | None) -> Roles:
    if column is None:
        return found
    places = {key(heading): place for place, heading in enumerate(listing.headings)}
    if (chosen := places.get(key(column))) is None or chosen in listing.sides:
        others = (name for p, name in enumerate(listing.headings) if p not in listing.sides)
        raise unknown("column", column, filter(None, others))
    its = next((role for role, places in found.items() if chosen in places), "value")
    kept = {
        role: [chosen] if role == its else places
        for role, places in found.items()
        if role in (its, "games") or (its in RATES and role in RATES)
    }
    return kept | {its: [chosen]}


def _clarified(pairs: Pairs, found: Roles, choices: Choices) -> Roles:
    """`win` may head a rate, and `score` a count: the numbers tell, or else the user."""

    def could_count(role: str) -> bool:
        values = np.nan_to_num(replace(pairs, used=set()).column(found[role][0], counted=True))
        return not pairs.is_signed(found[role][0]) and not (values % 0.5).any()

    found = dict(found)
    if any(role in found and not could_count(role) for role in RATES):
        found |= {RATES[role]: found.pop(role) for role in RATES if role in found}
    if "wins" not in found and "score" in found and could_count("score"):
        if "their score" in found:
            found["wins"], found["losses"] = found.pop("score"), found.pop("their score")
            found.pop("draws", None)  # they are in the scores
        elif "games" in found and choices.values is None:
            flags = "as points (--values counts)", "as win rates (--values percent or fractions)"
            only(dict.fromkeys(flags))
    return found


def _place(pairs: Pairs, places: list[int]) -> int:
    headings = [pairs.listing.headings[place] for place in places]
    if len(set(headings)) < len(places):
        raise InputError("each column of numbers needs a name of its own, such as wins or losses")
    flags = [f"by {brief(heading)} (--column {brief(heading)})" for heading in headings]
    return only(dict(zip(flags, places, strict=True)))


def _counted(pairs: Pairs, found: Roles, choices: Choices) -> Table:
    places = {role: _place(pairs, found[role]) for role in (*RATES, "games") if found.get(role)}
    counts = {role: pairs.column(place, counted=True) for role, place in places.items()}
    given = np.any([np.nan_to_num(count) for count in counts.values()], axis=0)
    for count in counts.values():
        pairs.refuse(given & np.isnan(count), "a count is missing. If there were none, write 0")
        pairs.refuse(count < 0, "a count is below zero")
    none = np.zeros(len(pairs.players))
    wins, losses, draws = (np.nan_to_num(counts.get(role, none)) for role in RATES)
    how = [", ".join(f"{role} from {pairs.called(place)}" for role, place in places.items())]
    if "games" in counts:
        rest = np.where(given, counts["games"], 0) - wins - losses - draws
        if "losses" not in counts:
            losses, rest = rest, np.minimum(rest, 0)
        elif "draws" not in counts and rest.any():
            draws, rest = rest, np.minimum(rest, 0)
            how.append("the other games as draws")
        pairs.refuse(rest != 0, "the results do not add up to the games")
    elif "losses" not in counts:  # they are the wins in the opponent's row
        listed = pairs.summed(~np.isnan(counts["wins"])) > 0
        pairs.refuse(
            (listed & ~listed.T)[pairs.players, pairs.opponents],
            "wins need the losses or the games. If they are no counts, say so with --values",
        )
        drawn = pairs.summed(draws)
        return replace(pairs.table(pairs.summed(wins), how), draws=(drawn + drawn.T) / 2)
    return _games(pairs, np.array([wins, losses, draws]), how, choices)


def _games(
    pairs: Pairs, results: Floats, how: list[str], choices: Choices, rounding: float = 1e-12
) -> Table:
    """Rows add up, unless those of the two sides tell of the same games."""
    wins, losses, draws = map(pairs.summed, results)
    games = wins + losses + draws
    both = (games > 0) & (games.T > 0)
    scores = (wins + draws / 2) / np.where(both, games, np.nan)
    mirrored = np.isclose(games, games.T) & (np.abs(scores + scores.T - 1) <= rounding)
    is_twice = choices.values != "counts" and (choices.average or (mirrored == both).all())
    # The same games look different from their two sides if the draws pass for losses.
    hides_draws = ((games == games.T) & (scores + scores.T <= 1) & (draws == 0))[both].all()
    is_doubtful = hides_draws or 2 * mirrored.sum() > both.sum()
    if is_doubtful and not is_twice and choices.values != "counts":
        pairs.refuse(
            (both & ~mirrored)[pairs.players, pairs.opponents],
            "the two rows of this pair disagree, but may tell of the same games. --average "
            "averages the two; --values counts adds all rows up, as different games",
        )
    if both.any():
        how = [*how, f"the two sides' rows {'as the same games' if is_twice else 'added up'}"]
    if (pairs.summed(results.sum(axis=0) > 0) > 1).any():
        how = [*how, "repeated rows added up"]
    times = np.where(both & is_twice, 2, 1)
    return replace(pairs.table((wins + losses.T) / times, how), draws=(draws + draws.T) / times)


def _valued(pairs: Pairs, role: str, found: Roles, choices: Choices) -> Table:
    place = _place(pairs, found[role])
    values, how = pairs.column(place), [f"values from {pairs.called(place)}"]
    if role in THEIRS:
        how[0] += ", as the opponent's"
    if role in ("win rate", "wins", "loss rate"):
        values = _with_draws(pairs, role, values, found, how)
    games = pairs.column(_place(pairs, found["games"]), True) if "games" in found else None
    played = np.ones(len(values), bool) if games is None else games != 0
    times = pairs.summed(given := played & ~np.isnan(values))
    one_sided = ((times == 0) & (times.T > 0))[pairs.players, pairs.opponents]
    pairs.refuse(played & one_sided & (times * times.T).any(), "expected a number")
    numbers = pairs.summed(values * given) / np.where(times, times, np.nan)
    heading = "win rate " * role.endswith("rate") + pairs.listing.headings[place]
    table = replace(
        pairs.table(numbers, how), wholes=hinted_wholes(heading, pairs.is_signed(place))
    )
    if games is not None and (whole := whole_of(table, choices)):
        pairs.refuse(given & ~(games > 0), "expected a number of games")
        pairs.refuse((values < 0) | (values > whole), f"a win rate must be from 0 to {whole:g}")
        shares = np.array([values / whole, 1 - values / whole, 0 * values])
        how[0] += f", out of {whole:g}"
        return _games(pairs, np.where(given, shares * games, 0), how, choices, SUM_TOLERANCE)
    means = numbers[pairs.players, pairs.opponents]
    apart = given & ~np.isclose(values, means, rtol=1e-9, atol=0)
    if not choices.average:
        pairs.refuse(apart, "the pair is listed again, with another value. --average averages them")
    return replace(table, how=table.how + ["repeated rows averaged"] * bool(apart.any()))


def _with_draws(pairs: Pairs, role: str, values: Floats, found: Roles, how: list[str]) -> Floats:
    """A draw is half a win."""
    suffix = {"wins": "draws"}.get(role, "draw rate")
    if suffix in found:
        how.append("a draw as half a win")
        return values + np.nan_to_num(pairs.column(_place(pairs, found[suffix]))) / 2
    if "draws" in found:
        raise InputError("a count of draws needs the wins too. --column takes one column alone")
    if role == "win rate" and "loss rate" in found:
        total = values + pairs.column(_place(pairs, found["loss rate"]))
        whole = 1 if np.nanmax(total) < 2 else 100
        pairs.refuse(total > whole * (1 + SUM_TOLERANCE), f"the rates add up to over {whole}")
        pairs.refuse(np.isnan(total) & ~np.isnan(values), "the opponent's rate is missing")
        how.append("what is neither won nor lost as half a win")
        return values + (whole - total) / 2
    return values
