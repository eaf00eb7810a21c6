"""The experiment `large-hands`: what each card costs in turns, with thousands in every hand.

With N players, hands of M cards and T turns, it measures T/(NM) on the infinite deck. It fits the
limit as M grows, and sets that beside the counting law.

`theory.py` explains the law, and the words *main phase*, *hoard* and *endgame*. For an odd number
of players the law needs the length of the endgame, so a few of those are played as well.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from unolab.engine.cards import WILD_DRAW_FOUR
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.errors import InputError
from unolab.engine.game import break_tie, deal, is_forced
from unolab.engine.rules import MAX_TURNS
from unolab.engine.state import NOBODY, Table
from unolab.experiments.analysis.intervals import Interval, ratio
from unolab.experiments.framework.config.model import Rounds
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, drawing
from unolab.experiments.framework.storage.ledger import Counts, Tally
from unolab.experiments.length.endgame import count_endgames, odd_tables
from unolab.experiments.length.figures import turns_per_card
from unolab.experiments.length.grid import Cell, HandSize, SelfPlay, SelfPlayConfig, tally_cell
from unolab.experiments.length.rows import GridResult, flat, formatted
from unolab.experiments.length.theory import (
    CountingLaw,
    Fluid,
    fluid_limit,
    growth,
    has_hoards,
    law_holds,
)
from unolab.strategies.framework.lineup import Lineup

ENDGAME_HOARD, ENDGAME_ROUNDS = 100_000, 8  # These endgames give the odd tables' limits.
# A figure follows one round, with hands of up to so many cards, at so many moments.
LARGEST_TRACED, SNAPSHOTS = 10_000, 400
# These are bitmasks of the faces in a hand, for `Until`. No hand equals -1, so that never stops.
ONLY_THE_HOARD, NO_HAND = 1 << WILD_DRAW_FOUR, -1


class LargeHandsConfig(SelfPlayConfig):
    """The config of `large-hands`, which measures the turns per card with enormous hands."""

    experiment: str = "large-hands"
    hand_sizes: list[HandSize] = Field([1000, 4000, 16_000], min_length=1)
    rounds: Rounds = Field(128, description="For each combination.")

    INFINITE_DECK = True

    @model_validator(mode="after")
    def _check_theory(self) -> Self:
        if self.rules.effects:
            message = "the theory of large hands knows only the usual cards: use `lengths`"
            raise InputError(message, ("rules", "effects"))
        if (drawn := growth(self.rules)) >= 1:
            raise InputError(
                f"with this deck large hands grow without end: each card brings {drawn} more as "
                f"penalties ({'2a' if has_hoards(self.rules) else '2a + 4b'}, for shares a of Draw "
                "Twos and b of Wild Draw Fours), and that must be below 1",
                ("rules", "deck"),
            )
        return self

    @property
    def traced(self) -> Cell:
        """Return the cell of which one round is followed for the figure `hands`."""
        sizes = [size for size in self.hand_sizes if size <= LARGEST_TRACED]
        return self.cells[max(len(sizes) - 1, 0)]


def play(config: LargeHandsConfig, runner: Runner) -> None:
    """Play every cell, the endgames of the odd tables, and the round that is drawn."""
    for cell in config.cells:
        tally_cell(config, runner, cell, count)
    unlimited = config.with_max_turns(None)
    for name, players in odd_tables(config):
        cell = Cell(name, players, ENDGAME_HOARD)
        tally_cell(
            unlimited, runner, cell, count_endgames, f"endgame of {cell.key}", ENDGAME_ROUNDS
        )
    tally_cell(config, runner, config.traced, trace, f"trace of {config.traced.key}", 1)


class Until(NamedTuple):
    """A recorder that stops play after a given turn, or once the mover holds just these faces.

    A *recorder* is what the engine's loop calls before each move, to watch or steer the round.
    """

    turn: int
    faces: int

    @inline
    def on_move(self, table: Table, best: int) -> int:
        """Return one of the strategy's `best` options, a bitmask, or else `STOP`.

        It never stops at a forced move, because play can be resumed only at a real choice.
        """
        is_there = table.turn > self.turn or table.hands[table.mover].cards.faces == self.faces
        return STOP if is_there and not is_forced(table) else break_tie(table, best)


@kernel
def _play_until(table: Table, deciders: Deciders, seating: Ints, turn: int, faces: int) -> bool:
    return play_out(table, deciders, seating, Until(turn, faces))


def count(config: LargeHandsConfig, cell: Cell, lineup: Lineup, deals: range) -> dict[str, int]:
    """Play some deals, and look at the table when the main phase ends and when the round does."""
    game = SelfPlay(config, cell, lineup)
    counts = Counter[str]()
    for number in deals:
        deal(game.table, number)
        counts["main_turns"] += game.play_on(_play_until, MAX_TURNS, ONLY_THE_HOARD)
        counts["hoarded"] += int(game.hands["counts"][:, WILD_DRAW_FOUR].sum())
        counts["turns"] += game.play_on(_play_until, MAX_TURNS, NO_HAND)
        counts["left"] += int(game.hands["size"].sum())
        counts["unfinished"] += game.table["winner"] == NOBODY
    return counts


def trace(config: LargeHandsConfig, cell: Cell, lineup: Lineup, deals: range) -> Counts:
    """Play a single deal, and note every hand's size and hoard at evenly spaced turns."""
    if not deals:
        return {}
    game = SelfPlay(config, cell, lineup)
    turns, sizes, hoards = [], [], []
    deal(game.table, deals[0])
    for turn in np.linspace(0, count(config, cell, lineup, deals)["turns"], SNAPSHOTS):
        turns.append(game.play_on(_play_until, int(turn), NO_HAND))
        sizes.append(game.hands["size"].tolist())
        hoards.append(game.hands["counts"][:, WILD_DRAW_FOUR].tolist())
    return {"turns": turns, "sizes": sizes, "hoards": hoards}


