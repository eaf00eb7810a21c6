"""What Gaur, *How long is a game of Uno?* (arXiv:2610.14076), reports of the family of 48."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.style import BLUE, GREY, SKY, VERMILION
from unolab.experiments.framework.report.parts import Chart, Section, drawing
from unolab.experiments.match.result import MatchResult
from unolab.experiments.reproduce.claim import Comparison, Finding, Runs
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.result import TwoPlayerResult

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

PAPER = "paper"  # the bundled config
PUBLISHED = Interval(0.6279, 0.6246, 0.6312, standard_error=0.0017)
ROUNDS_A_PAIR, ROUNDS_A_CELL = 80_000, 20_000  # the paper's, with two players and with four
FRESH_ROUNDS, ROUNDS_A_MATCH = 10_000_000, 1_000_000  # ours


def equilibrium(runs: Runs) -> Finding:
    tournament: TwoPlayerResult = runs.result("tournament", PAPER)
    champion = next(iter(tournament.equilibrium))
    # Fresh deals, because those that picked the winner would flatter it.
    config = {"experiment": "match", "strategies": [champion, "random"], "rounds": FRESH_ROUNDS}
    match: MatchResult = runs.result(
        "match", config | {"sample_rounds": ROUNDS_A_PAIR}, fresh_deals=True
    )
    measured = match.win_rates[0]
    error = math.hypot(PUBLISHED.standard_error, measured.standard_error)
    own = tournament.win_rate("gaur-2p", tournament.equilibrium)
    comparisons = [
        Comparison(
            "equilibrium-win-rate", PUBLISHED.estimate, measured.estimate, error, 5e-5, ".2%"
        ),
        # One half exactly if gaur-2p is the equilibrium, and significantly less if it is not.
        Comparison("gaur-2p-vs-equilibrium", 0.5, own.estimate, own.standard_error, 1e-9, ".2%"),
        *_naming_colors(tournament),
    ]
    subject = "It" if len(tournament.equilibrium) == 1 else "Its main strategy"
    habits = ", and ".join(tournament._describe(champion).lower().rsplit(", ", 1))
    gap = abs(PUBLISHED.estimate - measured.estimate) / error
    headline = (
        f"The equilibrium is {tournament._equilibrium_in_words()}. {subject} {habits} "
        f"Against random it wins {measured:.2%} of {match.rounds:,} fresh rounds. "
        f"The published {PUBLISHED.estimate:.1%} ± {PUBLISHED.high - PUBLISHED.estimate:.1%} "
        f"is a sample of {ROUNDS_A_PAIR:,} rounds, and lies {gap:.1f} standard errors away."
    )
    return Finding(headline, comparisons, [tournament._certificate_section(), *_spread(match)])


def _naming_colors(tournament: TwoPlayerResult) -> list[Comparison]:
    """The paper's 51% and 58%, to more digits: each is the mean of 24 cells of its matrix."""
    rows = {(row["parameter"], row["value"]): row for row in tournament.effects.to_dict("records")}
    comparisons = []
    for name, value, published in (("any-color", "false", 0.5121), ("best-color", "true", 0.5842)):
        if row := rows.get(("best_color", value)):
            ours = (row["win_rate_high"] - row["win_rate_low"]) / 4  # t is 2 at 64 blocks
            error = math.hypot(ours, _binomial_error(published, 24 * ROUNDS_A_PAIR))
            comparisons.append(
                Comparison(f"{name}-mean-win-rate", published, row["win_rate"], error, 5e-5, ".2%")
            )
    return comparisons


