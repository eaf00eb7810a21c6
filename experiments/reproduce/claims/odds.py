"""The published draw odds."""

from dataclasses import replace
from math import sqrt

from unolab.experiments.framework.report.parts import Section
from unolab.experiments.odds.exact import answers
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.result import USUAL_RIFFLES, DrawOddsResult, blind_section
from unolab.experiments.odds.riffle import riffles_to_mix
from unolab.experiments.reproduce.claim import Comparison, Finding
from unolab.experiments.reproduce.runs import Runs

# Whittemore, "Uno: Why am I drawing so many cards?" (2024), for 1 to 10 draws.
PROBABILITIES = (0.324, 0.221, 0.150, 0.101, 0.068, 0.046, 0.030, 0.020, 0.013, 0.009)
COUNTS = (32437, 22039, 14826, 10279, 6877, 4615, 2959, 2109, 1369, 859)
TRIALS = 100_000


def draw_odds(runs: Runs) -> Finding:
    result: DrawOddsResult = runs.result("whittemore", "draw-odds", {"riffles": [USUAL_RIFFLES]})
    law, trials = result.law, result.config.rounds
    comparisons = [
        _exact("draws-matches", 36, law.matches, 0),
        _exact("draws-mean", 3.03, law.mean, 2),
        _exact("draws-7-or-more", 0.0889, law.at_least(7), 4),
        _exact("riffles-to-mix", 10.21, riffles_to_mix(result.config.rules.deck.size), 2),
    ]
    for draws, (probability, count) in enumerate(zip(PROBABILITIES, COUNTS, strict=True), 1):
        exact = law.at_least(draws) - law.at_least(draws + 1)
        simulated = result.counts[draws - 1 : draws].sum() / trials
        error = sqrt(exact * (1 - exact) * (1 / TRIALS + 1 / trials))
        comparisons += [
            _exact(f"draws-exactly-{draws}", probability, exact, 3),
            Comparison(f"draws-simulated-{draws}", count / TRIALS, simulated, error, style=".4f"),
        ]
    return Finding(result.headline, comparisons, _in_report(*result.draw_sections()))


def ticket_to_ride(runs: Runs) -> Finding:
    blind = BlindDraws(useful_colors=4)
    choices = blind.by_useful_colors()
    likely = next(each.useful_colors for each in choices if each.at_least_one > 0.5)
    # How far the first card moves the second one's chance from p. Published: under 0.01.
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
        Comparison("ticket-second-card-within-0.01", 0, shift, 0, rounding=0.01, style=".4f"),
    ]
    return Finding(answers.blind_headline(blind), comparisons, _in_report(blind_section(blind)))


def _exact(name: str, published: float, worked_out: float, digits: int) -> Comparison:
    return Comparison(name, published, worked_out, 0, 0.5 / 10**digits, f".{digits}f")


def _in_report(*sections: Section) -> list[Section]:
    return [replace(section, brief=False) for section in sections]
