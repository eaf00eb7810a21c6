"""A large tournament is held in less memory, and gives the same results."""

import numpy as np
import pytest

import unolab
from unolab.experiments.analysis import narrow
from unolab.experiments.framework.storage import ledger
from unolab.experiments.framework.storage.formats import jsonable


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


@pytest.mark.parametrize(
    ("keys", "is_narrow"),
    [
        ({"rules": {"max_turns": 40}}, True),
        ({"until_settled": True}, None),
        ({"players": 3}, True),
        ({"players": 3, "rules": {"max_turns": 40}}, False),  # thirds of a round
    ],
)
def test_the_summary_is_that_of_plain_arrays(monkeypatch, keys, is_narrow):
    config = {"strategies": ["gaur-2p", "gaur-4p", "heuristic:steer=1"], "rounds": 600, **keys}
    plain = unolab.run(config, jobs=1).summary
    monkeypatch.setattr(narrow, "LARGE", 1)
    monkeypatch.setattr(narrow, "BAND", 5)
    monkeypatch.setattr(ledger, "LARGE", 1)
    result = unolab.run(config, jobs=1)
    assert is_narrow in (None, isinstance(result._sample.wins, narrow.Narrow))
    found, expected = (jsonable(s | {"simulation_seconds": 0}) for s in (result.summary, plain))
    close = [pytest.approx(x, rel=1e-9) if type(x) is float else x for x in leaves(expected)]
    assert leaves(found) == close


def test_what_singles_cannot_hold_stays_in_doubles(monkeypatch):
    monkeypatch.setattr(narrow, "LARGE", 1)
    blocks = np.reshape([0.5, 2**24 + 1, 3], (3, 1, 1))
    assert np.array_equal(narrow.stacked(blocks, blocks.shape), blocks)
