"""A few of the programs that `make fuzz` tries by the thousand."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from fuzz import fuzz, main

from unolab.strategies.framework.compiler import arithmetic


@pytest.mark.slow
def test_random_programs_agree_with_python():
    counts = fuzz(40, 0)
    assert counts["programs"] == 40
    assert counts["compiled"] >= 20 and counts["agreed"] > 1000


def test_the_fuzzer_finds_a_broken_translation(monkeypatch):
    monkeypatch.setitem(arithmetic.ROUNDED, "+", "fsub")
    with pytest.raises(AssertionError, match=", not "):
        fuzz(200, 0, shrink=False)


def test_a_failed_batch_does_not_end_the_run(monkeypatch, capsys):
    def first_fails(count, number):
        assert number != 1000, "a difference"
        return Counter(programs=count)

    monkeypatch.setattr("fuzz.fuzz_within_limits", first_fails)
    monkeypatch.setattr("fuzz.ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    with pytest.raises(SystemExit, match="1 of 3 batches"):
        main(750)
    printed = capsys.readouterr().out
    assert "a difference" in printed and "500 programs so far" in printed
