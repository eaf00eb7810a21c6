"""The config and the play of `exact`.

No rounds are played. The ledger holds the solution's entries as the bytes of one tally, and all
figures as notes. So a later run into the same folder solves nothing again, and grades only the
strategies that are new.
"""

import math
import time
from collections.abc import Collection
from functools import partial
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.experiments.analysis.sequence_form import approach_equilibrium
from unolab.experiments.exact.game_tree import GameTree, expected_nodes
from unolab.experiments.exact.grading import Grade, ungradable
from unolab.experiments.exact.result import MIXED_BELOW, SOLUTION, ExactResult, solution_of
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.config.strategy_fields import StrategyList
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.staleness import DIGEST_DEALS
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.strategies.framework.bot import BotFactory
from unolab.strategies.framework.wrappers import members_of
from unolab.strategies.optimal_play import ENTRY

MAX_ITERATIONS = 20_000


class ExactConfig(TableConfig):
    """The config of `exact`, which solves a small game of two players."""

    experiment: str = "exact"
    strategies: StrategyList = Field([], description="The strategies to grade.")
    tolerance: float = Field(
        1e-5, ge=1e-7, le=0.1, description="The exploitability at which the solver stops."
    )

    MAY_GROW = ("strategies",)
    MAY_CHANGE = ("seed",)

    @model_validator(mode="after")
    def _is_one_round(self) -> Self:
        """Refuse a table that cannot be dealt, and a game of several rounds or vast limits."""
        self._apply_start_and_check_deal(2)
        if self.rules.target_score:
            raise InputError("only a single round can be solved", ("rules", "target_score"))
        if not self.rules.keeps_history:
            raise InputError(f"a solution needs the round's past, but {HISTORY_LIMIT}", ("rules",))
        return self


def play(config: ExactConfig, runner: Runner) -> None:
    """Solve the game and grade the strategies, as far as the ledger lacks that."""
    rules, notes = config.rules, runner.ledger.notes
    expected_nodes(rules, False)
    for name in config.strategies:
        if any(isinstance(each.strategy, BotFactory) for each in members_of(runner.catalog[name])):
            raise ungradable(name, "it is a Bot, which may do anything")
    lineup = runner.lineup(config.strategies, rules, 2)
    runner.track_digests(lineup, DIGEST_DEALS)
    if SOLUTION not in runner.ledger.tallies:
        _solve(config, runner)
    grades = notes.setdefault("grades", {})
    for name in [name for name in config.strategies if name not in grades]:
        progress = partial(runner.advance, f"Grading {config.naming.name(name)}")
        grade = Grade(lineup, name, solution_of(runner.ledger, rules), rules, progress)
        own = grade.figures["exploitability"]
        is_best = all(own < each["exploitability"] for each in grades.values())
        errors = grade.errors() if is_best else notes["errors"]
        with runner.recording():
            grades[name], notes["errors"] = grade.figures, errors


def _solve(config: ExactConfig, runner: Runner) -> None:
    """Build the tree, iterate until the tolerance is met, and note the solution."""
    started, curve = time.perf_counter(), []
    tree = GameTree(config.rules, partial(runner.advance, "Building the tree"))
    game = tree.whole()
    for iterations, exploitability, plan in approach_equilibrium(game):  # noqa: B007
        curve.append((iterations, exploitability))
        if exploitability <= config.tolerance or iterations >= MAX_ITERATIONS:
            break
        # The bar counts the decimal places that are reached.
        runner.advance("Solving", int(100 * math.log(exploitability, config.tolerance)), 100)
    entries = np.zeros(len(plan), ENTRY)
    entries["key"], entries["chance"] = tree.sequences["key"], game.shares(plan)
    # All figures are those of the rounded chances, which are the ones that are stored and played.
    chances = entries["chance"].astype(float)
    plan, likeliest = game.plan(chances), game.by_set(np.maximum, chances)
    visits = game.visits(plan, plan)
    is_likeliest = np.r_[True, True, chances[2:] == likeliest.repeat(game.sets["size"])]
    figures = {
        "value": 0.5 + plan @ (game.payoffs @ plan),
        "exploitability": game.exploitability(plan),
        "nodes": int(tree.counts["nodes"]),
        "information_sets": len(game.sets),
        "iterations": iterations,
        "mixed_share": visits @ (likeliest < MIXED_BELOW) / (visits.sum() or 1),
        "unmixed_exploitability": game.exploitability(game.plan(is_likeliest)),
    }
    entries = entries[np.argsort(entries["key"])]
    with runner.recording():
        runner.ledger.tallies[SOLUTION] = Tally(counts={"entries": entries.view(np.uint8)})
        runner.ledger.notes |= {SOLUTION: figures, "curve": curve}
        runner.ledger.seconds = time.perf_counter() - started


def salvage(config: ExactConfig, earlier: ExactConfig, ledger: Ledger, _: Collection[str]) -> bool:
    """Keep an earlier run's solution if it is of the same game and tolerance, but no grade."""
    ledger.notes.pop("grades", None)
    ledger.notes.pop("errors", None)
    return (config.rules, config.tolerance) == (earlier.rules, earlier.tolerance)


EXPERIMENT = Experiment(ExactConfig, play, ExactResult, salvage)
