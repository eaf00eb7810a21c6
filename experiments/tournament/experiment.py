"""Chooses how a tournament is played, and which source of counts and analysis read it."""

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tournament.all_tables import AllTablesResult
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.fixed import FixedCounts, play_matrix, salvage
from unolab.experiments.tournament.many_players import ManyPlayerResult
from unolab.experiments.tournament.result import TournamentResult
from unolab.experiments.tournament.seatings import SeatingCounts, play_every_seating
from unolab.experiments.tournament.settled import SettledCounts
from unolab.experiments.tournament.settling import play_until_settled
from unolab.experiments.tournament.two_players import TwoPlayerResult


def play(config: TournamentConfig, runner: Runner) -> None:
    """Play whatever the runner's ledger still lacks."""
    if config.until_settled:
        play_until_settled(config, runner)
    elif config.seats_all:
        play_every_seating(config, runner)
    else:
        play_matrix(config, runner, config.deals, "Playing the tournament")


def result(config: TournamentConfig, ledger: Ledger) -> TournamentResult:
    """Return the analysis of a finished run's counts."""
    if config.seats_all:
        return AllTablesResult(SeatingCounts(config, ledger))
    counts = (SettledCounts if config.until_settled else FixedCounts)(config, ledger)
    return TwoPlayerResult(counts) if config.sides == 2 else ManyPlayerResult(counts)


EXPERIMENT = Experiment(TournamentConfig, play, result, salvage)
