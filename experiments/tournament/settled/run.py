"""Plays the survey, the stages that the counts call for, and the measures of the answer."""

import contextlib
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.drivers.tree import play_tree_by_deal
from unolab.experiments.analysis.settling import (
    SURVEY,
    Candidate,
    Evidence,
    Stage,
    answer,
    covered,
    settle,
    stages_in_doubt,
)
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.storage.ledger import ByBlock, Counts, Tally
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tournament.config import CHAMPION, TournamentConfig
from unolab.experiments.tournament.payoffs import Payoffs
from unolab.experiments.tournament.run import play_matrix
from unolab.experiments.tournament.settled import record
from unolab.experiments.tournament.settled.record import MEASURE, OWN_TABLE, STAGE
from unolab.strategies.framework.lineup import Lineup

# A measure has so many rounds, divided by the tolerance: 40,000 by default.
MEASURED, MOST_MEASURED = 20, 10_000_000
FIRST_MEASURED = 10**15  # a deal that no stage reaches

log = logging.getLogger(__name__)


class Unplayed(Exception):
    """A runner that only verifies has left counts out, so nothing more can be decided."""


def play(config: TournamentConfig, runner: Runner) -> None:
    surveyed = min(SURVEY, config.deals)
    lineup = play_matrix(config, runner, surveyed, "Surveying every cell")
    if lineup.interpreted and surveyed < config.deals:
        log.info("With until_settled, a time that is expected is that of one stage of many.")
    run = Run(config, runner, lineup)
    with contextlib.suppress(Unplayed):
        evidence = run.settle(surveyed)
        run.measure(evidence, answer(evidence, config.tolerance))


