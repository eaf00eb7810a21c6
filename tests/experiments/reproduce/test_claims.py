"""The claims, on smaller samples than `reproduce` takes: the errors grow to match."""

import pytest

import unolab
from unolab.experiments.reproduce.claims import length, tournament

WRONG_RULES = {
    "lengths": {"rules.draw_until_playable": True, "rounds": 500},
    "shortest": {"rules.deck.reverse": 8, "rules.deck.skip": 8, "hand_sizes": [3]},
    "large-hands": {"rules.deck.draw_two": 3, "hand_sizes": [1000], "players": [2]},
    "endgame": {"rules.deck.skip": 0, "hand_sizes": [10_000], "model_rounds": 0},
}


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(length, "LENGTH_ROUNDS", 5000)
    monkeypatch.setattr(length, "SHORTEST_DEALS", {2: 200, 3: 40, 4: 16})
    monkeypatch.setattr(length, "LARGE_HAND_ROUNDS", 16)
    monkeypatch.setattr(length, "ENDGAME_ROUNDS", dict.fromkeys(length.ENDGAME_ROUNDS, 16))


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


def test_the_equilibrium_claim_at_a_smaller_size(tmp_path, monkeypatch):
    monkeypatch.setattr(tournament, "FRESH_ROUNDS", 240_000)
    monkeypatch.setattr(tournament, "PAPER", {"strategies": [{"family": "gaur"}], "rounds": 6000})
    result = unolab.reproduce(out=tmp_path)
    first = result.summary["claims"][0]
    assert (first["name"], first["published"]) == ("equilibrium-win-rate", 0.6279)
    assert result.agrees and "holds wilds back" in result.headline
    assert "240,000 fresh rounds" in result.headline
    assert (tmp_path / "figures" / "samples.png").exists()
