"""What Gaur, *How long is a game of Uno?* (arXiv:2610.14076), reports of its 48 strategies.

With two players the paper finds that one of them, `gaur-2p`, is the equilibrium. With four it finds
that `gaur-4p` is a *stable field*: at a table full of it, one player who switches to another
strategy (a *deviant*) wins no more than an equal share.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.framework.report.drawing.style import BLUE, SKY, VERMILION
from unolab.experiments.framework.report.parts import Chart, Section, drawing
from unolab.experiments.match.result import MatchResult
from unolab.experiments.reproduce.claim import Comparison, Finding, Runs
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.two_players import TwoPlayerResult

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

PAPER = "paper"  # This bundled config is the paper's tournament.
PUBLISHED, PUBLISHED_ERROR = 0.6279, 0.0017  # This is the equilibrium's win rate against random.
ROUNDS_A_PAIR, ROUNDS_A_CELL = 80_000, 20_000  # The paper plays these with two and four players.
FRESH_ROUNDS, ROUNDS_A_MATCH = 10_000_000, 1_000_000  # We play these with two and four players.


def equilibrium(runs: Runs) -> Finding:
    """Play the paper's tournament, and check its equilibrium and what that wins against random."""
    tournament: TwoPlayerResult = runs.result("tournament", PAPER)
    champion, *others = tournament.equilibrium
    # The match has fresh deals, because those that picked the winner would flatter it.
    config = {"experiment": "match", "strategies": [champion, "random"], "rounds": FRESH_ROUNDS}
    match: MatchResult = runs.result(
        "match", config, {"sample_rounds": ROUNDS_A_PAIR}, fresh_deals=True
    )
    measured = match.win_rates[0]
    error = math.hypot(PUBLISHED_ERROR, measured.standard_error)
    own = tournament.win_rate("gaur-2p", tournament.equilibrium)
    comparisons = [
        Comparison("equilibrium-win-rate", PUBLISHED, measured.estimate, error, 5e-5, ".2%"),
        # This is exactly one half if gaur-2p is the equilibrium, and significantly less if not.
        Comparison("gaur-2p-vs-equilibrium", 0.5, own.estimate, own.standard_error, 1e-9, ".2%"),
    ]
    # The paper's 51% and 58% for naming colors are each the mean of 24 cells of its matrix.
    rows = {(row["parameter"], row["value"]): row for row in tournament.effects.to_dict("records")}
    for name, value, published in (("any-color", "false", 0.5121), ("best-color", "true", 0.5842)):
        if row := rows.get(("best_color", value)):
            rate, low, high = row["win_rate"], row["win_rate_low"], row["win_rate_high"]
            ours = Interval(rate, low, high, (high - low) / 4)  # It is four standard errors wide.
            comparisons.append(_rate(f"{name}-mean-win-rate", published, 24 * ROUNDS_A_PAIR, ours))
    # This puts an "and" before the last item of the description.
    habits = ", and ".join(tournament._describe(champion).lower().rsplit(", ", 1))
    headline = (
        f"The equilibrium is {tournament._equilibrium_in_words()}. "
        f"{'Its main strategy' if others else 'It'} {habits} "
        f"Against random it wins {measured:.2%} of {match.rounds:,} fresh rounds. "
        f"The published 62.8% ± 0.3% is a sample of {ROUNDS_A_PAIR:,} rounds, and lies "
        f"{abs(PUBLISHED - measured.estimate) / error:.1f} standard errors away."
    )
    sections = [tournament.sections()[1]]  # This one says how sure the equilibrium is.
    if len(match.sample_win_rates) > 1:
        sections.append(_spread(match.sample_win_rates, measured.estimate))
    return Finding(headline, comparisons, sections)


def _spread(rates: Sequence[float], measured: float) -> Section:
    """Show how win rates vary between samples of the paper's size."""
    text = (
        f"Cut into samples of the paper's size, the fresh rounds give from {min(rates):.1%} to "
        f"{max(rates):.1%}; {sum(rate >= PUBLISHED for rate in rates)} of the {len(rates)} reach "
        "the published figure."
    )
    chart = Chart("samples", drawing(samples, rates, measured))
    return Section("The spread of samples", text, charts=[chart], brief=True)


def samples(sheet: "Sheet", rates: Sequence[float], measured: float) -> None:
    """Paint a histogram of our samples of the paper's size, and where the paper's own one fell."""
    axes = sheet.axes
    sheet.legend = {
        "our samples": axes.hist(rates, "auto", color=SKY, rwidth=0.94)[2],
        f"measured, {measured:.2%}": axes.axvline(measured, color=BLUE, linewidth=1.8),
        f"published, {PUBLISHED:.1%}": axes.axvline(PUBLISHED, color=VERMILION, linestyle="--"),
    }
    sheet.x_axis(f"win rate against random in {ROUNDS_A_PAIR:,} rounds", "percent")
    sheet.y_axis("samples", "whole")


def four_player(runs: Runs) -> Finding:
    """Play the paper's four-player survey, and then a long final among those left in the race."""
    survey: ManyPlayerResult = runs.result("survey", "four-player", {"rounds": ROUNDS_A_CELL})
    # A threat is a deviant that may win its equal share, a quarter, among three `gaur-4p`.
    threats = [name for name in survey.strategies if survey.win_rate(name, "gaur-4p").high >= 0.25]
    finalists = {"strategies": ["gaur-4p", *threats, *survey.stable_fields], "baseline": "gaur-4p"}
    final: ManyPlayerResult = runs.result("final", "four-player", finalists, fresh_deals=True)
    champion = final.config.naming.name("gaur-4p")
    rival = final.fields.set_index("field")["best_deviant"].dropna().get(champion, champion)
    guest, host = _among(runs, "gaur-2p", "gaur-4p"), _among(runs, "gaur-4p", "random")
    comparisons = [
        Comparison("gaur-4p-is-stable", 1, float(champion in final.stable_fields)),
        _rate("gaur-4p-best-deviant", 0.2504, ROUNDS_A_CELL, final.win_rate(rival, champion)),
        _rate("gaur-2p-among-gaur-4p", 0.236, ROUNDS_A_CELL, guest, rounding=5e-4),
        _rate("gaur-4p-among-random", 0.328, ROUNDS_A_CELL, host, rounding=5e-4),
    ]
    headline = (
        f"{survey.config.rounds:,} rounds a cell leave {len(final.strategies)} strategies in the "
        f"race, which then play fresh deals. {final.headline} "
        f"gaur-4p wins {host:.2%} against three random; gaur-2p wins {guest:.2%} in its field."
    )
    return Finding(headline, comparisons, [final._stability_section()])


def _among(runs: Runs, deviant: str, field: str) -> Interval:
    """Measure a strategy's win rate against three copies of another."""
    config = {"experiment": "match", "strategies": [deviant, field], "players": 4}
    match: MatchResult = runs.result(
        f"{deviant} among {field}", config, {"rounds": ROUNDS_A_MATCH}, fresh_deals=True
    )
    return match.win_rates[0]


def _rate(
    name: str, published: float, rounds: int, ours: Interval, rounding: float = 5e-5
) -> Comparison:
    """Compare with a published win rate, whose rounds are independent, so its error is binomial."""
    error = math.hypot(math.sqrt(published * (1 - published) / rounds), ours.standard_error)
    return Comparison(name, published, ours.estimate, error, rounding, ".2%")