def fit_limit(
    hand_sizes: Sequence[int], totals: ArrayLike, rounds: ArrayLike
) -> tuple[Interval, Interval]:
    """Fit T/(NM) = L + c/sqrt(M), and return L and c.

    `totals[hand size, block]` are sums of T/(NM), and `rounds` are those in each block of deals.
    The fit is by least squares, weighted for a variance that falls like 1/M. The hand sizes share
    their deals, so each block is fitted alone, and the intervals come from the blocks' spread.
    """
    root = np.sqrt(hand_sizes)[:, None]
    # Both sides are multiplied by sqrt(M), which is the weighting.
    limits, slopes = np.linalg.lstsq(np.hstack([root, np.ones_like(root)]), root * totals)[0]
    return ratio(limits, rounds), ratio(slopes, rounds)


class LargeHandsResult(GridResult[LargeHandsConfig]):
    """The turns per card in every cell, and their limits as fitted and as predicted."""

    KEY_FIGURES = ("turns_per_card",)

    @cached_property
    def law(self) -> CountingLaw:
        """Return the counting law for the config's rules."""
        return CountingLaw.of(self.config.rules)

    @cached_property
    def fluid(self) -> Fluid:
        """Return the fluid limit for the config's rules."""
        return fluid_limit(self.config.rules)

    @cached_property
    def limits(self) -> list[Row]:
        """Return the fit and the prediction, where they exist, for each strategy and table."""
        return [
            self._identify(*table) | self._fit(*table) | self._prediction(*table)
            for table in product(self.config.strategies, self.config.players)
        ]

    @property
    def headline(self) -> str:
        """Give the turns per card for the first strategy and table, with the largest hands."""
        row, limit = self.rows[len(self.config.hand_sizes) - 1], self.limits[0]
        found = (
            f"{self._at_the_table(row)}, a round takes "
            f"{formatted(row, 'turns_per_card', '.4f')} turns per card dealt."
        )
        if "limit" in limit:
            found += f" The fitted limit is {formatted(limit, 'limit', '.4f')}."
        if "predicted" in limit:
            exactly = f"{limit['exactly']} = " if limit["exactly"] else ""
            found += f" The counting law gives {exactly}{limit['predicted']:.4f}."
        return found

    def sections(self) -> list[Section]:
        """Return the report: the cells, the limits, and the theory of the main phase."""
        draw = drawing(turns_per_card, self._curves("turns_per_card", -0.5), self.limits)
        cells = self._section(
            "Large hands",
            "On the infinite deck. Turns per card is T/(NM), and so is the main phase, which lasts "
            "until a hand holds only Wild Draw Fours. The hoard at that moment, the endgame's "
            "turns and a loser's cards are over M.",
            Chart("turns-per-card", draw, "Lines: fits. Hollow marks: predictions."),
            turns_per_card=".5f",
            main_phase=".4f",
            hoard=".5f",
            endgame=".4f",
            left_per_loser=".4f",
        )
        text = "The fit is limit + slope/sqrt(M). " + (
            "The prediction supposes that every card that can be played is, as in random play; "
            "for odd tables it takes the endgame from a measurement."
            if law_holds(self.config.rules)
            else "The counting law is not known to hold under these rules: there is no prediction."
        )
        limits = self._section(
            "Limits",
            text,
            rows=self.limits,
            limit=".5f",
            slope=".2f",
            predicted=".5f",
            exactly="s",
            loser_keeps="s",
        )
        return [cells, limits, self._theory_section()]

    def overview(self) -> list[Row]:
        """Return the limits for a sweep to compare, or the cells if there is nothing to fit."""
        if len(self.config.hand_sizes) == 1:
            return super().overview()
        keys = ("strategy", "players", "limit", "limit_error", "predicted", "exactly")
        return [{key: row.get(key) for key in keys} for row in self.limits]

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        return super().details() | {"limits": self.limits, "theory": self.theory}

    @property
    def theory(self) -> dict[str, Row]:
        """Return the main phase and the hoard, by the counting law and by the fluid limit."""
        ends = self.fluid.turns[-1], self.fluid.sizes[-1]
        return {
            name: {"exactly": str(exact), "counting_law": float(exact), "fluid_limit": end}
            for name, exact, end in zip(self.law._fields, self.law, ends, strict=True)
        }

    def _theory_section(self) -> Section:
        cell = self.config.traced
        tally = self.ledger[f"trace of {cell.key}"]
        turns, sizes, hoards = (tally[name][0] for name in ("turns", "sizes", "hoards"))
        hands = {f"seat {seat}": (turns, cards) for seat, cards in enumerate(sizes.T)}
        fluid = self.fluid.turns * cell.players * cell.hand_size, self.fluid.sizes * cell.hand_size
        data = {"fluid limit": fluid, "mean Wild Draw Fours": (turns, hoards.mean(axis=1)), **hands}
        draw = drawing(curves, data, "turn", "cards in a hand")
        return self._section(
            "Theory of the main phase",
            "",
            Chart("hands", draw, "One round, and the fluid limit."),
            rows=[{"per_card_dealt": name} | row for name, row in self.theory.items()],
            per_card_dealt="s",
            exactly="s",
            counting_law=".6f",
            fluid_limit=".6f",
        )

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        hands = tally.deals * cell.hand_size  # These are the cards that one seat was dealt.
        dealt = cell.players * hands
        return {
            "turns_per_card": ratio(tally["turns"], dealt),
            "main_phase": ratio(tally["main_turns"], dealt),
            "hoard": ratio(tally["hoarded"], dealt),
            "endgame": ratio(tally["turns"] - tally["main_turns"], hands),
            # In an unfinished round every seat is a loser.
            "left_per_loser": ratio(
                tally["left"], dealt - hands + tally["unfinished"] * cell.hand_size
            ),
        }

    def _fit(self, strategy: str, players: int) -> Row:
        """Return the fitted limit and slope, or nothing if there is only one hand size."""
        sizes = self.config.hand_sizes
        if len(sizes) < 2:
            return {}
        tallies = {size: self.ledger[Cell(strategy, players, size).key] for size in sizes}
        totals = [tallies[size]["turns"] / (players * size) for size in sizes]
        limit, slope = fit_limit(sizes, totals, tallies[sizes[0]].deals)
        # The true limit is not negative, so its interval is cut at zero unless the fit lies below.
        low = max(limit.low, min(limit.estimate, 0))
        return flat({"limit": limit, "limit_low": low, "limit_high": limit.high, "slope": slope})

    def _prediction(self, strategy: str, players: int) -> Row:
        """Return the counting law's limit, or nothing if it has none for this table."""
        if not law_holds(self.config.rules):
            return {}
        if (exact := self.law.exact_limit(players)) is not None:
            keeps = str(self.law.left_per_loser(players))
            return {"predicted": float(exact), "exactly": str(exact), "loser_keeps": keeps}
        tally = self.ledger[f"endgame of {Cell(strategy, players, ENDGAME_HOARD).key}"]
        if tally["unfinished"].any():
            return {}
        limit, error = self.law.limit(players, ratio(tally["turns"], tally.deals * ENDGAME_HOARD))
        return {"predicted": limit, "predicted_error": error, "exactly": None, "loser_keeps": None}


EXPERIMENT = Experiment(LargeHandsConfig, play, LargeHandsResult)
