"""The paper's figures on the length of a round, each beside a fresh measurement.

Where the paper gives no error, ours stands in for it, scaled to the paper's sample.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from unolab.experiments.framework.report.parts import Section
from unolab.experiments.length import published
from unolab.experiments.length.rows import Row, error_of
from unolab.experiments.length.shortest.constructions import fastest_deal
from unolab.experiments.length.shortest.solver import verify
from unolab.experiments.reproduce.claim import Comparison, Finding
from unolab.experiments.reproduce.runs import Runs

# Our samples, sized so that the four claims take about a minute on two cores.
LENGTH_ROUNDS = 200_000
LARGE_HAND_ROUNDS = 128
SHORTEST_DEALS = {2: 4000, 3: 400, 4: 150}  # by players
ENDGAME_ROUNDS = {10_000: 128, 100_000: 48, 1_000_000: 16}  # by hoard
EVEN_ENDGAME_ROUNDS = 2  # they all go the same way


def lengths(runs: Runs) -> Finding:
    comparisons: list[Comparison] = []
    sections: list[Section] = []
    for players, papers in _grouped(published.table("round_lengths"), "players"):
        sizes = [paper["hand_size"] for paper in papers]
        settings = {"players": [players], "hand_sizes": sizes, "rounds": LENGTH_ROUNDS}
        result = runs.result(f"{players} players", "lengths", settings)
        for paper, row in _matched(papers, result.rows):
            comparisons += _length_figures(paper, row, is_largest=row["hand_size"] == sizes[-1])
        if players == 4:
            sections += _charts(result, "lengths", "Round lengths with four players")
    return Finding("The length of a round under random play.", comparisons, sections)


def _length_figures(paper: Row, row: Row, is_largest: bool) -> Iterator[Comparison]:
    def compare(key: str, figure: float, digits: int) -> Comparison:
        error = error_of(row, key) * math.sqrt(row["rounds"] / published.LENGTH_ROUNDS)
        return _compare("lengths", row, key, figure, error, digits)

    digits = {"mean_turns": 2, "sd_turns": 2, "first_seat_wins": 4, "last_seat_wins": 4}
    yield from (compare(key, paper[key], places) for key, places in digits.items())
    players = row["players"]
    if is_largest and players in published.TURNS_PER_EXTRA_CARD:
        yield compare("turns_per_extra_card", published.TURNS_PER_EXTRA_CARD[players], 1)
    if players == 4:
        yield compare("tail_rate", published.TAIL_RATE_OF_FOUR, 3)
    elif row["hand_size"] == 7 and players == 2:
        yield compare("tail_rate", published.TAIL_RATE_OF_TWO, 3)
    elif row["hand_size"] == 7:
        low, high = published.TAIL_RATES_OF_THREE_TO_TEN
        middle = compare("tail_rate", (low + high) / 2, 3)
        name = f"{middle.name}-within-{low}-to-{high}"
        yield replace(middle, name=name, rounding=middle.rounding + (high - low) / 2)


def shortest(runs: Runs) -> Finding:
    comparisons: list[Comparison] = []
    for players, papers in _grouped(published.table("shortest"), "players"):
        sizes = [paper["hand_size"] for paper in papers]
        settings = {"players": [players], "hand_sizes": sizes, "rounds": SHORTEST_DEALS[players]}
        for paper, row in _matched(
            papers, runs.result(f"{players} players", "shortest", settings).rows
        ):
            error = row["sd_turns"] / math.sqrt(paper["deals"])
            comparisons.append(
                _compare("shortest", row, "mean_turns", paper["mean_turns"], error, 2)
            )
            comparisons.append(_share_at_bound(paper, row))
    for players, (size, turns) in published.BOUND_ATTAINED.items():
        name = f"shortest-{players}p-{size}-cards-constructed-deal"
        comparisons.append(Comparison(name, turns, verify(*fastest_deal(players, size)), 0))
    return Finding("The fewest turns in which a deal can end.", comparisons)


def _share_at_bound(paper: Row, row: Row) -> Comparison:
    """The shares are small and may be zero, so the two samples are pooled for the error."""
    theirs, ours = paper["deals"], row["rounds"]
    pooled = (paper["share_at_bound"] * theirs + row["share_at_bound"] * ours) / (theirs + ours)
    error = math.sqrt(pooled * (1 - pooled) * (1 / theirs + 1 / ours))
    comparison = _compare("shortest", row, "share_at_bound", paper["share_at_bound"], error, 4)
    # Counts this small are far from normal: half a deal is the usual correction for continuity.
    return replace(comparison, rounding=comparison.rounding + 0.5 / ours)


def large_hands(runs: Runs) -> Finding:
    comparisons: list[Comparison] = []
    results = {}
    for rule, papers in _grouped(published.table("large_hands"), "wild_draw_four"):
        settings = {
            "players": [paper["players"] for paper in papers],
            "hand_sizes": [paper["hand_size"] for paper in papers],
            "rounds": LARGE_HAND_ROUNDS,
            "rules.wild_draw_four": rule,
        }
        results[rule] = runs.result(rule, "large-hands", settings)
        for paper, row in _matched(papers, results[rule].rows):
            comparisons += _large_hand_figures(f"large-hands-{rule}", paper, row)
        for name, figure in published.THEORY[rule].items():
            theory, label = results[rule].summary["theory"][name], f"large-hands-{rule}-{name}"
            for source, tolerance in (("counting_law", 0), ("fluid_limit", 5e-6)):
                named = f"{label}-{source}".replace("_", "-")
                comparisons.append(Comparison(named, figure, theory[source], 0, tolerance, ".5f"))
    comparisons += _even_limits(results["restricted"])

    settings = {"players": [2], "hand_sizes": [1000], "rules.wild_draw_four": "free"}
    settings |= {"strategies": ["heuristic:hold_wilds=true:actions=-1"], "rounds": 1000}
    row = runs.result("holding wilds", "large-hands", settings).rows[0]
    figure, error = published.HOLDING_WILDS, row["turns_per_card_error"]
    comparisons.append(
        _compare("large-hands-holding-wilds", row, "turns_per_card", figure, error, 2)
    )
    sections = _charts(results["restricted"], "large-hands", "Large hands under the paper's rules")
    return Finding("Turns per card with thousands of cards in each hand.", comparisons, sections)


def _large_hand_figures(claim: str, paper: Row, row: Row) -> Iterator[Comparison]:
    error = paper["standard_error"]
    yield _compare(claim, row, "turns_per_card", paper["turns_per_card"], error, 5)
    # The paper's error of T tells how its sample compares with ours.
    scale = error / row["turns_per_card_error"] if row["turns_per_card_error"] else 0
    digits = 5 if paper["wild_draw_four"] == "free" else 4
    error = scale * row["left_per_loser_error"]
    yield _compare(claim, row, "left_per_loser", paper["left_per_loser"], error, digits)


def _even_limits(result: Any) -> Iterator[Comparison]:
    for row in result.limits:
        players = row["players"]
        if players in published.FITTED_LIMITS and "limit" in row:
            yield _compare("large-hands-fitted", row, "limit", *published.FITTED_LIMITS[players], 5)
            for name, figure, exact in (
                ("limit", published.EVEN_LIMIT, result.law.exact_limit(players)),
                ("loser-keeps", published.LOSER_KEEPS[players], result.law.left_per_loser(players)),
            ):
                yield Comparison(
                    f"large-hands-law-{players}p-{name}", figure, float(exact), 0, 0, ".5f"
                )


def endgame(runs: Runs) -> Finding:
    comparisons: list[Comparison] = []
    papers = [paper | {"hand_size": paper["hoard"]} for paper in published.table("endgame")]
    largest = {}  # by players, the row of the largest hoard
    for (hoard, is_odd), group in _grouped(
        [paper | {"run": (paper["hoard"], paper["players"] % 2)} for paper in papers], "run"
    ):
        settings = {
            "players": [paper["players"] for paper in group],
            "hand_sizes": [hoard],
            "rounds": ENDGAME_ROUNDS[hoard] if is_odd else EVEN_ENDGAME_ROUNDS,
        }
        if hoard != min(ENDGAME_ROUNDS):  # the model does not depend on the hoard
            settings["model_rounds"] = 0
        result = runs.result(f"{'odd' if is_odd else 'even'} {hoard}", "endgame", settings)
        for paper, row in _matched(group, result.rows):
            key, error = "turns_per_hoard_card", paper["standard_error"]
            comparisons.append(_compare("endgame", row, key, paper[key], error, 4))
            largest[row["players"]] = row
        for row in result.reduced_model:
            for form, figures in published.REDUCED_MODEL.items():
                figure, error = figures.get(row["players"]), published.REDUCED_MODEL_ERROR
                comparisons += (
                    [_compare("endgame-model", row, form, figure, error, 3)] if figure else []
                )
    for players, row in largest.items():
        if players in published.ODD_LIMITS:
            figure, error = published.ODD_LIMITS[players], error_of(row, "limit")
            comparisons.append(_compare("endgame", row, "limit", figure, error, 4))
    return Finding("Turns per hoarded Wild Draw Four, and the odd tables' limits.", comparisons)


def _compare(
    claim: str, row: Row, key: str, figure: float, error: float, digits: int
) -> Comparison:
    """`figure` was printed to that many decimal places, and `error` is its standard error."""
    cards = f"-{row['hand_size']}-cards" if "hand_size" in row else ""
    name = f"{claim}-{row['players']}p{cards}-{key.replace('_', '-')}"
    combined = math.hypot(error, error_of(row, key))
    measured = row.get(key, math.nan)  # under other rules it may have no meaning
    return Comparison(name, figure, measured, combined, 0.5 / 10**digits, f".{digits + 1}f")


def _grouped(papers: Sequence[Row], key: str) -> list[tuple[Any, list[Row]]]:
    ordered = sorted(papers, key=itemgetter(key))
    return [(value, list(group)) for value, group in groupby(ordered, itemgetter(key))]


def _matched(papers: Sequence[Row], rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    cell = itemgetter("players", "hand_size")
    return [(paper, row) for paper in papers for row in rows if cell(paper) == cell(row)]


def _charts(result: Any, prefix: str, title: str) -> list[Section]:
    charts = [chart for section in result.sections() for chart in section.charts]
    return [Section(title, charts=[c._replace(name=f"{prefix}-{c.name}") for c in charts])]
