"""Plays a match, for a number of rounds or until it is decided."""

import secrets
from functools import partial

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.result import MatchResult
from unolab.experiments.match.sequential import next_look
from unolab.experiments.match.table import count


def play(config: MatchConfig, runner: Runner) -> None:
    notes = runner.ledger.notes
    if runner.stored:  # it lasts as long as the counts do, and so tells whose a file's rows are
        notes.setdefault("run", secrets.token_hex(8))
    lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
    job = partial(count, config, lineup)
    if not config.until_decided:
        runner.tally("match", job, config.deals, "Playing the match")
        return
    while True:
        look = notes.setdefault("look", next_look(0))
        runner.tally("match", job, min(look, config.deals), "Playing until decided")
        if look >= config.deals or MatchResult(config, runner.ledger).verdict != "undecided":
            return
        notes["look"] = next_look(look)


EXPERIMENT = Experiment(MatchConfig, play, MatchResult)
