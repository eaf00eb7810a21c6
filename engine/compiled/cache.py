"""The disk cache of compiled code, which any number of processes may share.

Each piece of code is one file, named by a hash of what it was made from, so a file is never stale.
Its folder is named by the engine's source, numba's version and the processor. A file is in gzip's
format for the sake of its checksum, so one that is damaged or half written is simply built again.
"""

import contextlib
import gzip
import hashlib
import logging
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import binding
from numba.core.registry import cpu_target

Piece = TypeVar("Piece")

ENGINE = Path(__file__).parents[1]
# A process waits this many seconds for another that is building the same piece. The wait has a
# limit because the other process may have been suspended.
PATIENCE = 120

log = logging.getLogger(__name__)


def cached(
    name: str,
    build: Callable[[], Piece],
    dump: Callable[[Piece], Any] = lambda piece: piece,
    load: Callable[[Any], Piece] = lambda saved: saved,
    before_waiting: Callable[[], None] = lambda: None,
) -> Piece:
    """Return the piece with this name from the cache, or build and store it.

    The name must tell all that the piece depends on outside `engine/`. One process builds it, while
    others that need it wait. `dump` makes it fit for pickle, and `load` undoes that.
    """
    path = (folder := cache_folder()) and folder / f"{name}.pickle"
    if not (saved := path and _read(path)):
        before_waiting()
        if path is None:
            return build()
        with _locked(path):
            if not (saved := _read(path)):
                _write(path, pickle.dumps(dump(piece := build())))
                return piece
    return load(pickle.loads(saved))


def digest(*parts: object) -> str:
    """Return a short hash of the `repr` of these values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def source_digest(folder: Path) -> str:
    """Return a short hash of all Python files under a folder."""
    return digest(*(path.read_bytes() for path in sorted(folder.rglob("*.py"))))[:10]


@cache
def cache_folder() -> Path | None:
    """Return the folder for this installation's compiled code, or None if none can be written.

    Each kind of processor has its own, since several machines may share a home folder.
    """
    config, processor = numba.config, cpu_target.target_context.codegen().magic_tuple()
    tools = digest(
        processor, sys.version, config.OPT, config.BOUNDSCHECK, binding.llvm_version_info
    )
    name = f"{numba.__version__}-{tools[:8]}-{source_digest(ENGINE)}"
    return _first_writable(name)


def _first_writable(name: str) -> Path | None:
    """Make a folder of this name in the first cache that is the user's own and can be written."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    candidates = (
        os.environ.get("UNOLAB_CACHE"),
        os.path.expanduser(f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/unolab"),  # noqa: PTH111
        f"{tempfile.gettempdir()}/unolab-{user}",
    )
    for root in map(Path, filter(None, candidates)):
        with contextlib.suppress(OSError):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if root.stat().st_uid == user:
                (folder := root / name).mkdir(exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


def _read(path: Path) -> bytes:
    """Return what a file holds, or no bytes if it is missing or damaged."""
    with contextlib.suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(path.read_bytes())
    return b""


def _write(path: Path, saved: bytes) -> None:
    try:
        path.write_bytes(gzip.compress(saved, compresslevel=0))
    except OSError as error:
        log.info("The next run must compile again: %s in %s.", error.strerror, path.parent)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold a file's lock during the block. If that fails, run the block anyway.

    The lock only keeps two processes from building the same piece, which would do no harm.
    """
    from filelock import FileLock

    lock = FileLock(path.with_suffix(".lock"), timeout=PATIENCE)
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            path.parent.mkdir(exist_ok=True)
            held.enter_context(lock)
        yield
