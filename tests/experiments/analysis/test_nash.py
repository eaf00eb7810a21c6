import nashpy
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from support.samples import ROCK_PAPER_SCISSORS, ladder
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.nash import equilibrium

ENTRIES = st.one_of(
    st.integers(-2, 2),
    st.floats(-1, 1),
    st.builds(lambda sign, power: sign * 10.0**power, st.integers(-2, 2), st.integers(-12, 0)),
)


@st.composite
def antisymmetric(draw):
    size = draw(st.integers(1, 7))
    upper = np.zeros((size, size))
    upper[np.triu_indices(size, 1)] = [draw(ENTRIES) for _ in range(size * (size - 1) // 2)]
    kept = [*range(size), *draw(st.lists(st.integers(0, size - 1), max_size=3))]
    return (upper - upper.T)[np.ix_(kept, kept)] * 10.0 ** draw(st.integers(-200, 200))


@pytest.mark.slow
@given(antisymmetric())
@settings(max_examples=300, derandomize=True, deadline=None)
def test_no_answer_is_exploitable_at_any_scale(game):
    weights = equilibrium(game).weights
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert (game @ weights).max() <= 1e-6 * np.abs(game).max()


def test_rock_paper_scissors_gives_thirds():
    solved = equilibrium(ROCK_PAPER_SCISSORS)
    assert solved.weights == pytest.approx([1 / 3] * 3) and solved.unique


def test_two_rocks_share_a_third():
    solved = equilibrium(ROCK_PAPER_SCISSORS[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])])
    assert solved.weights == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3]) and not solved.unique


def test_all_ties_are_mixed_evenly():
    solved = equilibrium(np.full((20, 20), 0.5))
    assert solved.weights == pytest.approx([0.05] * 20) and not solved.unique


def test_rounding_errors_do_not_break_a_tie():
    solved = equilibrium(ladder(0.3, 0.3, 0) + np.diag([1e-16, 0], 1))
    assert solved.weights == pytest.approx([0.5, 0.5, 0]) and not solved.unique


def test_an_outsider_limits_the_entropy():
    # The first two tie. The third gains 3 on the second and loses 1 to the first.
    game = np.array([[0, 0, 1], [0, 0, -3], [-1, 3, 0]], float)
    assert equilibrium(game).weights == pytest.approx([0.75, 0.25, 0], abs=1e-6)


def test_a_tiny_lead_is_not_lost():
    assert equilibrium(ladder(0, 1e-9, -1e-6)).weights.tolist() == [0, 1, 0]


def test_a_large_game_agrees_with_nashpy_on_the_whole_matrix():
    noise = np.random.default_rng(1).normal(size=(40, 40))
    game = noise - noise.T
    expected = nashpy.Game(game).linear_program()[0]
    assert equilibrium(game).weights == pytest.approx(expected, abs=1e-7)


def test_a_wrong_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(nash, "linear_program", lambda game: np.eye(len(game))[0])
    with pytest.raises(ArithmeticError):
        equilibrium(ROCK_PAPER_SCISSORS)


def test_a_missing_win_rate_is_refused():
    with pytest.raises(ValueError, match="missing"):
        equilibrium(np.array([[0.5, np.nan], [0.4, 0.5]]))


def test_a_tie_is_told_even_if_the_first_answer_has_the_most_entropy():
    leads = [[0, 0, 0, 2, 1], [-1, 1, -2, 0], [-2, 0, 2], [-1, -2], [0], []]
    game = np.array([[0] * (6 - len(row)) + row for row in leads], float)
    game -= game.T
    assert (game[:, 0] <= 0).all()  # So the first strategy alone is one equilibrium.
    solved = equilibrium(game)
    assert np.count_nonzero(solved.weights) > 1 and not solved.unique


def test_duplicates_in_a_large_game_share_their_weight():
    random = np.random.default_rng(2)
    noise = random.normal(size=(120, 120))
    game, copies = noise - noise.T, np.append(np.arange(120), random.integers(120, size=80))
    expected = equilibrium(game).weights / np.bincount(copies)
    solved = equilibrium(game[np.ix_(copies, copies)])
    assert solved.weights == pytest.approx(expected[copies], abs=1e-6) and not solved.unique


@pytest.mark.parametrize("size", [2, 3, 12])
@pytest.mark.parametrize("has_hint", [False, True])
def test_a_lead_that_is_only_rounding_does_not_take_all_the_weight(size, has_hint):
    rates = np.full((size, size), 0.5)
    rates[0, 1:] += 2e-16
    solved = equilibrium(rates, likely=np.arange(size) == 0 if has_hint else None)
    assert solved.weights == pytest.approx([1 / size] * size) and not solved.unique


def test_many_duplicates_do_not_call_for_a_program_over_the_whole_game(monkeypatch):
    random, sizes, solve = np.random.default_rng(1), [], nash.linear_program
    noise, copies = random.normal(size=(100, 100)), np.repeat(np.arange(100), 10)
    strengths = np.linspace(0, 8, 100)
    game = noise - noise.T + np.subtract.outer(strengths, strengths)
    expected = nashpy.Game(game).linear_program()[0] / 10
    monkeypatch.setattr(nash, "linear_program", lambda part: sizes.append(len(part)) or solve(part))
    solved = equilibrium(game[np.ix_(copies, copies)])
    assert solved.weights == pytest.approx(expected[copies], abs=1e-6)
    assert max(sizes) < 400


def similar_games():
    """Yield games with a unique equilibrium, with duplicates, with ties, and with tiny leads."""
    random = np.random.default_rng(3)
    for size in (2, 3, 5, 12, 30):
        noise, copies = random.normal(size=(size, size)), random.integers(size, size=size + 2)
        scales = 10.0 ** random.integers(-6, 1, size)
        for each in noise, noise[np.ix_(copies, copies)], noise.round(), noise * scales:
            yield each - each.T, random.random(len(each)) < 0.5


@pytest.mark.parametrize(("game", "hint"), list(similar_games()))
def test_a_hint_spares_the_linear_programs_and_changes_nothing(game, hint, monkeypatch):
    plain = equilibrium(game)
    monkeypatch.setattr(nash, "linear_program", lambda _: pytest.fail("a program was solved"))
    quick = equilibrium(game, hint)
    assert quick.weights == pytest.approx(plain.weights, abs=1e-6) and quick.unique == plain.unique
    assert list(quick.weights > 0) == list(plain.weights > 0)


def test_where_least_squares_fail_the_linear_program_answers(monkeypatch):
    def give_up(*_):
        raise RuntimeError("Maximum number of iterations reached.")

    for failure in give_up, lambda system, _: (np.eye(system.shape[1])[0], 0):
        monkeypatch.setattr(nash, "nnls", failure)
        solved = equilibrium(ROCK_PAPER_SCISSORS, np.ones(3, bool))
        assert solved.weights == pytest.approx([1 / 3] * 3)
