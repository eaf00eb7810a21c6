"""The keys `rules` and `start`, for experiments that play at one kind of table.

A *start* is a position that replaces the usual deal: some known cards, the sizes of the hands and
the top card. Once validated, it is stored inside the rules, so every driver supports it with no
code of its own.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from unolab.engine.cards import Card, Color
from unolab.engine.errors import InputError, brief
from unolab.engine.notation import as_text, parse_cards, parse_top
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.start import Start, start_of, with_start
from unolab.experiments.framework.config.document import DataDict
from unolab.experiments.framework.config.model import Config, Settings, rule_changes


def _spelled_hand(hand: object) -> str:
    """Return one seat's known cards, sorted and under their full names."""
    return as_text(sorted(parse_cards("" if hand is None else as_text(hand))))


class StartSettings(Settings):
    """A position to start from. What it leaves open is dealt at random."""

    hands: list[Annotated[str, BeforeValidator(_spelled_hand)]] = Field(
        [], max_length=MAX_PLAYERS, description="Each seat's known cards."
    )
    hand_sizes: list[int] = Field(
        [],
        max_length=MAX_PLAYERS,
        description="The size of each seat's hand. The default is rules.hand_size.",
    )
    top: str | None = Field(
        None, description="The top card of the discards. It has no effect, and seat 0 moves first."
    )
    color: str | None = Field(
        None, description="The color that was named, if the top card is a wild."
    )

    @model_validator(mode="before")
    @classmethod
    def _spell_alike(cls, data: Any) -> Any:
        """Respell the cards, so that a position is stored in one way however it was typed."""
        if not isinstance(data, Mapping):
            raise InputError(f"expected hands, hand_sizes, top and color, not {brief(data)}")
        data = dict(data)
        hands, sizes, top, color = map(data.get, ("hands", "hand_sizes", "top", "color"))
        if not isinstance(hands, list | tuple | None) or isinstance(hands, Card):
            raise InputError('expected a list by seat, such as ["wild, r5", ""]', ("hands",))
        if isinstance(sizes, str):  # "7, 3", as `advise` takes them
            data["hand_sizes"] = sizes.replace(",", " ").split()
        color = None if color is None else as_text(color)
        if top is not None:
            card, current = parse_top(as_text(top), color)
            data |= {"top": str(card), "color": current.name.lower() if card.is_wild else None}
        elif color:
            raise InputError("a color needs a wild as the top card", ("color",))
        return data

    def position(self, hand_size: int, players: int) -> Start:
        """Return the engine's form of this start. Hands of no given size have `hand_size` cards."""
        hands = tuple(tuple(parse_cards(hand)) for hand in self.hands or [""] * players)
        top, color = parse_top(self.top, self.color) if self.top else (None, Color.NONE)
        return Start(hands, tuple(self.hand_sizes or [hand_size] * players), top, color)


class TableConfig(Config):
    """The base of the configs that have `rules` and may have a `start`."""

    rules: Rules = Rules()
    start: StartSettings | None = Field(None, description="A position in place of the usual deal.")

    def _apply_start_and_check_deal(self, players: int) -> None:
        """Put the start into the rules, and refuse a table that cannot be dealt.

        A subclass's validator calls this once it knows the number of players.
        """
        if self.start:
            position = self.start.position(self.rules.hand_size, players)
            vars(self)["rules"] = with_start(self.rules, position)  # the model is frozen
        self.rules.check_deal(players)


def most_turns(rules: Rules, players: int) -> float:
    """Return the most turns that a round can take or, under `target_score`, a whole game."""
    return math.inf if rules.target_score else rules.turn_limit(players)


def table_changes(rules: Rules) -> DataDict:
    """Return `rule_changes` and, under the key "start", the starting position if there is one."""
    start = start_of(rules)
    return rule_changes(rules) | ({"start": as_typed(start)} if start else {})


def as_typed(start: Start) -> str:
    """Return a start as the text that the flag `--start` takes."""
    hands = ", ".join(f"[{as_text(hand)}]" for hand in start.hands)
    top = f", top: {start.top}" if start.top else ""
    color = f", color: {start.color.name.lower()}" if start.top and start.top.is_wild else ""
    return f"{{hands: [{hands}], hand_sizes: {list(start.hand_sizes)}{top}{color}}}"
