"""A tournament is played alike for any number of players, and read differently."""

from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.run import play


def result(config: TournamentConfig, ledger: Ledger) -> Result[TournamentConfig]:
    # Imported late, so that a bad config is refused without waiting for the analysis libraries.
    from unolab.experiments.tournament.many_players import ManyPlayerResult
    from unolab.experiments.tournament.two_players import TwoPlayerResult

    return (TwoPlayerResult if config.sides == 2 else ManyPlayerResult)(config, ledger)


EXPERIMENT = Experiment(TournamentConfig, play, result)
