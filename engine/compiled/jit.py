"""How kernels are compiled and cached."""

import contextlib
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import codegen, event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE = Path(__file__).parents[1]
log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, which spares it all reference counting."""
    return _cached(function, _nrt=False, forceinline=False)


def inline(function: Function) -> Function:
    """A `kernel` that melts into its callers."""
    return _cached(function, _nrt=False, forceinline=True)


def rare(function: Function) -> Function:
    """A `kernel` that hot loops seldom call, and that costs them nothing when they do not.

    numba prepares for a call on entry to the calling function; the relay moves that to the call.
    """
    compiled = kernel(function)
    return cast(Function, register_jitable(forceinline=True)(lambda *args: compiled(*args)))


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that may make arrays."""
    return _cached(function, _nrt=True, forceinline=False)


def _cached(function: Function, **options: bool) -> Function:
    with cache_for(Path(function.__code__.co_filename).parent) as available:
        compiler = numba.njit(
            cache=available, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
        )
        compiled = compiler(function)
    _FirstCompilation.kernels.add(compiled)
    return cast(Function, compiled)


@contextlib.contextmanager
def cache_for(sources: Path) -> Iterator[bool]:
    """Send functions decorated in this block to a cache keyed on the processor and the sources.

    numba alone would miss a change to a callee in another file, and machines that share a home
    folder would overwrite each other's code. Yields whether there is a cache.
    """
    root = _cache_root()
    before = numba.config.CACHE_DIR
    if root:
        parts = numba.__version__, _processor(), source_digest(ENGINE), source_digest(sources)
        numba.config.CACHE_DIR = str(root / "-".join(parts))
    try:
        yield root is not None
    finally:
        numba.config.CACHE_DIR = before


@cache
def source_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


@cache
def _processor() -> str:
    """The model and a hash of the features that numba compiles for."""
    model, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    features = codegen.get_host_cpu_features() if features is None else features
    digest = hashlib.sha256(features.encode()).hexdigest()[:6]
    return f"{model or binding.get_host_cpu_name()}-{digest}"


@cache
def _cache_root() -> Path | None:
    """The first folder that is ours and can be written to."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    candidates = (
        os.environ.get("UNOLAB_CACHE"),
        os.path.expanduser(f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/unolab"),  # noqa: PTH111
        f"{tempfile.gettempdir()}/unolab-{user}",
    )
    for folder in map(Path, filter(None, candidates)):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            if folder.stat().st_uid == user:
                return folder
    return None


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the cache."""

    kernels: set[object] = set()  # noqa: RUF012
    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"] in self.kernels:
            self.announced = True
            log.info("Compiling the kernel. This happens once; later runs load it from a cache.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