def _spread(match: MatchResult) -> list[Section]:
    rates, measured = match.sample_win_rates, match.win_rates[0].estimate
    if len(rates) < 2:
        return []
    reaching = sum(rate >= PUBLISHED.estimate for rate in rates)
    text = (
        f"Cut into samples of the paper's size, the fresh rounds give from {min(rates):.1%} to "
        f"{max(rates):.1%}; {reaching} of the {len(rates)} reach the published figure."
    )
    chart = Chart(
        "samples",
        drawing(samples, rates, ROUNDS_A_PAIR, measured, PUBLISHED),
        "The curve is the spread that the paper's standard error implies around our measurement.",
    )
    return [Section("The spread of samples", text, charts=[chart], brief=True)]


def samples(
    sheet: "Sheet", rates: Sequence[float], rounds: int, measured: float, published: Interval
) -> None:
    """Paint our samples of the paper's size, and where the paper's own sample fell."""
    axes, error = sheet.axes, published.standard_error
    _, edges, bars = axes.hist(rates, "auto", color=SKY, rwidth=0.94)
    grid = np.linspace(measured - 4 * error, measured + 4 * error, 200)
    density = np.exp(-(((grid - measured) / error) ** 2) / 2) / (error * np.sqrt(2 * np.pi))
    expected = density * len(rates) * (edges[1] - edges[0])
    entries = {
        "our samples": bars,
        "the paper's standard error": axes.plot(grid, expected, color=GREY, linewidth=0.8)[0],
        f"measured, {measured:.2%}": axes.axvline(measured, color=BLUE, linewidth=1.8),
        f"published, {published.estimate:.1%}": axes.axvline(
            published.estimate, color=VERMILION, linestyle="--"
        ),
    }
    sheet.x_axis(f"win rate against random in {rounds:,} rounds", "percent")
    sheet.y_axis("samples", "whole")
    sheet.legend(entries)


def four_player(runs: Runs) -> Finding:
    """The paper's protocol, and then a long run among the few that it leaves in the race."""
    survey: ManyPlayerResult = runs.result("survey", "four-player", {"rounds": ROUNDS_A_CELL})
    champion = survey.strategies[survey._index("gaur-4p")]
    threats = [name for name in survey.strategies if survey.win_rate(name, champion).high >= 0.25]
    finalists = {"strategies": [champion, *threats, *survey.stable_fields], "baseline": champion}
    final: ManyPlayerResult = runs.result("final", "four-player", finalists, fresh_deals=True)
    rival = final.fields.set_index("field")["best_deviant"].dropna().get(champion, champion)
    guest, host = _among(runs, "gaur-2p", "gaur-4p"), _among(runs, "gaur-4p", "random")

    comparisons = [Comparison("gaur-4p-is-stable", 1, float(champion in final.stable_fields), 0)]
    for name, published, rounding, ours in (
        ("gaur-4p-best-deviant", 0.2504, 5e-5, final.win_rate(rival, champion)),
        ("gaur-2p-among-gaur-4p", 0.236, 5e-4, guest),
        ("gaur-4p-among-random", 0.328, 5e-4, host),
    ):
        error = math.hypot(_binomial_error(published, ROUNDS_A_CELL), ours.standard_error)
        comparisons.append(Comparison(name, published, ours.estimate, error, rounding, ".2%"))
    headline = (
        f"With four players, {survey.config.rounds:,} rounds a cell leave {len(final.strategies)} "
        f"strategies in the race. After {final.config.rounds:,} fresh rounds a cell among those, "
        f"{final._stability_in_words}; this is {final._overall_verdict}. "
        f"gaur-4p wins {host:.2%} against three random; gaur-2p wins {guest:.2%} in its field."
    )
    return Finding(headline, comparisons, [final._stability_section()])


def _among(runs: Runs, deviant: str, field: str) -> Interval:
    config = {"experiment": "match", "strategies": [deviant, field], "players": 4}
    match: MatchResult = runs.result(
        f"{deviant} among {field}", config, {"rounds": ROUNDS_A_MATCH}, fresh_deals=True
    )
    return match.win_rates[0]


def _binomial_error(rate: float, rounds: int) -> float:
    """The paper's rounds are independent."""
    return math.sqrt(rate * (1 - rate) / rounds)
