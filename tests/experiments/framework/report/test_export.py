"""Tables for LaTeX and games for Gambit. The tests that need those programs run where they are."""

import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unolab
from unolab.experiments.framework.report.export.cutting import strategies_to_keep
from unolab.experiments.framework.report.export.gambit import NormalForm
from unolab.experiments.framework.report.export.latex import READ_AS_IS, SPELLED, escaped

LABELS = ["[a_b] & 5% $x #1 {{y}}", '*~ ^ \\x < > | "q" --', "Gödel Łï ε≤1", "two  spaces\\"]
ENTRIES = [
    {"name": name, "label": label}
    for name, label in zip(["random", "gaur-2p", "gaur-4p", "point-dumper"], LABELS, strict=True)
]
CLOSE = ["gaur-2p", "gaur-4p", "hold-first-best-attack-steer"]
CYCLE = [[0.5, 0.6, 0.2], [0.4, 0.5, 0.7], [0.8, 0.3, 0.5]]

pytestmark = pytest.mark.usefixtures("here", "no_report")


@pytest.fixture(scope="module")
def pairs():
    return unolab.run({"strategies": ENTRIES, "rounds": 1000}, jobs=1)


@pytest.fixture(scope="module")
def tables():
    config = {"strategies": ["random", "gaur-2p", "gaur-4p"], "players": 3, "tables": "all"}
    return unolab.run(config, rounds=600, jobs=1)


def notes(caplog):
    return [record.message for record in caplog.records if ".export." in record.name]


def body(path):
    rows = path.read_text().partition("\\midrule\n")[2].partition("\\bottomrule")[0]
    return [row.removesuffix(" \\\\").split(" & ") for row in rows.splitlines()]


def test_the_table_is_the_ranking_with_its_intervals(pairs):
    rows = body(pairs.export("paper/ranking.tex", top=3))
    assert len(rows) == 3
    for row, (rank, ranked) in zip(rows, pairs.ranking.iterrows(), strict=False):
        assert row[:2] == [str(rank), escaped(" ".join(ranked["label"].split()))]
        mean, width = map(float, re.findall(r"[\d.]+", row[4]))
        assert mean == pytest.approx(100 * ranked["mean_win_rate"], abs=0.006)
        assert mean + width == pytest.approx(100 * ranked["mean_win_rate_high"], abs=0.011)


def test_top_keeps_the_best_of_a_match():
    match = unolab.match("random", "gaur-2p", rounds=1000, jobs=1)
    assert body(match.export("best.tex", top=1)) == body(match.export("all.tex"))[1:]


