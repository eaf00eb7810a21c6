"""The exact answers in words and tables, for the terminal and the report alike."""

from unolab.experiments.framework.report.parts import Section, Shown, Table, shows
from unolab.experiments.framework.text import counted
from unolab.experiments.odds.exact.blind import BlindDraws
from unolab.experiments.odds.exact.draws import LONG_RUN, DrawLaw

DRAWS_SHOWN = 10


def draws_headline(law: DrawLaw, at_least: int) -> str:
    return (
        f"With {counted(law.matches, 'match', 'matches')} among {counted(law.cards, 'card')}"
        f", the first takes {law.mean:.2f} draws on average, and {at_least:,} or more with "
        f"probability {law.at_least(at_least):.3g}."
    )


def draws_section(law: DrawLaw, at_least: int) -> Section:
    rough = law.summary(at_least)["geometric"]
    text = (
        f"The variance is {law.variance:.2f}. The geometric approximation, which puts each card "
        f"back, gives a mean of {rough['mean']:.2f} and {rough['probability']:.3g} for "
        f"{at_least:,} or more; its largest error in one probability is "
        f"{rough['largest_error']:.2g}."
    )
    pairs = zip(law.probabilities[:DRAWS_SHOWN], law.geometric, strict=False)
    rows = [
        (str(draws), f"{exact:.4f}", f"{law.at_least(draws):.4f}", *_beside(exact, geometric))
        for draws, (exact, geometric) in enumerate(pairs, 1)
    ]
    columns = ("draws", "exactly", "or more", "geometric", "its error")
    return Section("Draws until the first match", text, Table(columns, rows), brief=True)


def blind_headline(blind: BlindDraws) -> str:
    even = blind.break_even_colors
    verdict = "never breaks even" if even is None else f"breaks even at {_colors(even)}"
    return (
        f"With {_colors(blind.useful_colors)}, drawing {blind.draws} blind gives "
        f"{blind.expected_useful:.4f} useful cards on average, against the sure card's 1. "
        f"It {verdict}."
    )


def blind_section(blind: BlindDraws) -> Section:
    rough = blind.summary()["independent"]
    text = (
        f"{blind.useful:,} of the {blind.cards:,} face-down cards are useful. At least one comes "
        f"with probability {blind.at_least_one:.4f}, and the variance is {blind.variance:.4f}. "
        f"Independent draws would give {rough['at_least_one']:.4f} and {rough['variance']:.4f}."
    )
    pairs = zip(blind.probabilities, blind.independent, strict=True)
    rows = [(str(found), f"{pair[0]:.4f}", *_beside(*pair)) for found, pair in enumerate(pairs)]
    columns = ("useful cards", "exactly", "independent", "its error")
    return Section("A sure card or blind draws", text, Table(columns, rows), brief=True)


def _beside(exact: float, approximate: float) -> tuple[str, str]:
    return f"{approximate:.4f}", f"{approximate - exact:+z.4f}"


def _colors(number: int) -> str:
    return counted(number, "useful color")


@shows(DrawLaw)
def _law(law: DrawLaw) -> Shown:
    return Shown(draws_headline(law, LONG_RUN), [draws_section(law, LONG_RUN)])


@shows(BlindDraws)
def _blind(blind: BlindDraws) -> Shown:
    return Shown(blind_headline(blind), [blind_section(blind)])
