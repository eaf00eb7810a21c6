"""What a claim is: a function that runs experiments, and compares them with published figures.

A claim takes a `Runs` and returns a `Finding`. It is called once to play its experiments, and again
whenever a report is made, when the same requests are answered from the stored counts.
"""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.document import Data, Document, wholes_first
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.loading import open_bundled, parse, restore
from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.running import play, result_of
from unolab.experiments.framework.storage.ledger import Ledger


class Comparison(NamedTuple):
    """A published figure beside our measurement of it.

    They agree if their gap is within `rounding`, which is half of the last printed digit, plus a
    few standard errors. `standard_error` is that of the gap, and 0 if both figures are exact.
    `style` is the format in which they are shown.
    """

    name: str
    published: float
    measured: float
    standard_error: float = 0
    rounding: float = 0
    style: str = ".4g"


class Finding(NamedTuple):
    """What a claim returns. The charts in its sections need names that no other claim uses."""

    headline: str
    comparisons: Sequence[Comparison]
    sections: Sequence[Section] = ()


class Runs(NamedTuple):
    """The experiments that one claim rests on, under the user's seed and `--set` settings.

    With a runner they are played. Without one, they are read from the ledger of stored counts.
    """

    ledger: Ledger
    seed: int
    settings: Data
    runner: Runner | None = None

    def result(
        self,
        part: str,
        config: str | Data,
        settings: Data | None = None,
        fresh_deals: bool = False,
    ) -> Any:
        """Return the result of a bundled or given config, whose counts are filed under `part`.

        `settings` replace keys of the config, and the user's settings replace those in turn. With
        `fresh_deals` the seed is hashed with the part's name, so no other part plays these deals.
        """
        if self.runner:
            seed = self.seed
            if fresh_deals:
                seed = int.from_bytes(hashlib.sha256(f"{seed} {part}".encode()).digest()[:6])
            document = open_bundled(config) if isinstance(config, str) else Document.of(config)
            changes = {**(settings or {}), "seed": seed, **wholes_first(self.settings)}
            for key, value in changes.items():
                document = document.changed(key, value, key)
            parsed, runner = parse(document, self.runner.catalog), self.runner.within(part)
            if getattr(parsed, "rules", Rules()).teams:
                raise InputError("no published claim is about teams", ("rules", "teams"))
            runner.ledger.notes["config"] = parsed.stored()
            play(parsed, runner)
        ledger = self.ledger.parts[part]
        if "result" not in ledger.memo:
            ledger.memo["result"] = result_of(restore(ledger.notes["config"]), ledger)
        return ledger.memo["result"]
