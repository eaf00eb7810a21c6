import io
import re

import numpy as np
import pandas as pd
import pytest

import unolab
from support.samples import ROCK_PAPER_SCISSORS

CLEAN = ",rock,paper,scissors\nrock,0.5,0.4,0.8\npaper,0.6,0.5,0.3\nscissors,0.2,0.7,0.5\n"
# In a cycle of three, each weight is in proportion to the margin between the other two.
WEIGHTS = {"rock": 2 / 6, "paper": 3 / 6, "scissors": 1 / 6}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

READABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"0\.(\d)", r'"0,\1"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": EUROPEAN.replace("\n", "\r\n").encode("utf-16"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "a title": "Win rates, spring 2026,,\n\n" + CLEAN + "Source: our club\n",
    "a margin": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "no corner": CLEAN[1:],
    "no diagonal": CLEAN.replace("0.5", ""),
    "dashes on the diagonal": CLEAN.replace("0.5", "-"),
    "percentages": ",rock,paper,scissors\nrock,50,40,80\npaper,60,50,30\nscissors,20,70,50\n",
    "percent signs": ";rock;paper;scissors\nrock;;40%;80 %\npaper;60%;;30%\nscissors;20%;70,0%;\n",
    "other columns": "x,Scissors,rock,paper\nrock,.8,.5,.4\npaper,.3,.6,.5\nscissors,.5,.2,.7\n",
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "a start like a workbook's": "PKMN" + CLEAN,
    "halves apart": CLEAN.replace("0.4", "0.41").replace("0.6", "0.61"),
}

REFUSED = [
    (CLEAN.replace(",0.3", ""), "line 3, 'paper' against 'scissors': expected a number"),
    (CLEAN.replace("0.3", "0.3,0.9"), "line 3: 0.9 is under no heading"),
    (
        CLEAN.replace("0.7", "n/a"),
        "line 4, 'scissors' against 'paper': expected a number, not 'n/a'",
    ),
    (CLEAN.replace("0.7", "nan"), "'scissors' against 'paper': expected a number"),
    (CLEAN.replace("0.4", ""), "'rock' against 'paper': expected a number, not an empty cell"),
    (CLEAN.rsplit("scissors", 1)[0], "'scissors' has no row"),
    (CLEAN + "well,0.1,0.2,0.3\n", "'well' .line 5. has no column"),
    (CLEAN.replace("\npaper", "\nrock"), "two strategies are called 'rock'"),
    (CLEAN.replace(",paper", ",rock"), "'paper' .line 3. has no column.*'rock' has no row"),
    (CLEAN.replace("0.7", "0.73"), "'paper' against 'scissors': 0.3 and the opposite 0.73"),
    (CLEAN.replace("0.8", "1.2").replace("0.2", "-0.2"), "1.2 is no win rate from 0 to 1"),
    ("", "found no matrix"),
    pytest.param(
        "1" * 100_000 + "x,a\n" + "-" * 100_000 + "x,b", "found no matrix", id="long cells"
    ),
    (CLEAN.replace("0.7", "1e999"), "expected a number, not '1e999'"),
    ("paper,rock,deck\n.4,.5,rock\n.5,.6,paper\n", "to the left of their values"),
    ("player,opponent,win rate\n", "no row has two names"),
    (b"\x89PNG\x00\x00\xff", "not a text file"),
    (CLEAN.encode("utf-16-le"), "byte-order mark"),
]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "matrix.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("content", READABLE.values(), ids=READABLE)
def test_a_matrix_is_read_as_people_save_it(saved, content):
    assert unolab.solve(saved(content)).equilibrium == pytest.approx(WEIGHTS)


@pytest.mark.parametrize(("content", "message"), REFUSED)
def test_a_bad_matrix_gets_the_cell_and_the_cause(saved, content, message):
    with pytest.raises(unolab.InputError, match=f"matrix.csv.*{message}"):
        unolab.solve(saved(content))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Σ", "utf-8"),
        ("½\N{MINUS SIGN}é", "utf-8"),
        ("Dög", "cp1252"),
        ("€ß", "cp1252"),
        ("石", "utf-16"),
    ],
)
def test_a_name_keeps_its_letters(saved, name, encoding):
    assert name in unolab.solve(saved(CLEAN.replace("rock", name).encode(encoding))).equilibrium


def test_two_bare_columns_are_no_decimals(saved):
    assert unolab.solve(saved("50,40\n60,50\n")).equilibrium == {"1": 1}


def test_numbers_can_be_names(saved):
    numbered = CLEAN.replace("rock", "0").replace("paper", "1").replace("scissors", "2")
    assert list(unolab.solve(saved(numbered)).equilibrium) == ["1", "0", "2"]


@pytest.mark.parametrize("index_col", [0, None])
def test_a_frame_is_solved(index_col):
    frame = pd.read_csv(io.StringIO(CLEAN.replace("0.5", "")), index_col=index_col)
    assert unolab.solve(frame).equilibrium == pytest.approx(WEIGHTS)


def test_an_array_is_solved_and_ties_are_told():
    assert "most even weights" not in unolab.solve(ROCK_PAPER_SCISSORS.tolist()).headline
    solution = unolab.solve(ROCK_PAPER_SCISSORS[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])])
    assert solution.equilibrium == pytest.approx({"0": 1 / 6, "1": 1 / 6, "2": 1 / 3, "3": 1 / 3})
    assert "most even weights" in solution.headline


def test_the_tiniest_leads_are_solved_as_given():
    noise = np.random.default_rng(0).normal(size=(9, 9))
    matrix = 0.5 + 1e-14 * (noise - noise.T)
    weights = unolab.solve(matrix).ranking.sort_values("strategy")["equilibrium_weight"]
    game = matrix - matrix.T
    assert (game @ weights.to_numpy()).max() <= 1e-6 * game.max()


@pytest.mark.parametrize("array", [[], 3, [0.5], [[0.5, 0.4]], [[0.5, 0.4], [0.6, 0.5, 1]]])
def test_a_bad_array_is_refused(array):
    with pytest.raises(unolab.InputError):
        unolab.solve(array)


def test_a_solution_plots_itself(saved):
    solution = unolab.solve(saved(CLEAN))
    assert all(solution.plot(name).axes for name in ("ranking", "heat-map", "dynamics"))
    assert list(solution.ranking["strategy"]) == ["paper", "rock", "scissors"]


def test_the_command_prints_json(saved, cli):
    summary = cli("solve --json", saved(CLEAN)).json
    assert summary["equilibrium"] == pytest.approx(WEIGHTS) and summary["exploitability"] < 1e-9


def test_the_command_names_a_missing_file(cli):
    ran = cli("solve none.csv")
    assert ran.status == 2 and "none.csv" in ran.err
