"""Tests skip for want of a library only on a Python where it cannot be installed."""

import sys
from importlib.util import find_spec

import pytest

NO_PETTINGZOO = sys.version_info >= (3, 15) and find_spec("pettingzoo") is None
needs_pettingzoo = pytest.mark.skipif(NO_PETTINGZOO, reason="PettingZoo needs Python before 3.15")
NO_OPENSPIEL = sys.version_info >= (3, 15) and find_spec("pyspiel") is None
