"""The result of a review: the gap to the advisor, split among situations, with an example of each.

It is worked out from the tally `review`, whose counts are made in `experiment.count`.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.cards import CARDS, Color
from unolab.engine.notation import option_in_words
from unolab.experiments.analysis.intervals import Interval, gap, share
from unolab.experiments.framework.replay_command import replay_command
from unolab.experiments.framework.report.parts import Row, Section, Summary, Table
from unolab.experiments.framework.report.result import PlayedResult
from unolab.experiments.framework.storage.ledger import EXAMPLES, Ledger
from unolab.experiments.framework.text import counted, listed, position_in_words
from unolab.experiments.review.branches import END
from unolab.experiments.review.config import ReviewConfig
from unolab.experiments.review.situations import situation_in_words

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Loss:
    """A situation, how many times it arises in a round, and the win rate that it costs."""

    situation: str
    per_round: float
    loss: Interval


class ReviewResult(PlayedResult[ReviewConfig]):
    """Where a strategy loses, compared with an advisor in its place on the same deals.

    Attributes
    ----------
    rounds
        The number of rounds that the strategy played, or under `target_score` of games.
    win_rate, advisor_win_rate
        What the strategy wins, and the advisor in its place. Each is what a match gives.
    gap
        The second less the first. The `losses` add up to it.
    losses
        The situations that are beyond the noise, costliest first, and then all others together.
        The intervals of all situations hold together, and one is listed if its own excludes 0.
    """

    def __init__(self, config: ReviewConfig, ledger: Ledger) -> None:
        """Work out the win rates and the losses."""
        super().__init__(config, ledger)
        tally, per_deal = ledger["review"], len(config.rotations)
        # This has the wins lost in each [block, situation], and under END those that were got.
        wins = tally["points"] / config.sides
        rounds, times = tally.deals * per_deal, tally["times"].sum(axis=0)
        met = np.flatnonzero(times)[1:]  # The first is END.
        self.rounds = int(times[END])

        def total(words: str, situations: Any, among: int = 1) -> Loss:
            lost = gap(wins[:, situations].sum(axis=1), rounds, per_deal, among)
            return Loss(words, float(times[situations].sum() / self.rounds), lost)

        losses = {each: total(situation_in_words(each), [each], len(met)) for each in met}
        clear = [each for each in met if losses[each].loss.low * losses[each].loss.high > 0]
        clear.sort(key=lambda each: -losses[each].loss.estimate)
        noise = total("all other situations, each within the noise", np.setdiff1d(met, clear))
        self.losses = [*(losses[each] for each in clear), noise]
        self.gap = total("", met).loss
        self.win_rate = share(wins[:, END], rounds, per_deal)
        self.advisor_win_rate = share(wins.sum(axis=1), rounds, per_deal)
        # An example is of the kind that prevails: lost if the situation costs, and else gained.
        self._example_keys = np.sign(wins.sum(axis=0))[clear] * clear

    @property
    def examples(self) -> list[Row]:
        """A position for each situation that is listed: the first in which it decided a game."""
        rows = {key: row for key, *row in self.ledger["review"][EXAMPLES].tolist()}
        return [self._example(*rows[key]) for key in self._example_keys]

    def _example(self, deal: int, rotation: int, _: int, situation: int, *facts: Any) -> Any:
        """Put a row of `disagreements` into words."""
        config = self.config
        round_of_game, turn, top, color, decision, chosen, advised, *copies = facts
        hand = np.repeat(list(map(str, CARDS)), copies)
        seating = config.rotations[rotation]
        return {
            "situation": situation_in_words(situation),
            "position": position_in_words(round_of_game, turn, CARDS[top], Color(color), hand),
            "choice": option_in_words(decision, chosen),
            "advice": option_in_words(decision, advised),
            "deal": deal,
            "round": round_of_game,
            "turn": turn,
            "replay": replay_command(seating, deal, config.seed, config.rules, config),
        }

    @property
    def headline(self) -> str:
        """The two win rates, their gap, and the costliest situation."""
        first, found = self.losses[0], self.details()
        finding = "No situation costs more than the noise."
        if self.losses[1:] and first.loss.low > 0:
            finding = f"It lost most when it {first.situation}."
        return (
            f"{found['strategy']} wins {self.win_rate.estimate:.2%} of "
            f"{counted(self.rounds, self._unit)} against {listed(found['against'])}, and "
            f"{found['advisor']} in its place {self.advisor_win_rate.estimate:.2%}: "
            f"a gap of {self.gap:.2%}. {finding}"
        )

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each of the `losses`."""
        import pandas as pd

        return pd.json_normalize(self.summary["losses"], sep="_")

    def sections(self) -> list[Section]:
        """Return the report: the table of losses, and then an example of each situation."""
        rows = [(row.situation, f"{row.per_round:.3f}", f"{row.loss:.2%}") for row in self.losses]
        table = Table(("situation", f"per {self._unit}", "win rate lost (95%)"), rows)
        sections = [Section("Losses", table=table, brief=True)]
        for each in self.examples:
            text = "{position}, it chose {choice}, and the advisor {advice}.".format_map(each)
            title = f"Example: it {each['situation']}"
            sections.append(Section(title, text, brief=True, command=each["replay"]))
        return sections

    def details(self) -> Summary:
        """Return the review's own keys of the summary."""
        strategy, *against, advisor = self.config.naming.names(
            [*self.config.named, self.config.advisor]
        )
        keys = "rounds", "win_rate", "advisor_win_rate", "gap", "losses", "examples"
        found = {key: getattr(self, key) for key in keys}
        return {"strategy": strategy, "against": against, "advisor": advisor} | found
