"""Tables as people publish them. All hold one game, which plays 1/3 ant, 1/2 bee and 1/6 cat."""

import io
import re
import sys

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

import unolab
from support import match_ups

RATES = np.array([[0.5, 0.4, 0.8], [0.6, 0.5, 0.3], [0.2, 0.7, 0.5]])
NAMES = ["ant", "bee", "cat"]
FULL = ",ant,bee,cat/ant,,0.4,0.8/bee,0.6,,0.3/cat,0.2,0.7,"
LONG = "deck,opponent,win rate/ant,bee,0.4/ant,cat,0.8/bee,cat,0.3"
COUNTS = "player,opponent,wins,losses,draws/ant,bee,38,58,4/ant,cat,40,10,0/cat,bee,13,5,2"
MIRRORED = COUNTS + "/bee,ant,58,38,4/cat,ant,10,40,0/bee,cat,5,13,2"
CROSS = "No;Name;1;2;3;Points/1;ant;X;4;8;12/2;bee;6;X;3;9/3;cat;2;7;X;9"

# With `/` for a line's end: the table, and what the line about the reading has to say.
SHAPES = [
    ("0.5 0.4 0.8/0.6 0.5 0.3/0.2 0.7 0.5", "no names"),
    ("ant,50,40,80/bee,60,50,30/cat,20,70,50/Total,130,160,160", "row names only.*percent"),
    ("ant,bee,cat/-,.4,.8/.6,-,.3/.2,.7,-", "column names only"),
    (
        "Deck\tAN\tBE\tCA\tSum/ant\t-\t4\t8\t12/bee\t6\t-\t3\t9/cat\t2\t7\t-\t9",
        "'Sum' left out.*out of 10",
    ),
    (",CT,AT,BE/ant,8,-,4/bee,3,6,-/cat,-,2,7", "a header"),
    (",ant,bee,cat,Σ/ant,,8,16,24/bee,12,,6,18/cat,4,14,,18", "'Σ' left out.*out of 20"),
    (",ant,bee,cat,Total/ant,,4,8,12/bee,6,,3,9/cat,2,7,,9/Total,8,11,11,30", "^Read 3"),
    (",ant,bee,cat/ant,0,\N{MINUS SIGN}0.2,0.6/bee,0.2,0,-0.4/cat,-0.6,0.4,0", "zero-sum"),
    (",ant,bee,cat/ant,,40%,80%/bee,,,30%/cat,,,", "one half"),
    (",ant,bee,cat/ant,.5/bee,.6,.5/cat,.2,.7,.5", "one half"),
    (",ant,bee,cat/ant,,40,80/bee,,,30/cat", "one half.*percent"),
    ("Win rates/,ant,bee,cat/ant/bee,0.6/cat,0.2,0.7", "one half"),
    ("ant bee cat/ant - 40 80/bee - 30/cat -", "one half"),
    (FULL.replace("0.8", "0.8,the best,by 2"), "a header"),
    ("| | ant | bee | cat |/|-|--|--|--|/|**ant**||.4|**.8**|/|bee|.6||.3|/|cat|.2|.7||", "header"),
    (CROSS, "'Points' left out"),
    ("#,Name,Elo,1,2,3/2,bee,1500,3,*,1½/1,ant,1600,*,2,4/3,cat,1400,1,3½,*", "out of 5"),
    (LONG, "'deck' against 'opponent'"),
    ("  ant  bee  cat/ant   -  .4  .8/bee  .6   -  .3/cat  .2  .7   -", "a header"),
    ("Deck,vs ant,vs. bee,VS CAT/ant,,.4,.8/bee,.6,,.3/cat,.2,.7,", "a header"),
    ("ant/bee,60/cat,20,70", "row names only; one half"),
    (",40,80/,,30/,,", "no names; one half"),
    ("0.5 0.4 0.8/0.6 0.5 0.3/0.2 0.7 0.5/Measured in 2026", "no names"),
    ("deck,vs,WR%,W-L-T/ant,bee,40%,2-3-0/ant,cat,80%,4-1-0/bee,cat,30%,3-7-0", "'W-L-T' left out"),
    ("a,b,p_value,payoff/ant,bee,.01,-.2/ant,cat,.2,.6/bee,cat,.5,-.4", "'p_value' left out"),
    ("p2,p1,p1 win rate/bee,ant,.4/cat,ant,.8/cat,bee,.3", "'p1' against 'p2'"),
    ("a,b,b win %/ant,bee,60/ant,cat,20/bee,cat,70", "'b' against 'a'"),
    (COUNTS, "170 games"),
    ("p1,p2,p2 wins,p2 losses/ant,bee,6,4/ant,cat,2,8/bee,cat,7,3", "'p2' against 'p1'.*30 games"),
    (MIRRORED, "as the same games.*170 games"),
    (COUNTS + "/ant,bee,4,6,0/bee,cat,3,7,0", "190 games"),
    ("a;b;wins_b;wins_a/ant;bee;1.500;1.000/ant;cat;10;40/bee;cat;7;3", "2,560 games"),
    ("white,black,won,games/ant,bee,4,10/ant,cat,16,20/bee,cat,3,10", "40 games"),
    ("i,j,win rate,n/ant,bee,40%,50/ant,cat,80%,5/bee,cat,30%,10", "65 games"),
]

