"""The type of a result whose kind is known only once a config or a folder has been read."""

from typing import TYPE_CHECKING

from unolab.experiments.framework.report.result import Result

__all__ = ["AnyResult", "Reproduction"]

if TYPE_CHECKING:
    from unolab.experiments.length.shortest.result import ShortestResult
    from unolab.experiments.match.result import MatchResult
    from unolab.experiments.reproduce.experiment import Reproduction
    from unolab.experiments.sweep.experiment import SweepResult
    from unolab.experiments.tournament.settled.many_players import SettledManyPlayerResult
    from unolab.experiments.tournament.settled.two_players import SettledTwoPlayerResult
    from unolab.experiments.tournament.tables.result import AllTablesResult

    # Not a union, of which a checker would allow only what all kinds share.
    class AnyResult(  # type: ignore[misc]
        SettledTwoPlayerResult,
        SettledManyPlayerResult,
        AllTablesResult,
        MatchResult,
        Reproduction,
        SweepResult,
        ShortestResult,
    ):
        """A `Result` of one of these kinds, with that kind's attributes alone."""
else:
    AnyResult = Reproduction = Result  # their modules load late, since they need pandas
