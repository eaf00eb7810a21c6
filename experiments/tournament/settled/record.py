"""What a ledger keeps of such a run.

A *survey* of every cell is an ordinary tournament. The *stages* follow, and last come *measures* of
the answer, which decide nothing. Stages are stored as they were played, since another machine's
solver might choose others. They are stored by name, since strategies may be added.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.settling import Evidence, Stage
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.tournament.config import TournamentConfig
from unolab.experiments.tournament.payoffs import Payoffs

STAGE, MEASURE = "stage", "measure"
OWN_TABLE = "own table"  # the tally of the answer's main strategy among copies of itself


def surveyed(config: TournamentConfig, survey: Payoffs) -> Evidence:
    sample = survey.sample.first(len(config.strategies))
    return Evidence(sample.matrix, round(sample.deals), config.sides)


def named(stage: Stage, names: Sequence[str]) -> dict[str, Any]:
    return {
        "rivals": [names[index] for index in stage.rivals],
        "columns": [names[index] for index in stage.columns],
        "weights": list(stage.weights or ()),
        "deals": stage.deals,
    }


def numbered(entry: dict[str, Any], names: Sequence[str]) -> Stage:
    rivals, columns = (tuple(map(names.index, entry[key])) for key in ("rivals", "columns"))
    return Stage(rivals, columns, tuple(entry["weights"]) or None, entry["deals"])


def played(ledger: Ledger, kind: str, names: Sequence[str]) -> Iterator[tuple[Stage, Tally]]:
    for number, entry in enumerate(ledger.notes[kind], 1):
        yield numbered(entry, names), ledger[f"{kind} {number}"]


def totals(tally: Tally) -> tuple[Floats, Floats]:
    return tally["points"].sum(axis=0, dtype=float), tally["squares"].sum(axis=0, dtype=float)
