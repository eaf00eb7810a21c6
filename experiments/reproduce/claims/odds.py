"""The published odds of drawing until a match in Uno, and of blind draws in Ticket to Ride."""

from dataclasses import replace
from math import sqrt

from unolab.experiments.odds.blind import BlindDraws, describe_blind_draws
from unolab.experiments.odds.experiment import USUAL_RIFFLES, riffles_to_mix
from unolab.experiments.reproduce.claim import Comparison, Finding, Runs

# These are from Whittemore, "Uno: Why am I drawing so many cards?" (2024), for 1 to 10 draws: the
# exact probabilities, and the counts in a simulation of so many trials.
PROBABILITIES = (0.324, 0.221, 0.150, 0.101, 0.068, 0.046, 0.030, 0.020, 0.013, 0.009)
COUNTS = (32437, 22039, 14826, 10279, 6877, 4615, 2959, 2109, 1369, 859)
TRIALS = 100_000


def draw_odds(runs: Runs) -> Finding:
    """Check Whittemore's exact law and simulation."""
    result = runs.result("whittemore", "draw-odds", {"riffles": [USUAL_RIFFLES]})
    law, trials = result.law, result.config.rounds
    # The arguments of `_exact` are a name, the published figure, ours, and the printed decimals.
    comparisons = [
        _exact("draws-matches", 36, law.matches, 0),
        _exact("draws-mean", 3.03, law.mean, 2),
        _exact("draws-7-or-more", 0.0889, law.at_least(7), 4),
        _exact("riffles-to-mix", 10.21, riffles_to_mix(result.config.rules), 2),
    ]
    for draws, (probability, count) in enumerate(zip(PROBABILITIES, COUNTS, strict=True), 1):
        exact = law.at_least(draws) - law.at_least(draws + 1)
        simulated = result.counts[draws - 1 : draws].sum() / trials
        error = sqrt(exact * (1 - exact) * (1 / TRIALS + 1 / trials))
        comparisons += [
            _exact(f"draws-exactly-{draws}", probability, exact, 3),
            Comparison(f"draws-simulated-{draws}", count / TRIALS, simulated, error, style=".4f"),
        ]
    *sections, _blind_draws = result.sections()
    return Finding(result.headline, comparisons, [replace(each, brief=False) for each in sections])


def ticket_to_ride(runs: Runs) -> Finding:
    """Check the odds of blind draws, which need no play."""
    blind = BlindDraws(useful_colors=4)
    choices = blind.by_useful_colors()
    likely = next(each.useful_colors for each in choices if each.at_least_one > 0.5)
    # This is how far the first card moves the second one's chance. It is published as under 0.01.
    shift = max(
        abs((each.useful - first) / (each.cards - 1) - each.useful / each.cards)
        for each in choices[1:]
        for first in (0, 1)
    )
    comparisons = [
        _exact("ticket-break-even-colors", 4, blind.break_even_colors or 0, 0),
        _exact("ticket-expected-useful", 1.1619, blind.expected_useful, 4),
        _exact("ticket-none-useful", 0.1733, blind.probabilities[0], 4),
        _exact("ticket-none-useful-independent", 0.1756, blind.independent[0], 4),
        _exact("ticket-likely-from-colors", 2, likely, 0),
        Comparison("ticket-second-card-within-0.01", 0, shift, rounding=0.01, style=".4f"),
    ]
    return Finding(describe_blind_draws(blind).headline, comparisons)


def _exact(name: str, published: float, worked_out: float, digits: int) -> Comparison:
    """Compare a figure that was printed with so many decimals with its exact value."""
    return Comparison(name, published, worked_out, 0, 0.5 / 10**digits, f".{digits}f")
