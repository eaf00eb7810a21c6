"""Moves and cards as colored text, for `replay` and `play`."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from unolab.cli.output import printable
from unolab.experiments.tools.replay.moves import Move, ScoredOption, score_of

STYLES = {
    "red": "red",
    "yellow": "yellow",
    "green": "green",
    "blue": "bright_blue",
    "wild": "magenta",
}
VERBS = {
    "color": " names ",
    "swap": " swaps hands with ",
    "answer": " answers with ",
    "follow": " follows with ",
}


def colored(name: str) -> Text:
    """A card or a color, in its color. Other options stay plain."""
    return Text(name, STYLES.get(name.split()[0], ""))


def cards(names: Iterable[str]) -> Text:
    return Text(", ").join(map(colored, names))


def top_card(top: str, color: str) -> Text:
    is_named = top.startswith("wild") and color != "none"
    return Text.assemble(colored(top), " (", colored(color), ")") if is_named else colored(top)


def scored(options: Sequence[ScoredOption]) -> Text:
    return Text(", ").join(colored(each.name) + Text(score_of(each), "default") for each in options)


def action(move: Move, names: Sequence[str], seen_by: int | None = None) -> Text:
    """What happened. With `seen_by`, other seats' drawn cards stay hidden."""

    def drew(seat: int) -> Text:
        drawn = move.drawn.get(seat, [])
        if drawn and seen_by in (None, seat):
            return cards(drawn)
        return Text({0: "nothing", 1: "a card"}.get(len(drawn), f"{len(drawn)} cards"))

    who = Text(printable(names[move.seat]), "bold")
    if move.choice == "challenge":
        loser = next(iter(move.drawn), move.seat)
        return Text.assemble(who, f" challenges: {printable(names[loser])} draws ", drew(loser))
    if move.choice in ("draw", "accept"):
        verb = " draws " if move.choice == "draw" else " loses the turn and draws "
        return Text.assemble(who, verb, drew(move.seat))
    if move.choice == "keep":
        return Text.assemble(who, " keeps it")
    if move.choice == "stop":
        return Text.assemble(who, " stops there")
    said = Text.assemble(who, VERBS.get(move.decision, " plays "), colored(move.choice))
    for victim in move.drawn:  # of a last card, before the scoring
        said += Text.assemble(f"; {printable(names[victim])} draws ", drew(victim))
    return said
