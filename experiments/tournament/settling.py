"""Plays a tournament `until_settled`, and files its counts for `settled.py` to read.

Such a run has three phases, and no two of them share a deal:

1. The *survey* is an ordinary tournament of a few hundred deals.
2. Each *stage* plays only some rows of the matrix, the *rivals*, against some columns.
   `analysis/settling.py` chooses it from the counts so far, the *evidence*. This goes on until one
   *answer* (an equilibrium or a stable field) is proved, or a cell reaches the *cap* of `rounds`.
3. The *measures* play the figures that a report leads with, such as the answer's win rate against
   the baseline. They decide nothing.

The ledger's notes list the stages as they were played, since another machine's solver might choose
others when the run is resumed. They list strategies by name, since a folder can gain more.
"""

import contextlib
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from unolab.engine.drivers.tree import play_tree_by_deal
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.analysis.settling import (
    SURVEY,
    Evidence,
    Stage,
    answer,
    stages_in_doubt,
    within_cap,
)
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.storage.ledger import ByBlock, Counts, Ledger, Tally
from unolab.experiments.framework.text import counted
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import FixedCounts, play_matrix
from unolab.strategies.framework.lineup import Lineup

# The keys of the notes and tallies. The last is the answer's main strategy among its own copies.
STAGE, MEASURE, OWN_TABLE = "stage", "measure", "own table"
# A measure has MEASURE_SCALE / tolerance rounds, which is 40,000 by default, up to the maximum.
MEASURE_SCALE, MAX_MEASURE_ROUNDS = 20, 10_000_000
LOOSE = 0.05  # A larger tolerance was probably meant as a percentage.
FIRST_MEASURED = 10**15  # Measures start at multiples of this deal, which no stage reaches.

log = logging.getLogger(__name__)


class Unplayed(Exception):
    """Raised when a runner that only verifies lacks counts, so that nothing more can be decided."""


def play_until_settled(config: TournamentConfig, runner: Runner) -> None:
    """Play the survey, the stages that the counts call for, and the measures of the answer."""
    if config.tolerance > LOOSE:
        log.warning(
            f"The tolerance is {config.tolerance:.0%} of all rounds, so it settles very little. "
            "If you meant percentage points, write the percent sign, as in 0.2%."
        )
    surveyed = min(SURVEY, config.deals)
    lineup = play_matrix(config, runner, surveyed, "Surveying every cell")
    if lineup.interpreted and surveyed < config.deals:
        log.info("With until_settled, a time that is expected is that of one stage of many.")
    run = _Run(config, runner, lineup)
    with contextlib.suppress(Unplayed):
        run.play_measures(run.play_stages(surveyed))


def evidence_of(survey: Sample) -> Evidence:
    """Return the evidence before the first stage."""
    return Evidence(survey.matrix, round(survey.deals), survey.players)


def played(ledger: Ledger, kind: str, names: Sequence[str]) -> Iterator[tuple[Stage, Tally]]:
    """Yield each stored stage or measure with its tally, with strategies numbered as in `names`."""
    for number, entry in enumerate(ledger.notes[kind], 1):
        yield _stage_of(entry, names), ledger[f"{kind} {number}"]


def add_stage(evidence: Evidence, stage: Stage, tally: Tally) -> None:
    """Add a stage's tally to the evidence."""
    sums = (tally[name].sum(axis=0, dtype=float) for name in ("points", "squares"))
    evidence.add(stage, int(tally.deals.sum()), *sums)


