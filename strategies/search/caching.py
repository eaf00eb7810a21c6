"""These kernels have the network compiled in, so their cache must follow its files too."""

from typing import cast

import numba

from unolab.engine.compiled.jit import Function, cache_for
from unolab.strategies.framework.compiler.linking import STRATEGIES


def search_kernel(function: Function) -> Function:
    with cache_for(STRATEGIES) as available:
        return cast(Function, numba.njit(function, cache=available, nogil=True))
