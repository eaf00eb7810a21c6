"""The result of `endgame`."""

from functools import cached_property
from itertools import product
from typing import Any

from unolab.experiments.analysis.intervals import Interval, ratio
from unolab.experiments.framework.report.parts import Chart, Section, drawing
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.endgame.config import EndgameConfig
from unolab.experiments.length.endgame.patterns import expected_ring, ring_counts
from unolab.experiments.length.endgame.table import FORMS
from unolab.experiments.length.figures import against_hand_size
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.rows import CELL_COLUMNS, GridResult, Row, measured, shown
from unolab.experiments.length.theory import CountingLaw, growth, hoards, keeps_the_pattern

COLUMNS = {"turns_per_hoard_card": ".4f", "limit": ".5f", "pattern": "s", "pattern_share": ".0%"}


def model_key(strategy: str, players: int, form: str) -> str:
    return f"model {form} for {players} players {strategy}"


class EndgameResult(GridResult[EndgameConfig]):
    KEY_FIGURES = ("turns_per_hoard_card", "pattern")

    @cached_property
    def reduced_model(self) -> list[Row]:
        """E in each form of the model, for each strategy and odd table."""
        rows = []
        for name, players in product(self.config.strategy_names, self.config.modelled):
            row: Row = {"strategy": name, "players": players}
            for form in FORMS:
                row |= measured(form, _fastest(self.ledger[model_key(name, players, form)]))
            rows.append(row)
        return rows

    @property
    def headline(self) -> str:
        rows = list(self._by_series().items())[:8]
        found = "; ".join(f"{shown(r[-1], 'turns_per_hoard_card', '.3f')} for {s}" for s, r in rows)
        return f"Turns per card of a hoard of {self.config.hand_sizes[-1]:,}: {found}."

    def sections(self) -> list[Section]:
        text = (
            "Every seat starts with only Wild Draw Fours, on the infinite deck. The limit is the "
            "T/(NM) of large hands that follows by the counting law. In the commonest seating "
            "pattern, D dumps its hoard and C collects cards."
        )
        axes = "turns_per_hoard_card", "turns per card of a hoard, E", "hoard, h"
        chart = Chart("endgame", drawing(against_hand_size, self._by_series(), *axes))
        table = self._show(self.rows, CELL_COLUMNS | COLUMNS)
        sections = [Section("The endgame", text, table, [chart], brief=True)]
        if self.reduced_model:
            text = (
                "The pattern alone, with endless hoards: turns for each card that the fastest "
                "dumper spends, as collectors play in the deck's proportions or from real hands."
            )
            table = self._show(self.reduced_model, {"players": "d"} | dict.fromkeys(FORMS, ".3f"))
            sections.append(Section("The reduced model", text, table, brief=True))
        return sections

    def _measure(self, cell: Cell, tally: Tally) -> Row:
        endgame, rules = ratio(tally["turns"], tally.deals * cell.hand_size), self.config.rules
        row = measured("turns_per_hoard_card", endgame)
        if hoards(rules) and keeps_the_pattern(rules) and growth(rules) < 1:
            row |= measured("limit", CountingLaw.of(rules).limit(cell.players, endgame))
        rings = ring_counts(tally["patterns"].sum(axis=0), cell.players)
        [(pattern, rounds)] = rings.most_common(1)
        return row | {
            "pattern": pattern,
            "pattern_share": rounds / rings.total(),
            "alternating_share": rings[expected_ring(cell.players)] / rings.total(),
            "unfinished": int(tally["unfinished"].sum()),
        }

    def details(self) -> dict[str, Any]:
        return super().details() | {"reduced_model": self.reduced_model}


def _fastest(tally: Tally) -> Interval:
    """Dumpers that mirror each other are alike, so they are pooled before the fastest is picked."""
    spent = (tally["spent"] + tally["spent"][:, ::-1]) / 2
    fastest = spent[:, spent.sum(axis=0).argmax()]
    return ratio(tally["turns"], fastest * (fastest.sum() > 0))