# The table, what the refusal has to say, and the options that read it.
OPEN = [
    (
        "winner,loser,n/ant,bee,2/bee,ant,3/ant,cat,8/cat,ant,2/bee,cat,3/cat,bee,7",
        "'winner' and 'n'.*--column",
        {"column": "n", "values": "counts"},
    ),
    (CROSS.replace("Points", "SB"), "'SB' has no row.*--ignore", {"ignore": "SB"}),
    ("a,b,id/ant,bee,40/ant,cat,80/bee,cat,30", "'id'.*--column", {"column": "id"}),
    ("a,b,win %,draw %/ant,bee,40,0/ant,cat,80,0/bee,cat,30,0", "half a win", {"column": "win %"}),
    (
        "a,b,wins/ant,bee,2/bee,ant,3/ant,cat,8/cat,ant,2/bee,cat,3/cat,bee,7",
        "--values counts",
        {"values": "counts"},
    ),
    (
        ",ant,bee,cat,Punkte/ant,,4,8,12/bee,6,,3,9/cat,2,7,,9",
        "'Punkte' has no row.*--ignore",
        {"ignore": "punkte"},
    ),
    (
        FULL + "/dog,.9,.9,.9/eel,.1,.1,.1",
        "'dog' .line 5.*'eel' .line 6.*--ignore",
        {"ignore": ["dog", "eel"]},
    ),
    (
        "player,opponent,team,wr/ant,bee,red,.4/ant,cat,red,.8/bee,cat,tan,.3",
        "'team'.*--ignore",
        {"ignore": "team"},
    ),
    (
        ",ant,bee,cat/ant,50,43,80/bee,63,50,30/cat,20,70,50",
        "'ant'.*'bee'.*--average",
        {"average": True},
    ),
    (",ant,bee,cat/ant,,2,40/bee,3,,6/cat,10,14,", "--values counts", {"values": "counts"}),
    (
        ",ant,bee,cat/ant,,.4,.8/bee,,,.3/cat",
        "--values fractions.*--values payoffs",
        {"values": "fractions"},
    ),
    (
        ",ant,bee,cat/ant,,4,8/bee,,,3/cat",
        "--values percent.*--values out-of-10",
        {"values": "out-of-10"},
    ),
    (
        "a,b,wins,games/ant,bee,3,10/bee,ant,5,10/ant,cat,8,10/bee,cat,3,10",
        "same games.*--average",
        {"average": True},
    ),
    (LONG + "/ant,bee,0.3/ant,bee,0.5", "two values.*--average", {"average": True}),
    (
        MIRRORED.replace("38,58", "36,60").replace("58,38", "56,40"),
        "disagree.*--average.*--values counts",
        {"average": True},
    ),
    (
        "a,b,old,new/ant,bee,50,40/ant,cat,60,80/bee,cat,90,30",
        "'old', 'new'.*--column",
        {"column": "new"},
    ),
    (
        "a,b,score,games/ant,bee,40,100/ant,cat,64,80/bee,cat,27,90",
        "'score'.*--column",
        {"column": "score", "values": "counts"},
    ),
    (
        "ant bee cat/.5 .4 .8/.6 .5 .3/.2 .7 .5",
        "column-names.*no-names",
        {"layout": "column-names"},
    ),
]

