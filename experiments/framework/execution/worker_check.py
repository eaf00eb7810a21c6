"""What a cluster's worker must repeat before its counts are believed."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from unolab.experiments.framework.execution.staleness import Probe, hash_of
from unolab.experiments.framework.storage.ledger import Counts, Digest
from unolab.experiments.framework.text import listed
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.introspection import is_built_in


def worker_check(
    probe: Probe, digests: Mapping[str, Digest], job: Callable[[range], Counts], deals: int
) -> Callable[[], str | None]:
    """A function to run on a worker. It says what is different there, if anything is."""
    sample = range(probe.sample_deals(deals))
    code, counts = _code(probe), _counts(job, sample)

    def difference() -> str | None:
        if names := [name for name, theirs in _code(probe).items() if theirs != code[name]]:
            return f"has other code for {listed(names)}, in its strategies folder"
        if names := [n for n, (played, d) in digests.items() if probe.digest(n, played) != d]:
            return f"plays {listed(names)} differently"
        return f"plays {probe.suspects()} differently" if _counts(job, sample) != counts else None

    return difference


def _counts(job: Callable[[range], Counts], deals: range) -> str:
    return hash_of(job(deals).values()) if deals else ""


def _code(probe: Probe) -> dict[str, list[str]]:
    """By name, hashes of its built-in classes, which do not travel with it."""

    def built_in(strategy: Strategy) -> Iterable[type[Strategy]]:
        kinds = (kind for kind in type(strategy).__mro__ if issubclass(kind, Strategy))
        return filter(is_built_in, kinds)

    named = zip(probe.lineup.names, probe.lineup.strategies, strict=True)
    return {name: [_hash_module(k.__module__) for k in built_in(each)] for name, each in named}


@cache
def _hash_module(name: str) -> str:
    """With the rest of its folder, if it is a package. Comments and line ends do not count."""
    file = Path(sys.modules[name].__file__ or "")
    files = sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
    trees = [ast.dump(ast.parse(each.read_bytes())) for each in files]
    return hashlib.sha256(repr(trees).encode()).hexdigest()[:16]
