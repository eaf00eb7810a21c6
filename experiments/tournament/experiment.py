"""A tournament is played alike for any number of players, and read differently."""

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.result import Result
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.run import play_matrix


def play(config: TournamentConfig, runner: Runner) -> None:
    if config.until_settled:
        from unolab.experiments.tournament.settled import run

        run.play(config, runner)
    elif config.seats_all:
        from unolab.experiments.tournament.tables.run import play_all_tables

        play_all_tables(config, runner)
    else:
        play_matrix(config, runner, config.deals, "Playing the tournament")


def result(config: TournamentConfig, ledger: Ledger) -> Result[TournamentConfig]:
    # Imported late, so that a bad config is refused without waiting for the analysis libraries.
    from unolab.experiments.tournament.many_players import ManyPlayerResult
    from unolab.experiments.tournament.settled.many_players import SettledManyPlayerResult
    from unolab.experiments.tournament.settled.two_players import SettledTwoPlayerResult
    from unolab.experiments.tournament.tables.result import AllTablesResult
    from unolab.experiments.tournament.two_players import TwoPlayerResult

    if config.seats_all:
        return AllTablesResult(config, ledger)
    if config.until_settled:
        kind = SettledTwoPlayerResult if config.sides == 2 else SettledManyPlayerResult
        return kind(config, ledger)
    return (TwoPlayerResult if config.sides == 2 else ManyPlayerResult)(config, ledger)


EXPERIMENT = Experiment(TournamentConfig, play, result)
