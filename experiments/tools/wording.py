"""Puts cards, events and views into words, and has notebooks show them in that way.

The engine's types know nothing of notebooks, so importing this module attaches the display to them.
"""

from enum import Enum

from unolab.engine.cards import Card
from unolab.engine.events import Event
from unolab.engine.observation.view import VIEW_FIELDS, Cards, Seat, View
from unolab.experiments.framework.report.parts import Shown, shows, table


def in_words(value: object) -> str:
    """Describe a card, a hand, an event or any other field of a view."""
    match value:
        case Cards():
            copies = ((value.count(card), card) for card in value.distinct)
            words = [f"{n:,} x {card}" if n > 1 else str(card) for n, card in copies]
            return ", ".join(words) or "no cards"
        case Card():
            return str(value)
        case Enum():
            return value.name.lower()
        case tuple() if hasattr(value, "_asdict"):
            return ", ".join(f"{key}: {in_words(item)}" for key, item in value._asdict().items())
        case tuple():
            return f"({'; '.join(map(in_words, value))})"
    return str(value)


# `shows` gives a class its display in a notebook. These four appear as their words.
for kind in (Card, Cards, Event, Seat):
    shows(kind)(lambda value: Shown(in_words(value)))


@shows(View)
def _view(view: View) -> Shown:
    """Describe a view as a table, without the history, which is long and is not always kept."""
    rows = [(name, in_words(getattr(view, name))) for name in VIEW_FIELDS if name != "history"]
    headline = f"A view on turn {view.turn}, of {view.top} and a hand of {in_words(view.hand)}."
    return Shown(headline, [table(("field", "value"), rows)])
