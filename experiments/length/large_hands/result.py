"""The result of `large-hands`."""

from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from unolab.experiments.analysis.intervals import ratio
from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.large_hands import figures
from unolab.experiments.length.large_hands.config import LargeHandsConfig
from unolab.experiments.length.large_hands.fit import fit_limit
from unolab.experiments.length.large_hands.fluid import Fluid, fluid_limit
from unolab.experiments.length.rows import CELL_COLUMNS, GridResult, Row, measured, shown
from unolab.experiments.length.theory import CountingLaw, keeps_the_pattern

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet

HOARD = 100_000  # of the endgames that give the odd tables' limits
PER_CARD = {
    "turns_per_card": ".5f",
    "main_phase": ".4f",
    "hoard": ".5f",
    "endgame": ".4f",
    "left_per_loser": ".4f",
}
LIMITS = {"limit": ".5f", "slope": ".2f", "predicted": ".5f", "exactly": "s", "loser_keeps": "s"}


class LargeHandsResult(GridResult[LargeHandsConfig]):
    KEY_FIGURES = ("turns_per_card",)

    @cached_property
    def law(self) -> CountingLaw:
        return CountingLaw.of(self.config.rules)

    @cached_property
    def fluid(self) -> Fluid:
        return fluid_limit(self.config.rules)

    @cached_property
    def limits(self) -> list[Row]:
        """For each strategy and table: the fit, given two hand sizes, and the law's prediction."""
        return [
            {"strategy": name, "players": players}
            | self._fit(name, players)
            | self._prediction(name, players)
            for name, players in product(self.config.strategy_names, self.config.players)
        ]

    @property
    def headline(self) -> str:
        row, limit = self.rows[len(self.config.hand_sizes) - 1], self.limits[0]
        found = (
            f"With {row['players']} players of {self._short(row['strategy'])} and "
            f"{row['hand_size']:,} cards each, a round takes "
            f"{shown(row, 'turns_per_card', '.4f')} turns per card dealt."
        )
        if "limit" in limit:
            found += f" The fitted limit is {shown(limit, 'limit', '.4f')}."
        if "predicted" in limit:
            exactly = f"{limit['exactly']} = " if limit["exactly"] else ""
            found += f" The counting law gives {exactly}{limit['predicted']:.4f}."
        return found

    def sections(self) -> list[Section]:
        rows = (
            "On the infinite deck. Turns per card is T/(NM), and so is the main phase, which lasts "
            "until a hand holds only Wild Draw Fours. The hoard at that moment, the endgame's "
            "turns and a loser's cards are over M."
        )
        limits = "The fit is limit + slope/sqrt(M). " + (
            "The prediction supposes that every card that can be played is, as in random play; "
            "for odd tables it takes the endgame from a measurement."
            if keeps_the_pattern(self.config.rules)
            else "The counting law is not known to hold under these rules: there is no prediction."
        )
        hands = Chart("hands", drawing(self._paint_hands), "One round, and the fluid limit.")
        draw = drawing(figures.approach, self._by_series(), self.limits)
        approach = Chart("turns-per-card", draw, "Lines: fits. Hollow marks: predictions.")
        per_card = self._show(self.rows, CELL_COLUMNS | PER_CARD)
        fits = self._show(self.limits, {"players": "d"} | LIMITS)
        theory = [
            (name.replace("_", " "), str(exact), f"{float(exact):.6f}", f"{fluid:.6f}")
            for name, (exact, fluid) in self._theory.items()
        ]
        columns = ("per card dealt", "counting law", "as a decimal", "fluid limit")
        return [
            Section("Large hands", rows, per_card, [approach], brief=True),
            Section("Limits", limits, fits, brief=True),
            Section("Theory of the main phase", "", Table(columns, theory), [hands], brief=True),
        ]

    def overview(self) -> list[dict[str, Any]]:
        keys = ("strategy", "players", "limit", "limit_error", "predicted", "exactly")
        if len(self.config.hand_sizes) == 1:
            return super().overview()
        return [{key: row.get(key) for key in keys} for row in self.limits]

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        size, dealt, rounds = cell.hand_size, cell.players * cell.hand_size, tally.deals
        losers = rounds * (cell.players - 1) + tally["unfinished"]
        return {
            **measured("turns_per_card", ratio(tally["turns"], rounds), dealt),
            **measured("main_phase", ratio(tally["main_turns"], rounds), dealt),
            **measured("hoard", ratio(tally["hoarded"], rounds), dealt),
            **measured("endgame", ratio(tally["turns"] - tally["main_turns"], rounds), size),
            **measured("left_per_loser", ratio(tally["left"], losers), size),
            "unfinished": int(tally["unfinished"].sum()),
        }

    def _fit(self, strategy: str, players: int) -> Row:
        sizes = self.config.hand_sizes
        if len(sizes) < 2:
            return {}
        tallies = [self.ledger[Cell(strategy, players, size).key] for size in sizes]
        totals = [t["turns"] / (players * size) for t, size in zip(tallies, sizes, strict=True)]
        limit, slope = fit_limit(sizes, totals, tallies[0].deals)
        interval = {"limit_low": max(limit.low, min(limit.estimate, 0)), "limit_high": limit.high}
        return measured("limit", limit) | interval | measured("slope", slope)

    def _prediction(self, strategy: str, players: int) -> Row:
        if not keeps_the_pattern(self.config.rules):
            return {}
        if (exact := self.law.exact_limit(players)) is not None:
            keeps = str(self.law.left_per_loser(players))
            return {"predicted": float(exact), "exactly": str(exact), "loser_keeps": keeps}
        tally = self.ledger[f"endgame of {Cell(strategy, players, HOARD).key}"]
        if tally["unfinished"].any():
            return {}
        limit = self.law.limit(players, ratio(tally["turns"], tally.deals * HOARD))
        return measured("predicted", limit) | {"exactly": None, "loser_keeps": None}

    @property
    def _theory(self) -> dict[str, tuple[Any, float]]:
        return {
            "main_phase": (self.law.main_phase, self.fluid.turns[-1]),
            "hoard": (self.law.hoard, self.fluid.sizes[-1]),
        }

    def details(self) -> dict[str, Any]:
        theory = {
            name: {"exactly": str(exact), "counting_law": float(exact), "fluid_limit": fluid}
            for name, (exact, fluid) in self._theory.items()
        }
        return super().details() | {"limits": self.limits, "theory": theory}

    def _paint_hands(self, sheet: "Sheet") -> None:
        cell = self.config.traced
        tally = self.ledger[f"trace of {cell.key}"]
        turns, sizes, hoards = (tally[name][0] for name in ("turns", "sizes", "hoards"))
        figures.hands(sheet, cell, turns, sizes, hoards, self.fluid)
