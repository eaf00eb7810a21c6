"""The result of a competition: a leaderboard, on the counts of an ordinary tournament."""

import copy
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from unolab.experiments.analysis import ratings
from unolab.experiments.analysis.effects import WIN_RATE
from unolab.experiments.analysis.intervals import Interval
from unolab.experiments.competition.config import CompetitionConfig
from unolab.experiments.framework.replay_command import replay_command
from unolab.experiments.framework.report import figures
from unolab.experiments.framework.report.matrix import MatrixFindings
from unolab.experiments.framework.report.parts import Chart, Section, Summary, Table, drawing
from unolab.experiments.framework.report.result import Files, PlayedResult
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.framework.text import counted, listed
from unolab.experiments.tournament import experiment as tournament
from unolab.strategies.framework.identity import digest_value


class CompetitionResult(PlayedResult[CompetitionConfig], MatrixFindings):
    """The leaderboard of a competition, and those who were disqualified.

    Attributes
    ----------
    tournament
        The same rounds as an ordinary tournament's result, with its `win_rate` and `difference`.
    """

    def __init__(self, config: CompetitionConfig, ledger: Ledger) -> None:
        """Join the tallies of those who stayed in."""
        super().__init__(config, ledger)
        names = list(ledger.notes["entrants"])
        self.tournament = tournament.result(config.tournament(names), _joined(ledger))
        self._sample = self.tournament._sample

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each entrant, best first. Its `best_opponent` is the one that it beats most."""
        against = self.payoffs.mask(np.eye(len(self.strategies), dtype=bool))
        columns = dict(zip(WIN_RATE, ratings.mean_win_rates(self._sample), strict=True))
        rank, low, high = ratings.ranks(self._sample)
        frame = pd.DataFrame({"rank": rank, "entry": self.strategies, **columns}).assign(
            rank_low=low,
            rank_high=high,
            best_opponent=list(against.idxmax(axis=1)),
            worst_opponent=list(against.idxmin(axis=1)),
        )
        return frame.sort_values("rank", kind="stable", ignore_index=True)

    @property
    def disqualified(self) -> list[dict[str, str]]:
        """The `entry` and the `reason` of each, and the `replay` command that shows its fault."""
        return disqualified(self.config, self.ledger.notes["faults"])

    @property
    def table(self) -> pd.DataFrame:
        """The leaderboard."""
        return self.leaderboard

    @property
    def ranking(self) -> pd.DataFrame:
        """The leaderboard with the column `strategy`, as a tournament has it."""
        return self.leaderboard.rename(columns={"entry": "strategy"}).set_index("rank")

    @property
    def headline(self) -> str:
        """Who leads, and who else may be the best."""
        board, out = self.leaderboard, len(self.disqualified) or "none"
        first, rivals = board.iloc[0], list(board[1:].query("rank_low == 1")["entry"])
        doubt = f" Chance leaves first place open to {listed(rivals)} too." if rivals else ""
        return (
            f"Of {len(board)} entrants, {first['entry']} leads, and wins "
            f"{Interval(*first[WIN_RATE]):.1%} against the others.{doubt} Disqualified: {out}."
        )

    def warnings(self) -> list[str]:
        """Warn of rounds that reached `max_turns`, and of entrants that do not repeat."""
        warnings = self.tournament.warnings()
        if names := self.ledger.notes["unrepeatable"]:
            warnings.append(
                f"The play of {listed(names)} cannot be repeated, so a fresh run may give other "
                "numbers. The intervals hold as long as no game affects another."
            )
        return warnings

    def sections(self) -> list[Section]:
        """Return the parts of the report."""
        rates: Any = self.payoffs
        rows = [
            (
                str(rank),
                name,
                f"{Interval(*rate):.1%}",
                f"{low} to {high}" if low < high else str(low),
                *(f"{other} ({rates.at[name, other]:.1%})" for other in (best, worst)),
            )
            for rank, name, *rate, low, high, best, worst in self.leaderboard.to_numpy()
        ]
        columns = ("rank", "entry", "win rate", "possible ranks", "best against", "worst against")
        text = (
            f"With {self.tournament.config.competitors} at the table, each entrant played "
            f"{counted(self._sample.total_rounds, self._unit)} against each of the others. "
            "Intervals and possible ranks are at 95%."
        )
        fair = self._sample.fair_share
        draw = drawing(
            figures.dots, self.ranking, {WIN_RATE[0]: "against the others"}, "win rate", fair, {}
        )
        chart = Chart("ranking", draw, "Win rates with 95% intervals. Dotted: an equal share.")
        sections = [Section("Leaderboard", text, Table(columns, rows), [chart], brief=True)]
        if faults := self.ledger.notes["faults"]:
            # A file's name may not be valid text, and a page has to be.
            replays = [
                (d["entry"], d["replay"].encode(errors="replace").decode())
                for d in self.disqualified
            ]
            reasons = Table(("entry", "reason"), [fault[:2] for fault in faults])
            sections += [
                Section("Disqualified", "None of their rounds count.", reasons, brief=True),
                Section("Replays of the faults", table=Table(("entry", "command"), replays)),
            ]
        return [*sections, self._heat_map_section()]

    def details(self) -> Summary:
        """Return the competition's keys of the summary."""
        rows = self.leaderboard.to_dict("records")
        return {
            "leaderboard": [row | {"win_rate": Interval(*map(row.pop, WIN_RATE))} for row in rows],
            "disqualified": self.disqualified,
            "players": self.config.players,
            "rounds": self._sample.total_rounds,
        }

    @property
    def summary(self) -> Summary:
        """The plain data that `--json` prints. Its fingerprint also covers the entrants' counts."""
        summary = super().summary
        marks = [summary["fingerprint"], self.strategies, self._sample.wins]
        return summary | {"fingerprint": digest_value(marks)}

    def _extra_files(self) -> dict[str, str]:
        return self.tournament._extra_files()

    def _report_files(self) -> Files:
        """Yield the report, which is for the entrants, as if their folder were the working one."""
        public = copy.copy(self)
        public.config = self.config.model_copy(update={"entries": "."})
        return PlayedResult._report_files(public)


def disqualified(
    config: CompetitionConfig, faults: Iterable[Sequence[Any]]
) -> list[dict[str, str]]:
    """Describe some of the referee's `Fault`s, each with the command that shows it again."""
    found = []
    for entry, reason, _, seating, deal, seed in faults:
        words = [w if w in config.strategies else str(Path(config.entries, w)) for w in seating]
        replay = replay_command(words, max(deal, 0), seed, config.rules, config)
        if deal >= 0:  # An entry that fails before it plays has no round to show.
            reason = f"{reason} To see it: {replay}"
        found.append({"entry": entry, "reason": reason, "replay": replay})
    return found


def _joined(ledger: Ledger) -> Ledger:
    """Return the ledger that an ordinary tournament of the entrants who stayed in would have."""
    entrants, whole = ledger.notes["entrants"], Tally()
    names, size = list(entrants), len(entrants)
    for members in chain(combinations(range(size), 1), combinations(range(size), 2)):
        tally = ledger[" ".join(entrants[names[member]] for member in members)]
        whole.deals = tally.deals
        for count, part in tally.counts.items():
            if count not in whole.counts:
                whole.counts[count] = np.zeros((*part.shape[:-2], size, size), np.int64)
            whole.counts[count][..., *np.ix_(members, members)] += tally[count]
    profiles = {name: {"description": "", "kind": name, "parameters": {}} for name in names}
    return Ledger({"cohort 0": whole}, {"cohorts": [names], "profiles": profiles})
