"""The experiment `endgame`: rounds in which every seat starts with only Wild Draw Fours.

A round with very large hands ends like this (see `theory.py`). Such a hand is a *hoard*. The table
soon settles into a *pattern*, in which each seat is a *dumper* (D), which plays its hoard, or a
*collector* (C), whose hand grows. With an even number of players the two alternate, and theory
gives the length. With an odd number (an *odd table*) it must be measured. The *reduced model* does
so by imposing the usual pattern on endless hoards, and timing how fast the dumpers spend them.
"""

from collections import Counter
from functools import cached_property, partial
from itertools import product
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from unolab.engine import dealing, piles
from unolab.engine.cards import CARDS, WILD_DRAW_FOUR
from unolab.engine.drivers.single import play_to_end
from unolab.engine.errors import InputError
from unolab.engine.game import begin_turn
from unolab.engine.state import MAX_ARRIVALS, NOBODY
from unolab.experiments.analysis.intervals import ratio
from unolab.experiments.framework.config.model import MAX_ROUNDS, Rounds
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.parts import Row, Section, Summary
from unolab.experiments.framework.storage.ledger import Counts, Tally
from unolab.experiments.length.grid import Cell, HandSize, SelfPlay, SelfPlayConfig, tally_cell
from unolab.experiments.length.rows import GridResult, curve_of, flat, formatted
from unolab.experiments.length.theory import CountingLaw, growth, has_hoards, law_holds
from unolab.strategies.framework.lineup import Lineup

ENDLESS = 10**9  # So many cards keep their proportions throughout a round of the model.
MODEL_TURNS = 500_000  # A round of the reduced model never ends, so it is stopped after these.
# The reduced model has two forms, which differ in about how many cards a collector starts with.
FORMS = {"deck_proportions": ENDLESS, "real_hands": 200}
MODEL_KEY = "model {} for {} players {}"  # It takes the form, the players and the strategy.


class EndgameConfig(SelfPlayConfig):
    """The config of `endgame`, which measures how long a hoard of Wild Draw Fours lasts."""

    experiment: str = "endgame"
    hand_sizes: list[HandSize] = Field([10_000], min_length=1, description="The hoards.")
    rounds: Rounds = Field(32, description="For each combination.")
    model_rounds: int = Field(16, ge=0, le=MAX_ROUNDS, description="For each reduced model.")

    MAY_GROW = (*SelfPlayConfig.MAY_GROW, "model_rounds")
    INFINITE_DECK = True

    @model_validator(mode="after")
    def _check_deck(self) -> Self:
        if not self.rules.deck.wild_draw_four:
            raise InputError("a deck with no Wild Draw Four has no endgame", ("rules", "deck"))
        return self


def odd_tables(config: SelfPlayConfig) -> list[tuple[str, int]]:
    """Return each strategy and number of players whose endgame the counting law leaves open."""
    if not (has_hoards(config.rules) and law_holds(config.rules)):
        return []
    return [(name, n) for name, n in product(config.strategies, config.players) if n % 2]


def play(config: EndgameConfig, runner: Runner) -> None:
    """Play every cell, and the reduced model for the odd tables."""
    for cell in config.cells:
        tally_cell(config, runner, cell, count_endgames)
    if config.model_rounds:
        for (name, players), form in product(odd_tables(config), FORMS):
            job, key = partial(count_model, form), MODEL_KEY.format(form, players, name)
            tally_cell(config, runner, Cell(name, players, 1), job, key, config.model_rounds)


def count_endgames(config: SelfPlayConfig, cell: Cell, lineup: Lineup, deals: range) -> Counts:
    """Play some endgames. `patterns` counts them by the bitmask of the seats that collected."""
    game = SelfPlay(config, cell, lineup)
    turns, unfinished, patterns = 0, 0, np.zeros(1 << cell.players, np.int64)
    for deal in deals:
        turns += _play_from(game, [{WILD_DRAW_FOUR: cell.hand_size}] * cell.players, deal)
        unfinished += game.table["winner"] == NOBODY
        # A seat has collected if it ends with more cards than it was dealt.
        patterns[(game.hands["size"] > cell.hand_size) @ (1 << np.arange(cell.players))] += 1
    return {"turns": turns, "unfinished": unfinished, "patterns": patterns}


