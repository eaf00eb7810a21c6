"""The two labs that a claim can run in: one plays, and one reads what was played."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.loading import open_config, parse, restore
from unolab.experiments.framework.running import play, result_of
from unolab.experiments.framework.storage.ledger import Ledger
from unolab.experiments.reproduce.config import ReproduceConfig


@dataclass
class ReadingLab:
    ledger: Ledger

    def run(self, part: str, *_: Any, **__: Any) -> Any:
        ledger = self.ledger.parts[part]
        if "result" not in ledger.memo:
            ledger.memo["result"] = result_of(restore(ledger.notes["config"]), ledger)
        return ledger.memo["result"]


@dataclass
class PlayingLab:
    config: ReproduceConfig
    runner: Runner

    def run(
        self,
        part: str,
        config: str | Mapping[str, Any],
        settings: Mapping[str, Any] | None = None,
        *,
        fresh_deals: bool = False,
    ) -> Any:
        seed = self.config.seed
        if fresh_deals:
            seed = int.from_bytes(hashlib.sha256(f"{seed} {part}".encode()).digest()[:6])
        document = open_config(config)
        for key, value in {**(settings or {}), "seed": seed, **self.config.settings}.items():
            document = document.changed(key, value, key)
        parsed, runner = parse(document, self.runner.catalog), self.runner.within(part)
        runner.ledger.notes["config"] = parsed.stored()
        play(parsed, runner)
        return ReadingLab(self.runner.ledger).run(part)
