"""A few of the programs that `make fuzz` tries by the thousand."""

import pytest
from fuzz import fuzz

from unolab.strategies.framework.compiler.codegen import arithmetic


@pytest.mark.slow
def test_random_programs_agree_with_python():
    counts = fuzz(40, 0)
    assert counts["programs"] == 40
    assert counts["compiled"] >= 20 and counts["agreed"] > 1000


def test_the_fuzzer_finds_a_broken_translation(monkeypatch):
    monkeypatch.setitem(arithmetic.ROUNDED, "+", "fsub")
    with pytest.raises(AssertionError, match=", not "):
        fuzz(200, 0, shrink=False)