DAMAGED = [
    (",bee,cat/ant,40,80/bee,,30", "'ant' .line 2. has no column.*'cat' has no row"),
    ("ant,bee,40%/ant,cat,80%/bee,cat,30%", "needs a header"),
    ("ant,bee,cat/X,/,X,95/,,X", "square|expected a number"),
    ("ant,bee,bee/.5,.4,.8/.6,.5,.3/.2,.7,.5", "two strategies are called 'bee'"),
    (CROSS.replace("X;3;9", "X;9"), "line 3 has no value for 'Points'"),
    (CROSS.replace("2;bee", "2;ant"), "two strategies are called 'ant'"),
    (CROSS.rpartition("/")[0], "column '3' has no row"),
    (",ant,bee,cat/ant,,80%/bee,,,30%/cat,,,", "line 2, 'ant' against 'cat': expected a number"),
    (",ant,bee,cat/ant,50,,/bee,60,50,/cat,70,50,", "line 4.*diagonal"),
    (",ant,bee,cat/ant,0,4,8/bee,0,0,3/cat,0,0,0", "one half is all zeros"),
    ("0.5 0.4 0.8/0.6 0.5/0.2 0.7 0.5", "line 2, '1' against '2': expected"),
    (LONG.replace(",0.8", ""), "line 3.*a value for 'win rate'"),
    (LONG.replace("0.8", "0,8"), "line 3.*under no heading"),
    (COUNTS.replace("40,10", "40"), "line 3.*lacks.*'draws'"),
    (COUNTS.replace("40,10", "40,-10"), "line 3.*number of games"),
    ("a,b,wins,games/ant,bee,12,10", "games do not add up"),
    ("a,b,win,loss/ant,bee,.3,.5/ant,cat,.8,.2", "line 2.*number of games"),
    ('a,b,payoff/ant,bee,"1,200"/ant,cat,800/bee,cat,-90', "line 2.*not '1,200'"),
]


@pytest.fixture
def saved(tmp_path):
    def save(table):
        (path := tmp_path / "table.csv").write_text(table.replace("/", "\n"), encoding="utf-8")
        return path

    return save


def holds_the_game(solution):
    names = NAMES if "ant" in solution.strategies else ["0", "1", "2"]
    return solution.payoffs.loc[names, names].to_numpy() == pytest.approx(RATES)


@pytest.mark.parametrize(("table", "reading"), SHAPES)
def test_a_shape_is_read_and_said(saved, table, reading):
    solution = unolab.solve(saved(table))
    assert holds_the_game(solution) and re.search(reading, solution.reading)


@pytest.mark.parametrize(("table", "message", "options"), OPEN)
def test_what_is_open_names_the_flag_that_settles_it(saved, table, message, options):
    with pytest.raises(unolab.InputError, match=message):
        unolab.solve(saved(table))
    assert holds_the_game(unolab.solve(saved(table), **options))


@pytest.mark.parametrize(("table", "message"), DAMAGED)
def test_no_flag_excuses_damage(saved, table, message):
    with pytest.raises(unolab.InputError, match=message):
        unolab.solve(saved(table), average=True, unplayed=0.5)


@pytest.mark.parametrize("table", ["0.5 0 1/1 0.5 0/0 1 0.5", ",40,60/60,,40/40,60,"])
def test_values_that_name_each_other_by_chance_are_no_header(saved, table):
    assert unolab.solve(saved(table)).equilibrium == pytest.approx(dict.fromkeys("012", 1 / 3))


@pytest.mark.parametrize("values", ["percent", "fractions"])
@pytest.mark.parametrize(
    "table",
    [",ant,bee,cat/ant,,40%,80%/bee,,,30%/cat", "a,b,wr/ant,bee,40%/ant,cat,80%/bee,cat,30%"],
)
def test_percent_signs_are_not_scaled_again_by_the_flag(saved, table, values):
    assert holds_the_game(unolab.solve(saved(table), values=values))


def test_the_opponents_losses_are_not_the_players(saved):
    with pytest.raises(unolab.InputError, match="'p1 wins' and 'p2 losses' all hold results"):
        unolab.solve(saved("p1,p2,p1 wins,p2 losses/ant,bee,9,9"))


def test_an_empty_value_is_blamed_on_its_own_line(saved):
    with pytest.raises(unolab.InputError, match=r"line 2, 'ant' against 'bee'.*--unplayed"):
        unolab.solve(saved(LONG.replace("0.4", "")))


