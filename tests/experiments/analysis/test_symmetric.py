"""The solver of symmetric games of any number of players."""

from itertools import product

import numpy as np
import pytest

from unolab.experiments.analysis import nash
from unolab.experiments.analysis.symmetric import symmetric_equilibrium


def game_of(payoff, strategies, players):
    cells = product(range(strategies), repeat=players)
    return np.array([payoff(*cell) for cell in cells], float).reshape((strategies,) * players)


def plain_regret(payoffs, weights):
    values = np.zeros(len(weights))
    for (own, *others), payoff in np.ndenumerate(payoffs):
        values[own] += payoff * weights[others].prod()
    return values.max() - values @ weights


def has_pure_equilibrium(payoffs):
    return any(plain_regret(payoffs, pure) <= 0 for pure in np.eye(len(payoffs)))


def test_three_players_who_each_want_to_stand_alone():
    """Alone on 0 pays 1, and alone on 1 pays 2. So q^2 = 2 p^2, and p = 1 / (1 + sqrt 2)."""
    game = game_of(lambda own, *others: (1 + own) * (own not in others), 2, 3)
    assert not has_pure_equilibrium(game)
    assert symmetric_equilibrium(game) == pytest.approx([2**0.5 - 1, 2 - 2**0.5], abs=1e-9)


def test_the_lowest_unique_bid_of_three():
    """With p = 2 sqrt 3 - 3, each bid wins (1 - p)^2 = p^2 + ((1 - p) / 2)^2 of the time."""

    def wins(own, *others):
        return own not in others and (others[0] == others[1] or own < min(others))

    game, p = game_of(wins, 3, 3), 2 * 3**0.5 - 3
    assert not has_pure_equilibrium(game)
    found = symmetric_equilibrium(game)
    assert found == pytest.approx([p, (1 - p) / 2, (1 - p) / 2], abs=1e-9)
    assert plain_regret(game, found) < 1e-12


def test_the_order_of_the_others_matters():
    """Rock, paper, scissors at uneven stakes with the next player, and nothing with the last."""
    stakes = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])
    game = game_of(lambda own, left, right: stakes[own, left], 3, 3)
    assert not has_pure_equilibrium(game)
    assert symmetric_equilibrium(game) == pytest.approx([3 / 6, 2 / 6, 1 / 6], abs=1e-9)


@pytest.mark.parametrize("players", range(2, 11))
def test_the_volunteers_dilemma(players):
    game = game_of(lambda own, *others: 0.8 if own else any(others), 2, players)
    assert symmetric_equilibrium(game)[0] == pytest.approx(0.2 ** (1 / (players - 1)))


def test_twins_share_their_weight_and_the_dominated_get_none():
    alone = game_of(lambda own, *others: (1 + own) * (own not in others), 2, 3)
    game = alone[np.ix_(*[[0, 1, 1, 0]] * 3)]
    game[3] -= 1e-5
    weights = symmetric_equilibrium(0.25 + game / 1000)
    assert weights[:3] == pytest.approx([2**0.5 - 1, 1 - 0.5**0.5, 1 - 0.5**0.5], abs=1e-6)
    assert weights[3] == 0


@pytest.mark.parametrize("strategies", [1, 3])
def test_where_nothing_matters_all_are_played_alike(strategies):
    found = symmetric_equilibrium(np.full((strategies,) * 4, 0.25))
    assert found == pytest.approx([1 / strategies] * strategies)


def test_two_players_agree_with_linear_programming():
    gains = np.random.default_rng(1).normal(size=(9, 9))
    rates = 0.5 + (gains - gains.T) / 20
    expected = nash.equilibrium(rates).weights
    assert symmetric_equilibrium(rates) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["smooth", "full of ties", "near twins"])
def test_random_games_are_solved(kind):
    random = np.random.default_rng(2)
    for strategies, players in [(8, 2), (6, 3), (4, 4), (3, 5)] * 3:
        game = random.random((strategies,) * players)
        if kind == "full of ties":
            game = game.round()
        if kind == "near twins":
            copies = random.integers(strategies, size=strategies)
            game = game[np.ix_(*[copies] * players)] + 1e-6 * random.random(game.shape)
        weights = symmetric_equilibrium(game)
        assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
        assert plain_regret(game, weights) < 2e-9


def test_an_answer_with_regret_is_never_given(monkeypatch):
    solver = "unolab.experiments.analysis.symmetric"
    monkeypatch.setattr(f"{solver}._logit_path", lambda *_: [np.array([1.0, 0.0])])
    with pytest.raises(ArithmeticError):
        symmetric_equilibrium(game_of(lambda own, *others: own not in others, 2, 3))
