"""The runs that a claim rests on."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from unolab.engine.errors import InputError
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.document import Document, wholes_first
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.loading import open_bundled, parse, restore
from unolab.experiments.framework.running import play, result_of
from unolab.experiments.framework.storage.ledger import Ledger


@dataclass
class Runs:
    """With a runner they are played. Without one, a claim reads what the ledger holds."""

    ledger: Ledger
    seed: int
    settings: Mapping[str, Any]  # the user's
    runner: Runner | None = None

    def result(
        self,
        part: str,
        config: str | Mapping[str, Any],
        settings: Mapping[str, Any] | None = None,
        *,
        fresh_deals: bool = False,
    ) -> Any:
        """The Result of a config, bundled or given, under the user's seed and `--set`.

        `settings` replace keys of the config. `fresh_deals` takes a seed that no other part has.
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
