from pathlib import Path

import pytest

import unolab

HEAD = 'NFG 1 R "A \\"cycle\\" {of three}" { "Row" "Column" }\n'
NAMED = '{ { "ant" "b\\"e, e}" "cat" } { "ant" "b\\"e, e}" "cat" } }\n"a comment"\n'
PAYOFFS = "0 0 1/5 -1/5 -0.6 0.6  -1/5 1/5 0 0 2/5 -2/5  6e-1 -0.6 -0.4 0.4 0 0\n"
RATES = ".5 .5 .6 .4 .2 .8  .4 .6 .5 .5 .7 .3  .8 .2 .3 .7 .5 .5\n"
OUTCOMES = """{ { "" 1/5, -1/5 } { "x" -3/5, 3/5 } { "" -1/5, 1/5 }
{ "" 2/5 -2/5 } { "" 3/5, -3/5 } { "" -2/5, 2/5 } }
0 1 2 3 0 4 5 6 0
"""
NAMES = ["ant", 'b"e, e}', "cat"]


@pytest.fixture
def solve(tmp_path):
    def solve(text):
        (tmp_path / "game.nfg").write_text(text)
        return unolab.solve(tmp_path / "game.nfg")

    return solve


@pytest.mark.parametrize("body", [PAYOFFS, RATES, OUTCOMES])
@pytest.mark.parametrize(("strategies", "names"), [(NAMED, NAMES), ("{ 3 3 }\n", "123")])
def test_both_forms_are_read(solve, strategies, names, body):
    solution = solve(HEAD + strategies + body)
    assert solution.equilibrium == pytest.approx(
        dict(zip(names, [1 / 3, 1 / 2, 1 / 6], strict=True))
    )
    assert solution.payoffs.loc[names[0], names[2]] == pytest.approx(0.8)


def test_the_second_player_may_list_the_strategies_in_another_order(solve):
    text = HEAD + '{ { "a" "b" } { "b" "a" } } 3 1 2 2 2 2 1 3'
    assert solve(text).equilibrium == {"a": 1}


@pytest.mark.parametrize("payoff", ["0", "1/2", "7"])
def test_a_game_in_which_all_is_even_is_solved(solve, payoff):
    solution = solve(HEAD + "{ 2 2 }" + f" {payoff}" * 8)
    assert solution.equilibrium == {"1": 0.5, "2": 0.5} and "tie" in solution.headline


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "{ 2 2 } 3 3 5 0 0 5 1 1", "gain is the other's loss"),
        (HEAD + "{ 2 2 } 1 -1 -1 1 -1 1 1 -1", "not symmetric"),
        (HEAD + "{ 2 1 } 0 0 0 0", "not symmetric"),
        ('NFG 1 R "" { "a" "b" "c" } { 1 1 1 } 0 0 0', "3 players"),
        (HEAD + NAMED + PAYOFFS[2:], "too few or too many payoffs"),
        (HEAD + NAMED + PAYOFFS.replace("2/5 ", "2/0 ", 1), "no number"),
        (HEAD + NAMED + OUTCOMES.replace("5 6", "5 7"), "outcome that is not listed"),
        (HEAD + NAMED.replace("cat", "ant") + PAYOFFS, "two strategies are called 'ant'"),
        (HEAD + NAMED[:20], "a part is missing"),
        (HEAD + "{ 99999999999 2 }", "1,000 strategies"),
    ],
)
def test_another_game_is_refused(solve, text, message):
    with pytest.raises(unolab.InputError, match=message):
        solve(text)


@pytest.mark.parametrize(
    ("form", "names"), [("payoffs", "123"), ("outcomes", ['Rock, "hard"', "Papier é", "a\\b"])]
)
def test_what_gambit_wrote_is_read(form, names):
    """Both files are from `to_nfg` of pygambit 17.0.0b2."""
    solution = unolab.solve(Path(__file__).with_name(f"gambit-{form}.nfg"))
    assert [solution.equilibrium[name] for name in names] == pytest.approx([1 / 3, 1 / 2, 1 / 6])
