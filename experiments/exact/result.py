"""The result of `exact`: the game's value, the grades, and the solution as a strategy file."""

import base64
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.engine.state import fingerprint_of
from unolab.experiments.exact.efg import efg
from unolab.experiments.framework.replay_command import command_line, table_flags
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.parts import Chart, Row, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.framework.text import at_most
from unolab.strategies.framework.base import parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.optimal_play import FORMAT, NAME, OptimalPlay

SOLUTION, FILE = "solution", "solution.json"  # its key in the ledger, and its file
MIXED_BELOW = 0.99  # A decision counts as mixed if no option has this chance.
MAX_EXPORTED = 5_000_000  # An `.efg` file has at most this many nodes.


def solution_of(ledger: Ledger, rules: Rules) -> OptimalPlay:
    """Return the solution that a ledger holds for these rules."""
    encoded = base64.urlsafe_b64encode(ledger[SOLUTION].counts["entries"]).decode()
    return OptimalPlay(FORMAT, fingerprint_of(rules, 2), command_line(table_flags(rules)), encoded)


class ExactResult(PlayedResult[Any]):
    """An equilibrium of a small game, and how far from it some strategies are."""

    @property
    def value(self) -> float:
        """Seat 0's share of the win when both play the solution."""
        return float(self.ledger.notes[SOLUTION]["value"])

    @property
    def exploitability(self) -> float:
        """What a best response wins above one half against the solution, over both seats."""
        return float(self.ledger.notes[SOLUTION]["exploitability"])

    @cached_property
    def solution(self) -> OptimalPlay:
        """The solution, as a strategy for these rules."""
        return solution_of(self.ledger, self.config.rules)

    @property
    def table(self) -> pd.DataFrame:
        """The grades, the least exploitable strategy first."""
        grades, name = self.ledger.notes["grades"], self.config.naming.name
        rows = [{"name": name(each), **grades[each]} for each in grades]
        frame = pd.DataFrame(rows, columns=["name", "exploitability", "win_rate_vs_optimal"])
        return frame.sort_values("exploitability", kind="stable", ignore_index=True)

    @property
    def headline(self) -> str:
        """The value, and its certificate."""
        return (
            f"With optimal play, seat 0 wins {self.value:.3%}. No strategy wins more than "
            f"{at_most(self.exploitability)} above one half against the solution, over both seats."
        )

    def warnings(self) -> list[str]:
        """Warn if the solver stopped at its limit of iterations."""
        if self.ledger.notes["curve"][-1][1] <= self.config.tolerance:
            return []
        return ["The solver reached its limit of iterations before the tolerance."]

    def details(self) -> Summary:
        """Return this experiment's keys of the summary."""
        notes, grades = self.ledger.notes, self.table.to_dict("records")
        more = {"strategies": grades, "errors": notes.get("errors", []), "file": FILE}
        return dict(notes[SOLUTION] | more)

    def overview(self) -> list[Row]:
        """Return the value with each grade, for the table of a sweep."""
        grades = self.table.rename(columns={"name": "strategy"}).to_dict("records")
        return [{"value": self.value, **grade} for grade in grades or [{}]]  # type: ignore[dict-item]

    def sections(self) -> list[Section]:
        """Return the report: the solution with its convergence, the grades, and the errors."""
        found = self.details()
        text = (
            "The game has {nodes:,} nodes and {information_sets:,} information sets, and took "
            "{iterations:,} iterations. In play against itself, the solution mixes at "
            "{mixed_share:.1%} of its decisions, which includes those between equally good "
            "options. If it never mixed, and always took its likeliest option, its exploitability "
            "would be {unmixed_exploitability:.2%}. It is saved in the result folder as {file}."
        ).format(**found)
        iterations, gains = np.transpose(self.ledger.notes["curve"])
        tolerance = self.config.tolerance  # A gain of 0 is drawn far below it.
        curve = {"": (iterations, gains.clip(tolerance / 100))}
        draw = drawing(curves, curve, "iteration", "exploitability", "log", guide=tolerance)
        chart = Chart("convergence", draw, "The dotted line is the tolerance.")
        sections = [Section("The solution", text, charts=[chart], brief=True)]
        if grades := [(name, f"{a:.3%}", f"{b:.3%}") for name, a, b in self.table.to_numpy()]:
            text = "Exploitability is what a best response wins above one half, over both seats."
            table = Table(("strategy", "exploitability", "wins against the solution"), grades)
            sections.append(Section("Grades", text, table, brief=True))
        if errors := found["errors"]:
            text = (
                "These are its likeliest errors in a round against the solution. The cost is the "
                "chance of winning that it gives away there."
            )
            rows = [
                [f"{each:.2%}" if isinstance(each, float) else each for each in error.values()]
                for error in errors
            ]
            table = Table([key.replace("_", " ") for key in errors[0]], rows)
            sections.append(Section(f"Where {grades[0][0]} errs", text, table))
        return sections

    def _extra_files(self) -> dict[str, str]:
        return {FILE: trained.dump(NAME, parameters_of(self.solution))}

    def _tree(self) -> str:
        if (nodes := self.ledger.notes[SOLUTION]["nodes"]) > MAX_EXPORTED:
            raise InputError(f"the tree has {nodes:,} nodes; the limit is {MAX_EXPORTED:,}")
        return efg(self.config.rules)
