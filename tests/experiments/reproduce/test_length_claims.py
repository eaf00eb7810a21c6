"""The claims, on smaller samples than `reproduce` takes: the errors grow to match."""

import pytest

import unolab
from unolab.experiments.reproduce.claims import length as claims

WRONG_RULES = {
    "lengths": {"rules.draw_until_playable": True, "rounds": 500},
    "shortest": {"rules.deck.reverse": 8, "rules.deck.skip": 8, "hand_sizes": [3]},
    "large-hands": {"rules.deck.draw_two": 3, "hand_sizes": [1000], "players": [2]},
    "endgame": {"rules.deck.skip": 0, "hand_sizes": [10_000], "model_rounds": 0},
}


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(claims, "LENGTH_ROUNDS", 5000)
    monkeypatch.setattr(claims, "SHORTEST_DEALS", {2: 200, 3: 40, 4: 16})
    monkeypatch.setattr(claims, "LARGE_HAND_ROUNDS", 16)
    monkeypatch.setattr(claims, "ENDGAME_ROUNDS", dict.fromkeys(claims.ENDGAME_ROUNDS, 16))


@pytest.mark.parametrize(
    ("claim", "settings", "figures"),
    [
        ("lengths", {}, 103),
        ("shortest", {}, 20),
        ("large-hands", {}, 81),
        ("endgame", {"hand_sizes": [10_000], "model_rounds": 0}, 8),
    ],
)
def test_the_paper_is_reproduced(claim, settings, figures):
    rows = unolab.reproduce(claim, settings=settings).summary["claims"]
    assert len(rows) == figures
    assert [row["name"] for row in rows if not row["agrees"]] == []


@pytest.mark.parametrize("claim", WRONG_RULES)
def test_a_wrong_rule_fails(claim):
    rows = unolab.reproduce(claim, settings=WRONG_RULES[claim]).summary["claims"]
    assert any(row["standard_error"] and not row["agrees"] for row in rows)
