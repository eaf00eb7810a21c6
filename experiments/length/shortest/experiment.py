"""The config, the play and the result of `shortest`.

It solves random deals, and keeps a record of each. It also plays the constructed extremes, and
spells out one solution for the report.
"""

import threading
from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from unolab.engine.cards import FACES
from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.notation import option_in_words
from unolab.engine.rules import Rules
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, drawing, table
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import RECORDS, Counts, Tally
from unolab.experiments.length.grid import Cell, GridConfig
from unolab.experiments.length.rows import GridResult, formatted
from unolab.experiments.length.shortest.bounds import MODELLED, fewest_turns
from unolab.experiments.length.shortest.constructions import (
    endless_round,
    fastest_round,
    largest_hand,
)
from unolab.experiments.length.shortest.solver import NODE_LIMIT, Solver, move

MAX_DEALS, MAX_HAND_SIZE = 1_000_000, 100
# The solver's lower bounds are known to hold under these options.
SOLVABLE = MODELLED | {"challenge", "stacking", "draw_until_playable", "seven_zero"}

RECORD = ["deal", "lower", "upper", "nodes"]  # See `solver.Solution` for the last three.
NO_LINE = -1  # A record has this as `upper` if no way to end the deal was found.
HELD_OPEN = 1000  # The endless round is held open for so many turns.
EXAMPLE_NODES = 2_000_000  # The report's example is searched for among so many positions at most.
# How the options that are no card, color or seat are told, by their names.
PHRASES = {
    "draw": "draws",
    "keep": "keeps it",
    "accept": "takes the penalty",
    "challenge": "challenges",
}

# Setting up a solver takes longer than most ranges of deals do, so each thread keeps its last one.
_this_thread = threading.local()


class ShortestConfig(GridConfig):
    """The config of `shortest`, which solves how fast deals can end if everyone cooperates."""

    experiment: str = "shortest"
    hand_sizes: list[Annotated[int, Field(ge=1, le=MAX_HAND_SIZE)]] = Field([7], min_length=1)
    rounds: int = Field(200, ge=1, le=MAX_DEALS, description="Deals, for each combination.")
    node_limit: int = Field(NODE_LIMIT, ge=1, le=10**12, description="Positions, for each deal.")
    forced_play: bool = Field(False, description="Leave drawing by choice to the rules.")

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if others := self.rules.options_beyond(SOLVABLE):
            raise InputError(
                "shortest rounds cannot be solved under this rule", ("rules", others[0])
            )
        return self

    def rules_for(self, cell: Cell) -> Rules:
        """Return a cell's rules, which allow drawing by choice unless `forced_play` is set."""
        rules = super().rules_for(cell)
        return rules if self.forced_play else replace(rules, voluntary_draw=True)


def play(config: ShortestConfig, runner: Runner) -> None:
    """Solve the deals of every cell, and note the example and the extremes."""
    # The example comes first, since it also compiles the solver.
    cell = config.cells[0]
    solver = Solver(config.rules_for(cell), cell.players, config.seed)
    position = solver.deal(0)
    line = solver.solve(position, min(config.node_limit, EXAMPLE_NODES)).line
    for cell in config.cells:
        runner.tally(cell.key, partial(count, config, cell), config.rounds, f"Solving {cell.key}")
    sizes = {players: largest_hand(players) for players in config.players}
    runner.ledger.notes |= {
        "example": {"story": narrate(position, line)} if line else None,
        "constructed": [
            {"players": players, "hand_size": size, "turns": fastest_round(players, size)}
            for players, size in sizes.items()
        ],
        "held_open": {"for_turns": HELD_OPEN, "ended_on": endless_round(HELD_OPEN).turns},
    }


def count(config: ShortestConfig, cell: Cell, deals: range) -> Counts:
    """Solve some deals, and return a `RECORD` of each."""
    setup = config.rules_for(cell), cell.players, config.seed
    if getattr(_this_thread, "setup", None) != setup:
        _this_thread.solver, _this_thread.setup = Solver(*setup), setup
    solver, turns, records = _this_thread.solver, 0, []
    for deal in deals:
        lower, upper, _, nodes = solver.solve(solver.deal(deal), config.node_limit)
        turns += lower
        records.append((deal, lower, upper or NO_LINE, nodes))
    return {"turns": turns, RECORDS: records}


def narrate(position: ManualGame, line: list[int]) -> list[tuple[str, str]]:
    """Describe the deal, and then each turn of a line of moves.

    Each item says when and what, as in `("turn 3", "seat 0 plays wild, seat 0 names red")`.
    """
    game = position.copy()
    story = {f"seat {s} holds": list(map(str, game.hand(s))) for s in range(game.players)}
    story["top card"] = [str(game.view().top)]
    for choice in line:
        # A card that is stacked on a penalty starts the next turn.
        stacks = game.decision == Decision.ANSWER and choice < FACES
        words = story.setdefault(f"turn {game.turns + stacks}", [])
        words.append(f"seat {game.mover} {_in_words(game.decision, choice)}")
        move(game.table, choice)
    return [(when, ", ".join(words)) for when, words in story.items()]