@dataclass
class _Run:
    """A run whose survey has been played. Its `lineup` is in the order of joining the folder."""

    config: TournamentConfig
    runner: Runner
    lineup: Lineup

    def play_stages(self, surveyed: int) -> Evidence:
        """Go through the stored stages, and then through new ones while anything is in doubt."""
        config, ledger = self.config, self.runner.ledger
        entries = ledger.notes.setdefault(STAGE, [])
        # Every stored count is checked before any of them decides what comes next.
        for index in range(len(entries)):
            self._play(STAGE, index, 0, "Checking the stages")
        for index in range(len(ledger.notes["cohorts"])):
            _require(ledger.tallies.get(f"cohort {index}", Tally()), surveyed)
        evidence = evidence_of(FixedCounts(config, ledger).sample)
        stored = [_stage_of(entry, config.strategies) for entry in entries]
        stages = chain(stored, stages_in_doubt(evidence, config.tolerance))
        for index, (stage, deals) in enumerate(within_cap(evidence, stages, config.deals)):
            if index == len(entries):
                entries.append(_entry_of(stage, config.strategies))
            label = f"Stage {index + 1}: {counted(len(stage.rivals), 'rival')} in doubt"
            tally = self._play(STAGE, index, deals, label)
            _require(tally, deals)
            add_stage(evidence, stage, tally)
        return evidence

    def play_measures(self, evidence: Evidence) -> None:
        """Measure the answer on fresh deals, and drop the stored measures of any other answer.

        The answer meets the baseline, the published champion meets the answer, and the answer's
        main strategy plays among its own copies. Each gets the deals that are `wanted`, or as many
        as the cap leaves room for.
        """
        config, ledger, names = self.config, self.runner.ledger, self.config.with_baseline
        support, weights = answer(evidence, config.tolerance)
        pairs: list[tuple[Any, Any]] = [(support, (names.index(config.baseline),))]
        if config.champion in config.strategies:
            pairs.append(((names.index(config.champion),), support))
        wanted = math.ceil(min(MEASURE_SCALE / config.tolerance, MAX_MEASURE_ROUNDS) / config.sides)
        # A baseline that is not listed has played only the survey.
        room = config.deals - np.pad(evidence.deals, (0, 1), constant_values=SURVEY)
        leader = support[np.argmax(weights)]
        # At its own table all sides are alike, so a deal is one round.
        own_deals, entries = min(wanted, int(room[leader, leader])) * config.sides, []
        for rivals, columns in pairs:
            cells = np.ix_(rivals, columns)
            if (deals := min(wanted, int(room[cells].min()))) > 0 and rivals != columns:
                entries.append(_entry_of(Stage(rivals, columns, (), deals), names))
                room[cells] -= deals
                if config.sides == 2:
                    room = np.minimum(room, room.T)

        notes = {MEASURE: entries, OWN_TABLE: [names[leader], own_deals]}
        if not notes.items() <= ledger.notes.items():
            for key in [key for key in ledger.tallies if key.startswith(tuple(notes))]:
                del ledger.tallies[key]
            ledger.notes |= notes
        label = "Measuring the answer"
        for index, entry in enumerate(entries):
            self._play(MEASURE, index, entry["deals"], label)
        if own_deals:
            job = partial(_count_own_table, config, self.lineup, names[leader])
            self.runner.tally(OWN_TABLE, job, own_deals, label)

    def _play(self, kind: str, index: int, deals: int, label: str) -> Tally:
        """Bring the tally of a noted stage or measure up to `deals`.

        A stage's deals follow those of the stages before it.
        """
        entries, first = self.runner.ledger.notes[kind], (index + 1) * FIRST_MEASURED
        if kind == STAGE:
            first = SURVEY + sum(entry["deals"] for entry in entries[:index])
        stage = _stage_of(entries[index], self.lineup.names)
        job = partial(_count, self.config, self.lineup, stage, first)
        return self.runner.tally(f"{kind} {index + 1}", job, deals, label)


def _entry_of(stage: Stage, names: Sequence[str]) -> dict[str, Any]:
    """Return a stage as the ledger's notes hold it, with names in place of numbers."""
    return {
        "rivals": [names[index] for index in stage.rivals],
        "columns": [names[index] for index in stage.columns],
        "weights": list(stage.weights),
        "deals": stage.deals,
    }


def _stage_of(entry: dict[str, Any], names: Sequence[str]) -> Stage:
    """Undo `_entry_of`."""
    rivals, columns = (tuple(map(names.index, entry[key])) for key in ("rivals", "columns"))
    return Stage(rivals, columns, tuple(entry["weights"]), entry["deals"])


def _require(tally: Tally, deals: int) -> None:
    """Raise `Unplayed` if a tally lacks any of the first `deals`."""
    if tally.lacks(deals):
        raise Unplayed


def _count(
    config: TournamentConfig, lineup: Lineup, stage: Stage, first: int, deals: range
) -> Counts:
    """Play some of a stage's deals. The tally's deal 0 is the run's deal `first`."""
    with lineup.playing() as deciders:
        wins, unfinished = play_tree_by_deal(
            config.rules,
            config.players,
            config.seed,
            _shifted(deals, first),
            deciders,
            stage.rivals,
            stage.columns,
        )
    # Counting in points keeps each side's share of an unfinished round a whole number.
    points = config.sides * wins + unfinished
    squares = stage.squares(points, config.sides)
    return ByBlock.of(deals, {"points": points, "squares": squares, "unfinished": unfinished})


def _count_own_table(config: TournamentConfig, lineup: Lineup, name: str, deals: range) -> Counts:
    """Play some deals with one strategy in every seat."""
    # These deals lie between those of the stages and those of the measures.
    seating, fresh = [name] * config.players, _shifted(deals, FIRST_MEASURED // 2)
    outcomes = play_seatings(lineup, [seating], config.rules, config.seed, fresh)
    seat_wins = outcomes["winner"] == np.arange(config.players)
    return ByBlock.of(deals, {"seat_wins": seat_wins, "turns": outcomes["turns"]})


def _shifted(deals: range, first: int) -> range:
    return range(first + deals.start, first + deals.stop, deals.step)
