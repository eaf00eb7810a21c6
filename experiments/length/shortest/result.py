"""The result of `shortest`."""

from functools import cached_property
from typing import Any

import pandas as pd

from unolab.experiments.framework.report.parts import Chart, Section, Table, drawing
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.length.grid import Cell
from unolab.experiments.length.rows import CELL_COLUMNS, GridResult, Row, shown
from unolab.experiments.length.shortest.config import ShortestConfig
from unolab.experiments.length.shortest.counting import fewest_turns
from unolab.experiments.length.shortest.figures import distributions

DEAL_COLUMNS = ("deal", "lower", "upper", "nodes")
NO_LINE = -1
UNSOLVED_SHOWN = 50
COLUMNS = {"bound": "d", "mean_turns": ".2f", "share_at_bound": ".2%", "unsolved": ",d"}


class ShortestResult(GridResult[ShortestConfig]):
    KEY_FIGURES = ("unsolved",)

    @cached_property
    def deals(self) -> pd.DataFrame:
        """Every deal's bounds. They meet if it is solved; `upper` is missing without a line."""
        frames = {cell[1:]: _frame(self.ledger[cell.key]) for cell in self.config.cells}
        return pd.concat(frames, names=[*CELL_COLUMNS, "row"]).droplevel("row").reset_index()

    @property
    def unsolved(self) -> pd.DataFrame:
        return self.deals[~self.deals["solved"]].drop(columns="solved")

    @property
    def headline(self) -> str:
        row = self.rows[-1]
        return (
            f"If everyone cooperates, {row['players']} players with {row['hand_size']} cards can "
            f"end a deal in {'at least ' * bool(row['unsolved'])}{shown(row, 'mean_turns', '.2f')} "
            f"turns on average. {len(self.deals) - len(self.unsolved):,} of {len(self.deals):,} "
            "deals were solved exactly."
        )

    def sections(self) -> list[Section]:
        notes = self.ledger.notes
        chart = Chart(
            "shortest-rounds",
            drawing(distributions, self.deals),
            "The fewest turns, over the solved deals.",
        )
        text = "All cards are known, anyone may go out, and nothing is reshuffled."
        table = self._show(self.rows, CELL_COLUMNS | COLUMNS)
        sections = [Section("Fewest turns", text, table, [chart], brief=True)]
        if len(self.unsolved):
            columns = CELL_COLUMNS | dict.fromkeys(DEAL_COLUMNS, ",d")
            table = self._show(self._unsolved_rows()[:UNSOLVED_SHOWN], columns)
            text = f"Their bounds, for up to {UNSOLVED_SHOWN} of them; deals.csv has them all."
            sections.append(Section("Unsolved deals", text, table))
        if example := notes["example"]:
            title = f"A {'shortest' if example['is_exact'] else 'short'} line for deal 0"
            sections.append(Section(title, table=Table(("when", "what"), example["story"])))
        text = (
            "Under the paper's rules and deck no round is shorter than M turns with two players, "
            "or 2M - 1 with more. The engine has played these stacked deals, which attain that. "
            "With voluntary draws there is no longest round: a script held one open for "
            "{for_turns:,} turns, and then let it end on turn {ended_on:,}."
        ).format(**notes["held_open"])
        table = self._show(notes["constructed"], CELL_COLUMNS | {"turns": "d"})
        return [*sections, Section("The extremes", text, table)]

    def warnings(self) -> list[str]:
        warning = (
            f"{len(self.unsolved):,} of {len(self.deals):,} deals are unsolved: they passed "
            "node_limit, or cannot end in time. They count with their lower bounds."
        )
        return super().warnings() + [warning] * bool(len(self.unsolved))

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

    def details(self) -> dict[str, Any]:
        extremes = {key: self.ledger.notes[key] for key in ("constructed", "held_open")}
        unsolved = {"unsolved": len(self.unsolved), "unsolved_deals": self._unsolved_rows()}
        return super().details() | unsolved | extremes

    def _extra_files(self) -> dict[str, str]:
        return {"deals.csv": to_csv(self.deals)}

    def _unsolved_rows(self) -> list[Row]:
        return [{str(k): v for k, v in row.items()} for row in self.unsolved.to_dict("records")]


def _frame(tally: Tally) -> pd.DataFrame:
    deals = pd.DataFrame(tally.records, columns=list(DEAL_COLUMNS))
    deals["solved"] = deals["lower"] == deals["upper"]
    deals["upper"] = deals["upper"].astype("Int64").mask(deals["upper"] == NO_LINE)
    return deals
