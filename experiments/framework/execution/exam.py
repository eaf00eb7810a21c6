"""What a cluster's worker must repeat before its counts are believed."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from unolab.experiments.framework.execution.evidence import Seated, hash_of, listed
from unolab.experiments.framework.storage.ledger import Counts, Digest
from unolab.strategies.framework.base import Strategy, is_built_in


@dataclass(frozen=True)
class Exam:
    """The questions, with the answers that this machine gives."""

    seated: Seated
    code: dict[str, list[str]]  # by name: of its built-in classes, which do not travel with it
    digests: Mapping[str, Digest]
    job: Callable[[range], Counts]
    sample: range
    counts: str

    @classmethod
    def set(
        cls,
        seated: Seated,
        digests: Mapping[str, Digest],
        job: Callable[[range], Counts],
        deals: int,
    ) -> Self:
        sample = range(seated.sample_deals(deals))
        return cls(seated, _code(seated), digests, job, sample, _counts(job, sample))

    def failure(self) -> str | None:
        """Sits it, on the worker. Says what is different there, if anything is."""
        seated = self.seated
        if names := [name for name, code in _code(seated).items() if code != self.code[name]]:
            return f"has other code for {listed(names)}, in its strategies folder"
        if names := [n for n, (deals, d) in self.digests.items() if seated.digest(n, deals) != d]:
            return f"plays {listed(names)} differently"
        if _counts(self.job, self.sample) != self.counts:
            return f"plays {seated.suspects()} differently"
        return None


def _counts(job: Callable[[range], Counts], deals: range) -> str:
    return hash_of(job(deals).values()) if deals else ""


def _code(seated: Seated) -> dict[str, list[str]]:
    def built_in(strategy: Strategy) -> Iterable[type[Strategy]]:
        kinds = (kind for kind in type(strategy).__mro__ if issubclass(kind, Strategy))
        return filter(is_built_in, kinds)

    entrants = zip(seated.lineup.names, seated.lineup.strategies, strict=True)
    return {name: [_hash_module(k.__module__) for k in built_in(each)] for name, each in entrants}


@cache
def _hash_module(name: str) -> str:
    """With the rest of its folder, if it is a package. Comments and line ends do not count."""
    file = Path(sys.modules[name].__file__ or "")
    files = sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
    trees = [ast.dump(ast.parse(each.read_bytes())) for each in files]
    return hashlib.sha256(repr(trees).encode()).hexdigest()[:16]