def count_model(
    form: str, config: EndgameConfig, cell: Cell, lineup: Lineup, deals: range
) -> Counts:
    """Play the reduced model: odd seats dump endless hoards, and even seats hold whole decks."""
    game, deck = SelfPlay(config.with_max_turns(MODEL_TURNS), cell, lineup), config.rules.deck
    collector = {card.face: max(1, FORMS[form] // deck.size) * deck.count(card) for card in CARDS}
    hands = [{WILD_DRAW_FOUR: ENDLESS} if seat % 2 else collector for seat in range(cell.players)]
    turns, spent = 0, np.zeros(cell.players // 2, np.int64)
    for deal in deals:
        turns += _play_from(game, hands, deal)
        spent += ENDLESS - game.hands["counts"][1::2, WILD_DRAW_FOUR]
    return {"turns": turns, "spent": spent}


def _play_from(game: SelfPlay, hands: list[dict[int, int]], deal: int) -> int:
    """Play a round from these hands, which map faces to copies, and return its turns.

    The number of the deal fixes the cards that are drawn, and every other chance.
    """
    dealing.reset_game(game.table, deal)
    # These hands are not dealt, so they have no order.
    game.table["arrivals_size"] = MAX_ARRIVALS + 1
    for seat, hand in enumerate(hands):
        for face, copies in hand.items():
            piles.add(game.hands[seat], face, copies)
        game.table["hands"][seat]["kept"] = sum(hand.values())
    # The deck's first card is turned up, because it has a color and no effect.
    dealing.turn_up(game.table, game.rules.deck.cards[0].face)
    begin_turn(game.table, 0)
    return game.play_on(play_to_end)


def pattern_of(collectors: int, players: int) -> str:
    """Spell a bitmask of collectors as a word such as `DCDCC`, with a letter for each seat.

    Of all rotations and mirror images it takes the last in the alphabet, so they share one word.
    """
    word = "".join("C" if collectors >> seat & 1 else "D" for seat in range(players))
    return max(way[start:] + way[:start] for way in (word, word[::-1]) for start in range(players))


class EndgameResult(GridResult[EndgameConfig]):
    """The turns for each card of a hoard, called E, and the patterns that the tables settle in."""

    KEY_FIGURES = ("turns_per_hoard_card", "pattern")

    @cached_property
    def reduced_model(self) -> list[Row]:
        """Return E in each form of the model, for each strategy and odd table.

        It is the turns for each card that the fastest dumper spends. Dumpers that mirror each
        other are alike, so they are pooled before the fastest is picked.
        """
        rows = []
        for name, players in odd_tables(self.config) if self.config.model_rounds else []:
            row = self._identify(name, players)
            for form in FORMS:
                tally = self.ledger[MODEL_KEY.format(form, players, name)]
                spent = (tally["spent"] + tally["spent"][:, ::-1]) / 2
                fastest = spent[:, spent.sum(axis=0).argmax()]
                # A hoard that grew has no such rate, and counts of zero give NaN.
                row[form] = ratio(tally["turns"], fastest if fastest.sum() > 0 else 0)
            rows.append(flat(row))
        return rows

    @property
    def headline(self) -> str:
        """Give E at the largest hoard, for the first eight tables."""
        hoard = self.config.hand_sizes[-1]
        found = [
            f"{formatted(row, 'turns_per_hoard_card', '.3f')} for {curve_of(row)}"
            for row in self.rows
            if row["hand_size"] == hoard
        ]
        return f"Turns per card of a hoard of {hoard:,}: {'; '.join(found[:8])}."

    def sections(self) -> list[Section]:
        """Return the report: the endgame, and the reduced model if it was played."""
        text = (
            "Every seat starts with only Wild Draw Fours, on the infinite deck. The limit is the "
            "T/(NM) of large hands that follows by the counting law. In the commonest seating "
            "pattern, D dumps its hoard and C collects cards."
        )
        sections = [
            self._section(
                "The endgame",
                text,
                self._chart("endgame", "turns_per_hoard_card", "turns per card of a hoard, E"),
                turns_per_hoard_card=".4f",
                limit=".5f",
                pattern="s",
                pattern_share=".0%",
            )
        ]
        if self.reduced_model:
            text = (
                "The pattern alone, with endless hoards: turns for each card that the fastest "
                "dumper spends, as collectors play in the deck's proportions or from real hands."
            )
            sections.append(
                self._section(
                    "The reduced model",
                    text,
                    rows=self.reduced_model,
                    deck_proportions=".3f",
                    real_hands=".3f",
                )
            )
        return sections

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        return super().details() | {"reduced_model": self.reduced_model}

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        endgame, rules = ratio(tally["turns"], tally.deals * cell.hand_size), self.config.rules
        row: Row = {"turns_per_hoard_card": endgame}
        if has_hoards(rules) and law_holds(rules) and growth(rules) < 1:
            row["limit"], row["limit_error"] = CountingLaw.of(rules).limit(cell.players, endgame)
        patterns, by_mask = Counter[str](), tally["patterns"].sum(axis=0)
        for mask in np.flatnonzero(by_mask).tolist():
            patterns[pattern_of(mask, cell.players)] += int(by_mask[mask])
        [(commonest, rounds)] = patterns.most_common(1)
        alternating = ("DC" * (cell.players // 2)).ljust(cell.players, "C")
        return row | {
            "pattern": commonest,
            "pattern_share": rounds / patterns.total(),
            "alternating_share": patterns[alternating] / patterns.total(),
        }


EXPERIMENT = Experiment(EndgameConfig, play, EndgameResult)