def _in_words(decision: Decision, choice: int) -> str:
    if decision == Decision.SWAP:
        return f"swaps with the player {choice} along"
    name = option_in_words(decision, choice)
    return PHRASES.get(name, f"{'names' if decision == Decision.COLOR else 'plays'} {name}")


class ShortestResult(GridResult[ShortestConfig]):
    """The fewest turns of each deal, or bounds on them, and their means for every cell."""

    KEY_FIGURES = ("unsolved",)

    @cached_property
    def deals(self) -> pd.DataFrame:
        """Return every deal's bounds. They meet if it is solved; `upper` may be missing."""
        frames = {cell[1:]: _frame(self.ledger[cell.key]) for cell in self.config.cells}
        return pd.concat(frames, names=["players", "hand_size"]).droplevel(2).reset_index()

    @property
    def unsolved(self) -> pd.DataFrame:
        """Return the deals whose bounds do not meet."""
        return self.deals[~self.deals["solved"]].drop(columns="solved")

    @property
    def headline(self) -> str:
        """Give the mean for the largest table and hand, and say how many deals were solved."""
        row = self.rows[-1]
        return (
            f"If everyone cooperates, {row['players']} players with {row['hand_size']} cards can "
            f"end a deal in {'at least ' if row['unsolved'] else ''}"
            f"{formatted(row, 'mean_turns', '.2f')} turns on average. "
            f"{self.deals['solved'].sum():,} of {len(self.deals):,} deals were solved exactly."
        )

    def sections(self) -> list[Section]:
        """Return the report: the means, an example, and the extremes."""
        notes, shares = self.ledger.notes, {}
        for (players, size), deals in self.deals.groupby(["players", "hand_size"]):
            counts = np.bincount(deals["lower"][deals["solved"]])  # A length of no deal counts 0.
            shares[f"{players} players, {size} cards"] = range(len(counts)), counts / len(deals)
        draw = drawing(curves, shares, "fewest turns", "share of deals", "percent")
        fewest = self._section(
            "Fewest turns",
            "All cards are known, anyone may go out, and nothing is reshuffled.",
            Chart("shortest-rounds", draw, "The fewest turns, over the solved deals."),
            bound="d",
            mean_turns=".2f",
            share_at_bound=".2%",
            unsolved=",d",
        )
        text = (
            "Under the paper's rules and deck no round is shorter than M turns with two players, "
            "or 2M - 1 with more. The engine has played these stacked deals, which attain that. "
            "With voluntary draws there is no longest round: a script held one open for "
            "{for_turns:,} turns, and then let it end on turn {ended_on:,}."
        ).format(**notes["held_open"])
        sections = [
            fewest,
            self._section("The extremes", text, rows=notes["constructed"], brief=False, turns="d"),
        ]
        if example := notes["example"]:
            title = "The shortest line that a brief search found for deal 0"
            sections.append(table(("when", "what"), example["story"], title))
        return sections

    def warnings(self) -> list[str]:
        """Return the usual warnings, and one about any deals that are unsolved."""
        warnings = super().warnings()
        if len(self.unsolved):
            warnings.append(
                f"{len(self.unsolved):,} of {len(self.deals):,} deals are unsolved: they passed "
                "node_limit, or cannot end in time. They count with their lower bounds, which are "
                "in deals.csv."
            )
        return warnings

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        return super().details() | {
            "unsolved": len(self.unsolved),
            "unsolved_deals": self.unsolved.to_dict("records"),
            "constructed": self.ledger.notes["constructed"],
            "held_open": self.ledger.notes["held_open"],
        }

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        deals = _frame(tally)
        # A hand that changes seats can be played from on every turn, as with two players.
        bound = fewest_turns(2 if self.config.rules.seven_zero else cell.players, cell.hand_size)
        return {
            "unsolved": int((~deals["solved"]).sum()),
            "mean_upper_bound": deals["upper"].astype(float).mean(skipna=False),
            "sd_turns": deals["lower"].std(),
            "bound": bound,
            "share_at_bound": (deals["upper"] == bound).sum() / len(deals),
            "most_turns": int(deals["lower"].max()),
            "median_nodes": deals["nodes"].median(),
        }

    def _extra_files(self) -> dict[str, str]:
        return {"deals.csv": to_csv(self.deals)}


def _frame(tally: Tally) -> pd.DataFrame:
    """Return the records of one cell's deals, with the column `solved`."""
    deals = pd.DataFrame(tally.records, columns=RECORD)
    deals["solved"] = deals["lower"] == deals["upper"]
    deals["upper"] = deals["upper"].astype("Int64").mask(deals["upper"] == NO_LINE)
    return deals


EXPERIMENT = Experiment(ShortestConfig, play, ShortestResult)