@dataclass
class Run:
    config: TournamentConfig
    runner: Runner
    lineup: Lineup

    def settle(self, surveyed: int) -> Evidence:
        config, ledger = self.config, self.runner.ledger
        entries = ledger.notes.setdefault(STAGE, [])
        # Every stored count is checked before any decides what comes next.
        for index in range(len(entries)):
            if tally := ledger.tallies.get(f"{STAGE} {index + 1}"):
                self._play_stage(index, _whole_deals(tally), "Checking the stages")
        for index in range(len(ledger.notes["cohorts"])):
            _require(ledger.tallies.get(f"cohort {index}", Tally()), surveyed)
        evidence = record.surveyed(config, Payoffs(config, ledger))

        def source(stage: Stage, deals: int) -> tuple[Floats, Floats]:
            if (index := len(evidence.stages)) == len(entries):
                entries.append(record.named(stage, config.strategies))
            label = f"Stage {index + 1}: {self._doubt(evidence, stage)}"
            return record.totals(_require(self._play_stage(index, deals, label), deals))

        stored = [record.numbered(entry, config.strategies) for entry in entries]
        stages = chain(stored, stages_in_doubt(evidence, config.tolerance))
        settle(evidence, stages, config.deals, source)
        return evidence

    def measure(self, evidence: Evidence, found: Candidate) -> None:
        """On fresh deals: the figures that a report leads with, which no stage needed."""
        config, ledger, names = self.config, self.runner.ledger, self.config.with_baseline
        wanted = math.ceil(min(MEASURED / config.tolerance, MOST_MEASURED) / config.sides)
        leader = found.support[int(np.argmax(found.weights))]
        stages = list(self._measures(evidence, found, wanted))
        entries = [record.named(stage, names) for stage in stages]
        room = config.deals - int(evidence.deals[leader, leader])
        own_deals = min(wanted, room) * config.sides  # one round each, since all sides are alike
        own = [names[leader], own_deals]
        if (ledger.notes.get(MEASURE), ledger.notes.get(OWN_TABLE)) != (entries, own):
            for key in [key for key in ledger.tallies if key.startswith((MEASURE, OWN_TABLE))]:
                del ledger.tallies[key]
            ledger.notes |= {MEASURE: entries, OWN_TABLE: own}
        label = "Measuring the answer"
        for number, entry in enumerate(entries, 1):
            stage, first = record.numbered(entry, self.lineup.names), number * FIRST_MEASURED
            job = partial(_count, config, self.lineup, stage, first)
            self.runner.tally(f"{MEASURE} {number}", job, stage.deals, label)
        if own_deals:
            job = partial(_count_own, config, self.lineup, names[leader])
            self.runner.tally(OWN_TABLE, job, own_deals, label)

    def _measures(self, evidence: Evidence, found: Candidate, wanted: int) -> Iterator[Stage]:
        """The answer against the baseline, and the published champion against the answer."""
        config, names = self.config, self.config.with_baseline
        deals = np.pad(evidence.deals, (0, len(names) - evidence.size), constant_values=SURVEY)
        baseline: tuple[int, ...] = (names.index(config.baseline),)
        pairs = [(found.support, baseline)]
        for index, name in enumerate(config.strategies):
            if self.runner.catalog.alias(name) == CHAMPION:
                pairs.append(((index,), found.support))
        for rivals, columns in pairs:
            room = config.deals - int(deals[np.ix_(rivals, columns)].max())
            if room > 0 and rivals != columns:
                yield (stage := Stage(rivals, columns, None, min(wanted, room)))
                for cells, _, _ in covered(stage, config.sides):
                    deals[cells] += stage.deals

    def _play_stage(self, index: int, deals: int, label: str) -> Tally:
        entries = self.runner.ledger.notes[STAGE]
        first = SURVEY + sum(entry["deals"] for entry in entries[:index])
        stage = record.numbered(entries[index], self.lineup.names)
        job = partial(_count, self.config, self.lineup, stage, first)
        return self.runner.tally(f"{STAGE} {index + 1}", job, deals, label)

    def _doubt(self, evidence: Evidence, stage: Stage) -> str:
        def short(indexes: list[int] | tuple[int, ...]) -> list[str]:
            return [self.config.naming.short(self.config.strategies[index]) for index in indexes]

        if not stage.candidate:
            return f"{counted(len(stage.columns), 'field')} in doubt"
        bounds = evidence.most_gains(stage.candidate)
        rivals = [rival for rival in stage.rivals if bounds[rival] > self.config.tolerance]
        who = short(stage.columns)[0] if len(stage.columns) == 1 else "a mixture"
        which = f" ({listed(short(rivals))})" if 0 < len(rivals) <= 2 else ""
        return f"{counted(len(rivals), 'rival')} of {who} in doubt{which}"


def _whole_deals(tally: Tally) -> int:
    """So many of its first deals it surely has."""
    return int(tally.deals.min()) * len(tally.deals)


def _require(tally: Tally, deals: int) -> Tally:
    if tally.lacks(deals):
        raise Unplayed
    return tally


def _count(
    config: TournamentConfig, lineup: Lineup, stage: Stage, first: int, deals: range
) -> Counts:
    """The tally's deal 0 is the run's deal `first`."""
    table, fresh = (config.rules, config.players, config.seed), _shifted(deals, first)
    with lineup.playing() as deciders:
        wins, unfinished = play_tree_by_deal(
            *table, fresh, deciders, stage.rivals, stage.columns, range(config.sides)
        )
    points = config.sides * wins + unfinished
    squares = stage.squares(points, config.sides)
    return ByBlock.of(deals, {"points": points, "squares": squares, "unfinished": unfinished})


def _count_own(config: TournamentConfig, lineup: Lineup, name: str, deals: range) -> Counts:
    seating, fresh = [name] * config.players, _shifted(deals, FIRST_MEASURED // 2)
    outcomes = play_seatings(lineup, [seating], config.rules, config.seed, fresh)
    seat_wins = outcomes["winner"] == np.arange(config.players)
    return ByBlock.of(deals, {"seat_wins": seat_wins, "turns": outcomes["turns"]})


def _shifted(deals: range, first: int) -> range:
    return range(first + deals.start, first + deals.stop, deals.step)
