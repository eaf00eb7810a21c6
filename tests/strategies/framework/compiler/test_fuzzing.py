"""A few of the programs that `make fuzz` tries by the thousand."""

import pytest
from fuzz import fuzz

from unolab.strategies.framework.compiler.codegen import arithmetic


def test_random_programs_agree_with_python():
    counts = fuzz(60, 0)
    assert counts["programs"] == 60
    assert counts["answering"] >= 30


def test_the_fuzzer_finds_a_broken_translation(monkeypatch):
    monkeypatch.setitem(arithmetic.CHECKED, "-", "sadd")
    with pytest.raises(AssertionError, match=", not "):
        fuzz(200, 0, shrink=False)