def test_a_label_is_never_a_command():
    assert escaped(r"[\input{x}] 5% a_b") == r"{[}\textbackslash{}input\{x\}] 5\% a\_b"
    assert escaped("*&$#~^<é--") == r"{*}\&\$\#\textasciitilde{}\textasciicircum{}\textless{}é-\/-"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile(pairs, tables):
    match = unolab.match(*ENTRIES[:2], rounds=64, jobs=1)
    files = [result.export(f"{n}.tex") for n, result in enumerate([pairs, tables, match])]
    inputs = "".join(rf"\input{{{file}}}\par" for file in files)
    inputs += escaped(" ".join([*READ_AS_IS, *SPELLED]))  # No note warns of any of these.
    Path("paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    assert "Missing character" not in Path("paper.log").read_text(errors="replace")


def test_letters_that_need_another_engine_get_one_note(pairs, caplog):
    pairs.export("plain.tex")
    unolab.match({"name": "random", "label": "囤牌"}, "gaur-2p", rounds=64).export("wide.tex")
    [note] = notes(caplog)
    assert "'囤牌'" in note and "LuaLaTeX" in note and body(Path("wide.tex"))[0][0] == "囤牌"


def test_solve_reads_the_game_back(pairs):
    again = unolab.solve(pairs.export("game.nfg"))
    assert again.payoffs.to_numpy() == pytest.approx(pairs.matrix().to_numpy(), abs=1e-10)
    assert set(again.strategies) - set(pairs.matrix()) == {"Godel Li e<=1", "two spaces/"}
    cycle = unolab.solve(unolab.solve(CYCLE).export("cycle.nfg"))
    assert cycle.equilibrium == pytest.approx({"0": 1 / 3, "1": 1 / 2, "2": 1 / 6})


def test_each_player_is_paid_for_their_own_seat(tables):
    numbers = np.array(tables.export("game.nfg").read_text().rpartition('"')[2].split(), float)
    seatings = product(tables.ranking["strategy"], repeat=3)
    for (third, second, first), paid in zip(seatings, numbers.reshape(-1, 3), strict=True):
        seats = [first, second, third] * 2
        rates = [tables.win_rate(seats[n], table=seats[n + 1 : n + 3]).estimate for n in range(3)]
        assert paid == pytest.approx(rates, abs=1e-10)


def test_gambit_finds_our_equilibrium(pairs, tables):
    gambit = pytest.importorskip("pygambit", minversion="17.0.0b2")
    for result in (pairs, unolab.solve(CYCLE)):
        found = gambit.nash.lp_solve(gambit.read_nfg(result.export("two.nfg"))).equilibrium
        weights = [float(weight) for _, weight in found["Player 1"]]
        assert weights == pytest.approx(list(result.ranking["equilibrium_weight"]))
    assert len(gambit.read_nfg(tables.export("three.nfg")).players) == 3


def test_labels_are_printable_ascii_readable_and_distinct(caplog):
    spelled = {
        "Gödel": "Godel (3)",
        "Godel": "Godel",
        "Godel (2)": "Godel (2)",
        "Gódel": "Godel (4)",
        "囤牌": "DunPai",
        "🎲 roll": ":game_die: roll",
        "“a” b": '"a" b',
        'a\\"b\\': 'a/"b/',
        "a\\b": "a\\b",
        "\N{COMBINING ACUTE ACCENT}": "strategy",
    }
    strengths, names = np.linspace(0.1, -0.1, len(spelled)), list(spelled)
    game = unolab.solve(pd.DataFrame(0.5 + strengths[:, None] - strengths, names, names))
    file = game.export("game.nfg")
    assert re.fullmatch(rb"[ -~\n]*", file.read_bytes())
    assert unolab.solve(file).strategies == list(spelled.values())
    assert "Gödel as Godel (3)" in notes(caplog)[0]
    read = pytest.importorskip("pygambit").read_nfg(file)
    assert list(read.get_strategies("Player 2")) == list(spelled.values())


def test_a_cut_keeps_the_strategies_that_the_equilibrium_plays(caplog):
    whole = unolab.solve(CYCLE)
    cut = unolab.solve(whole.export("game.nfg", top=2))
    assert dict(cut.equilibrium) == pytest.approx(dict(whole.equilibrium))
    assert len(body(whole.export("table.tex", top=1))) == 3
    game, table = notes(caplog)
    assert "keeps 2" in game and "3 rows, not 1" in table


def test_a_cut_keeps_the_reply_that_limits_a_tie():
    """The first two tie, and only the third keeps the second one's weight down to a seventh."""
    rates = [
        [0.5, 0.5, 0.55, 0.9],
        [0.5, 0.5, 0.2, 0.9],
        [0.45, 0.8, 0.5, 0.9],
        [0.1, 0.1, 0.1, 0.5],
    ]
    cut = unolab.solve(unolab.solve(rates).export("game.nfg", top=2))
    assert sorted(cut.strategies) == ["0", "1", "2"]
    assert dict(cut.equilibrium) == pytest.approx({"0": 6 / 7, "1": 1 / 7}, abs=1e-6)


def test_a_cut_that_changes_nothing_is_as_asked(pairs, tables, caplog):
    assert len(body(pairs.export("table.tex", top=2))) == 2
    assert len(unolab.solve(pairs.export("game.nfg", top=2)).strategies) == 2
    assert '"random"' not in tables.export("game.nfg", top=2).read_text()
    assert not [note for note in notes(caplog) if "equilibrium" in note]


def test_gambit_finds_no_equilibrium_of_a_cut_that_the_whole_game_lacks():
    gambit, random = pytest.importorskip("pygambit"), np.random.default_rng(1)
    sizes = set()
    for _ in range(40):
        leads = np.triu(random.choice([-0.2, -0.1, 0, 0, 0.1, 0.2], (6, 6)), 1)
        rates = 0.5 + leads - leads.T
        cut = gambit.read_nfg(unolab.solve(rates).export("game.nfg", top=2))
        kept = list(map(int, cut.get_strategies("Player 1")))
        sizes.add(len(kept))
        for found in gambit.nash.enummixed_solve(cut).equilibria:
            weights = [float(weight) for _, weight in found["Player 1"]]
            assert (rates[:, kept] @ weights).max() <= 0.5 + 1e-9
    assert 2 in sizes and len(sizes) > 2


def test_a_cut_of_three_players_gains_no_pure_equilibrium():
    random, sizes = np.random.default_rng(1), set()
    for _ in range(200):
        payoffs = random.random((6, 6, 6)) - np.arange(6)[:, None, None] / 3
        kept = strategies_to_keep(NormalForm("abcdef", payoffs, np.arange(6) < 1), top=2)
        sizes.add(kept.sum())
        for a, b, c in product(np.flatnonzero(kept), repeat=3):
            seats = [(a, b, c), (b, c, a), (c, a, b)]
            if all(payoffs[seat] == payoffs[kept, *seat[1:]].max() for seat in seats):
                assert all(payoffs[seat] == payoffs[:, *seat[1:]].max() for seat in seats)
    assert 2 in sizes and len(sizes) > 1


def test_a_game_that_was_played_until_settled_says_so(caplog):
    config = {"strategies": ["gaur-2p", "random"], "until_settled": True}
    text = unolab.run(config, jobs=1).export("game.nfg").read_text()
    [thin] = notes(caplog)
    assert "until settled" in thin and thin in text


def test_a_note_gives_the_equilibrium_where_all_deals_have_another(tables, caplog):
    tables.export("game.nfg")
    assert not notes(caplog)
    close = unolab.run(tables.config.stored(), strategies=CLOSE, seed=2, jobs=1)
    close.export("game.nfg")
    [note] = notes(caplog)
    assert list(close.equilibrium) == CLOSE[2:] and note.endswith("equilibrium of gaur-4p.")


@pytest.mark.parametrize(
    ("run", "words", "message"),
    [
        ("match gaur-2p random", "a.nfg", "this match result is no game"),
        ("run quick --set strategies=gaur-2p --set players=3", "a.nfg", "`tables: all`"),
        ("match gaur-2p random", "a.pdf", "must end in .tex"),
        ("match gaur-2p random", "a.tex --top 0", "top must be at least 1"),
        ("match gaur-2p random", "out/results.csv/a.tex", "cannot write"),
    ],
)
def test_what_cannot_be_exported_is_refused(cli, run, words, message):
    assert cli(f"{run} --rounds 64 --jobs 1 --out out").status == 0
    ran = cli(f"export out {words}")
    assert ran.status == 2 and message in ran.err and not list(Path().glob("*a.*"))


def test_an_export_replaces_its_like_but_not_a_paper(cli):
    cli("match gaur-2p random --rounds 64 --jobs 1 --out out")
    Path("paper.tex").write_text("Years of work")
    assert "--overwrite" in cli("export out paper.tex").err
    assert Path("paper.tex").read_text() == "Years of work"
    assert cli("export out paper.tex --overwrite --json").json == {"file": "paper.tex"}
    assert cli("export out paper.tex --top 1").status == 0 and len(body(Path("paper.tex"))) == 1
