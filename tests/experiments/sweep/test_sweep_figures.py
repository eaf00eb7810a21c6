import math
from types import SimpleNamespace

import numpy as np
import pytest

import unolab
from support.legibility import faults_of, words_of
from unolab.experiments.framework.report.drawing.figure import drawn
from unolab.experiments.sweep.figures import Key, Run, charts, measures

MATCH = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 200}


def legible(figure):
    assert faults_of(figure) == []
    return figure.axes[0]


def test_one_key_gives_a_line_with_each_runs_interval_as_a_band():
    sweep = unolab.run(MATCH | {"sweep": {"rules.hand_size": [9, 3, 5]}}, jobs=1)
    runs = [sweep.runs[f"rules.hand_size={size}"] for size in (3, 5, 9)]
    for name, intervals in {
        "win-rate": [run.win_rates[0] for run in runs],
        "mean-turns": [run.mean_turns for run in runs],
    }.items():
        axes, points = legible(sweep.plot(name)), list(zip((3, 5, 9), intervals, strict=True))
        assert axes.lines[0].get_xydata().tolist() == [[x, y.estimate] for x, y in points]
        band = set(map(tuple, axes.collections[0].get_paths()[0].vertices))
        assert band == {(x, end) for x, y in points for end in (y.low, y.high)}


def test_the_numbers_of_a_column_keep_their_zeros():
    sweep = unolab.run(MATCH | {"rounds": 2, "sweep": {"rules.hand_size": [5, 7]}}, jobs=1)
    shown = [row[-2] for row in sweep.sections()[0].table.rows]
    assert shown == [f"{turns:.2f}" for turns in sweep.table["mean_turns"]]


def test_two_keys_give_a_heat_map():
    sweep = unolab.run(MATCH | {"sweep": {"players": [2, 3], "rules.hand_size": [3, 5, 7]}}, jobs=1)
    axes = legible(sweep.plot())
    assert np.array_equal(axes.images[0].get_array().ravel(), sweep.table["win_rate"])
    assert axes.get_xlabel() == "rules.hand_size" and "players=3" in words_of(axes.figure)


def test_the_folder_and_the_report_have_the_figures(here):
    unolab.run(MATCH | {"sweep": {"rules.stacking": [True]}}, out="out", jobs=1)
    assert {path.name for path in (here / "out/figures").iterdir()} == {
        f"{name}.{kind}" for name in ("win-rate", "mean-turns") for kind in ("png", "svg", "pdf")
    }
    page, link = (here / "out/report.html").read_text(), "runs/01-true/report.html"
    assert page.count("<img") == 2
    assert f'<a href="{link}">' in page and (here / "out" / link).exists()


def figure_of(settings, rows=lambda n: [{"gain": float(n)}]):
    runs = [Run(each, rows(n), None) for n, each in enumerate(settings)]
    [chart] = charts(runs)
    return drawn(chart.draw)


def test_words_get_a_row_each_and_no_line():
    rules = ["paper", "stacking=true draw_until_playable=true"]
    axes = legible(figure := figure_of([{"rules": each} for each in rules]))
    assert axes.lines[0].get_linestyle() == "None" and list(axes.lines[0].get_xdata()) == [0, 1]
    assert {"paper", "stacking=true\ndraw_until_playable=true"} <= set(words_of(figure))


def test_three_keys_share_the_rows_and_a_missing_value_leaves_its_cell_empty():
    names = [f"hoarder:danger={n}:patience=0.25" for n in range(5)]
    settings = [
        {"strategy": name, "rules.stacking": stacking, "against": other}
        for name in names[:2]
        for stacking in ("false", "true")
        for other in names
    ]
    axes = legible(figure_of(settings, lambda n: [{"gain": float(n)} if n != 6 else {}]))
    cells = axes.images[0].get_array().filled(-1)
    assert axes.get_xlabel() == "rules.stacking" and cells[:2].tolist() == [[0, 5], [1, -1]]


def test_a_runs_own_rows_are_lines_and_wide_ranges_are_logarithmic():
    def rows(n):
        return [{"deck": "a", "players": p, "turns": p + n / 2, "turns_error": 0.1} for p in (2, 4)]

    axes = legible(figure := figure_of([{"rounds": text} for text in ("10", "1e5", "1,000")], rows))
    assert axes.get_xscale() == "log" and {"players=2", "players=4"} <= set(words_of(figure))
    assert axes.lines[1].get_xydata().tolist() == [[10, 4], [1000, 5], [1e5, 4.5]]


@pytest.mark.parametrize(
    ("row", "bounds"),
    [
        ({"x": 1.0, "x_low": 0.5, "x_high": 3.0}, (0.5, 3)),
        ({"x": 1.0, "low": 0.5, "high": 3.0}, (0.5, 3)),
        ({"x": 1.0, "standard_error": 0.5}, (0.02, 1.98)),
        ({"x": 1.0, "name": "a", "standard_error": 0.5}, (math.nan, math.nan)),
        ({"x": 1.0, "low": "few", "high": "many"}, (math.nan, math.nan)),
        ({"x": 1.0, "settled": True}, (math.nan, math.nan)),
    ],
)
def test_bounds_come_only_from_columns_that_belong_to_the_number(row, bounds):
    another = unolab.Interval(2, 1, 3)
    runs = [Run({"seed": "1"}, [row], SimpleNamespace(x=another))]
    [measure] = measures(runs, ["seed"], Key("seed", ["1"], [1])).values()
    assert measure[""][1:, 0] == pytest.approx(bounds, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("text", ["1,2", "0.5,2", "1,200", "1 200"])
def test_several_numbers_are_not_plotted_as_one(text):
    axes = figure_of([{"strategy.with.sizes": each} for each in (text, "5")]).axes[0]
    assert axes.lines[0].get_linestyle() == "None"
