import html
import re
from pathlib import Path

import pandas as pd
import pytest

import unolab

nbformat, nbclient = map(pytest.importorskip, ["nbformat", "nbclient"])
formatters = pytest.importorskip("IPython.core.formatters")

EXAMPLE = Path(__file__).parents[4] / "examples/first_study.ipynb"
RAW = re.compile(r"\b[A-Z]\w+\(|<\w+[.:] ?\w+|{'")  # as in a repr
MORE_CELLS = {
    "figure = result.plot('seats')": 0,
    "figure.show()": 1,
    "plt.show()": 0,
    "plt.plot([1, 2])": 1,  # pyplot still works
}


def test_each_plot_of_the_example_appears_once_in_a_fresh_kernel(here, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(here))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(EXAMPLE, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    expected = [int(".plot(" in cell.source) for cell in cells] + list(MORE_CELLS.values())
    notebook.cells = cells + list(map(nbformat.v4.new_code_cell, MORE_CELLS))
    nbclient.execute(notebook, timeout=300)
    outputs = [cell.outputs for cell in notebook.cells]
    assert [sum("image/png" in out.get("data", {}) for out in each) for each in outputs] == expected
    for each, pictures in zip(outputs[: len(cells)], expected, strict=False):
        assert pictures or "text/html" in each[-1].data


def shown(value):
    """The text that a reader sees, and the page's source if there is one."""
    data = formatters.DisplayFormatter().format(value)[0]
    page = re.sub("<style>.*</style>", "", data.get("text/html", ""))
    text = html.unescape(re.sub("<.*?>", " ", page)) or data["text/plain"]
    assert not RAW.search(text) and not RAW.search(data["text/plain"]), data
    return " ".join(text.split()), page


@pytest.mark.parametrize(
    ("interval", "text"),
    [
        ((0.62631, 0.62312, 0.6295), "0.6263 (95%: 0.6231 to 0.6295)"),
        ((12345.6, 12000.0, 12691.2), "12,346 (95%: 12,000 to 12,691)"),
        ((0.5, 0.5, 0.5), "0.5, exactly"),
        ((3.0, -float("inf"), float("inf")), "3 (95%: -inf to inf)"),
    ],
)
def test_an_interval_shows_the_digits_that_matter(interval, text):
    assert shown(unolab.Interval(*interval))[0] == text
    assert shown([unolab.Interval(*interval)])[0] == f"[{text}]"
    assert str(unolab.Interval(*interval)).startswith("Interval(estimate=")


def test_a_replay_shows_its_transcript_and_escapes_names():
    replay = unolab.replay("gaur-2p", "random", versus="gaur-4p")
    replay.strategies[1] = "<b>$x$"
    text, page = shown(replay)
    assert " ".join(" ".join(replay.transcript()).split()) in text
    assert "<b>" not in page and "<b>$x$" in text and f"after {replay.turns} turns" in text
    assert f"differs here: {replay.difference.choice}" in text


def test_a_certificate_gives_its_verdict_and_escapes_names():
    names = ["<i>", "b"]
    solution = unolab.solve(pd.DataFrame([[0, 700], [301, 0]], names, names), values="counts")
    text, page = shown(solution.certificate)
    assert solution.certificate.verdict in text and "<i> 100%" in text and "<i>" not in page


def test_answers_show_and_hold_one_name_for_a_strategy():
    entries = [{"name": "gaur-2p", "label": "Champ"}, "random"]
    result = unolab.run({"strategies": entries, "rounds": 200}, jobs=1)
    replay = unolab.replay(*entries, versus="gaur-4p")
    for answer in (result.certificate, replay):
        assert "Champ" in shown(answer)[0] and "hold-" not in shown(answer)[0]
    for data in (result.summary["certificate"], replay.summary):
        assert "naming" not in data and "hold-first" not in str(data) and "Champ" in str(data)


def test_the_other_answers_are_sentences_and_tables():
    checkups = unolab.check("gaur-2p", settings={"rounds": 20}, jobs=1)
    advice = unolab.advise("r skip, r7", top="r5", others=1, rounds=20)
    records = unolab.record("gaur-2p", "random", rounds=2, jobs=1)
    game = unolab.Game(start={"hands": ["r5, r5", ""], "hand_sizes": [2, 7], "top": "g5"})
    for value, words in [
        (checkups, "gaur-2p passes every check. gaur-2p Plays"),
        (advice, f"red 7 {advice.options[1].win_chance:.1%}"),
        (records, f"{len(records.events)} in events"),
        (game, "seat 0 on green 5: red 5. seat cards hand 0 2 2 x red 5"),
        (game.view(), "playable"),
        (game.view().history, "action: open, card: green 5"),
        (game.hand(0), "2 x red 5"),
        (game.options[0].card, "red 5"),
        (unolab.list_strategies(), "description gaur-2p, hold-first-best-attack-drift Holds"),
        (unolab.odds.draws(108, 20), "With 20 matches among 108 cards"),
        (unolab.odds.ticket_to_ride(4), "breaks even"),
    ]:
        assert words in shown(value)[0]
    assert isinstance(checkups, list) and isinstance(records, tuple)