def test_the_command_asks_about_an_unplayed_pair(saved, cli):
    path = saved(",ant,bee,cat,dog/ant,,.4,.8,.9/bee,.6,,.3,.9/cat,.2,.7,,?/dog,.1,.1,?,")
    refused = cli("solve", path)
    assert refused.status == 2 and re.search("'cat' against 'dog'.*--unplayed 0.5", refused.err)
    summary = cli("solve --json --unplayed 0.5", path).json
    assert summary["equilibrium"] == pytest.approx({"ant": 1 / 3, "bee": 1 / 2, "cat": 1 / 6})
    assert "1 unplayed pair at 50%" in summary["reading"]
    assert unolab.solve(path, unplayed=0.7).payoffs.loc["dog", "cat"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "options",
    [{"unplayed": 50}, {"values": "out-of-0"}, {"layout": "x"}, {"sheet": "a"}, {"column": "a"}],
)
def test_an_option_that_cannot_apply_is_refused(saved, options):
    with pytest.raises(unolab.InputError, match=next(iter(options))):
        unolab.solve(saved(FULL), **options)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LONG, {}),
        (LONG, {"index_col": [0, 1]}),
        (COUNTS, {}),
        (COUNTS, {"index_col": 0}),
        (CROSS, {"sep": ";"}),
        (CROSS, {"sep": ";", "index_col": 0}),
        (",ant,bee,cat/ant,,40,80/bee,,,30/cat,,,", {"index_col": 0}),
        (",AN,BE,CA,Total/ant,,4,8,12/bee,6,,3,9/cat,2,7,,9", {}),
        ("ant,50,40,80/bee,60,50,30/cat,20,70,50", {"header": None}),
        ("ant,50,40,80/bee,60,50,30/cat,20,70,50", {"header": None, "index_col": 0}),
        ("0,-.2,.6/.2,0,-.4/-.6,.4,0", {"header": None}),
    ],
)
def test_a_frame_has_the_same_shapes(table, options):
    assert holds_the_game(
        unolab.solve(pd.read_csv(io.StringIO(table.replace("/", "\n")), **options))
    )


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def named(rates):
    return [
        [None, *NAMES],
        *([name, *row] for name, row in zip(NAMES, rates.tolist(), strict=True)),
    ]


def test_of_two_sheets_one_is_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", old=named(RATES.T), notes=[["Ours"]], new=named(RATES))
    with pytest.raises(unolab.InputError, match=r"--sheet 'old'.*--sheet 'new'"):
        unolab.solve(path)
    assert holds_the_game(unolab.solve(path, sheet="new"))


def test_a_formula_with_no_saved_value_is_a_blank(tmp_path):
    rows = named(RATES)
    rows[2][1] = "=1-C2"
    with pytest.raises(unolab.InputError, match=r"row 3, 'bee' against 'ant'.*an empty cell"):
        unolab.solve(workbook(tmp_path / "a.xlsx", games=rows), unplayed=0.5)


def test_a_workbook_that_cannot_be_opened_says_why(tmp_path, monkeypatch):
    (path := tmp_path / "a.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(unolab.InputError, match=r"as an .xlsx workbook"):
        unolab.solve(path)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(unolab.InputError, match="extra `excel`"):
        unolab.solve(path)


def answer(path, table):
    """None for a refusal. A question about the scale or the layout gets its answer."""
    try:
        return unolab.solve(path, **table.flags)
    except unolab.InputError as refusal:
        if "--layout" in str(refusal) and "layout" not in table.flags:
            table.flags["layout"] = table.shape.replace(" ", "-")
            return answer(path, table)
        if "their scale" in str(refusal) and "values" not in table.flags:
            table.flags["values"] = table.values
            return answer(path, table)
    return None


@pytest.mark.parametrize("shape", match_ups.SHAPES)
def test_a_random_game_comes_back_or_is_refused(shape, tmp_path):
    random, solved = np.random.default_rng(0), 0
    for _ in range(25):
        table = match_ups.written(random, shape)
        if solution := answer(match_ups.saved(random, table, tmp_path), table):
            rates = solution.payoffs.loc[table.names, table.names].to_numpy()
            assert len(solution.strategies) == len(rates) and rates == pytest.approx(table.rates)
            solved += 1
    assert solved >= 22


@pytest.mark.parametrize("shape", match_ups.SHAPES)
def test_random_damage_is_refused(shape, tmp_path):
    random = np.random.default_rng(1)
    for _ in range(20):
        table = match_ups.written(random, shape)
        table.flags.pop("unplayed", None)  # in a workbook, a lost value is a blank like any other
        if match_ups.damaged(random, table):
            solution = answer(match_ups.saved(random, table, tmp_path), table)
            # A row may end before its own cell, which is ignored.
            assert solution is None or solution.payoffs.to_numpy() == pytest.approx(table.rates)
