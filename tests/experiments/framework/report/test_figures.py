import io
import pickle
import warnings
from itertools import combinations
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.image import imread

import unolab
from support.legibility import COLUMN, faults_of, words_of
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.framework.report.drawing import lettering, saving, style
from unolab.experiments.framework.report.drawing.figure import STYLE, drawn
from unolab.experiments.framework.report.drawing.marks import curves
from unolab.experiments.framework.report.figures import heat_map
from unolab.experiments.framework.report.parts import drawing
from unolab.experiments.reproduce.claims.tournament import samples
from unolab.extending import Chart, Section

STORED = Path(__file__).parents[1] / "stored/format-1"
FEW = [{"name": "gaur-2p", "label": "_$5 or $6"}, "gaur-4p", "random"]
GRID = {"players": [2, 4], "hand_sizes": [2, 200], "rounds": 4}
# Between them, these have each kind of figure once.
KINDS = {
    "ranking effects seats": {
        "strategies": ["gaur-2p", "hold-first-best-calm-drift"],
        "rounds": 100,
    },
    "heat-map rounds": {"strategies": FEW, "until_settled": True, "tolerance": 0.02},
    "neighbors": {"strategies": FEW, "tables": "all", "players": 3, "rounds": 300},
    "win-rates": {"experiment": "match", "strategies": FEW, "rounds": 300},
    "turns-per-card hands": {"experiment": "large-hands", **GRID},
    "endgame": {"experiment": "endgame", **GRID},
    "shortest-rounds": {"experiment": "shortest", "players": [2], "hand_sizes": [2], "rounds": 4},
    "draws draw-quantiles shuffles blind-draws": {
        "experiment": "draw-odds",
        "rounds": 100,
        "riffles": [0, 7],
    },
    "fields": STORED / "three-players",
    "means histogram survival seats": STORED / "lengths",
    "learning-curve": STORED / "cma",
    "exploitability": STORED / "psro",
}


def game_of(names):
    strengths = np.linspace(0.1, -0.1, len(names))
    return unolab.solve(pd.DataFrame(0.5 + strengths[:, None] - strengths, names, names))


def hoarders(count):
    return [f"hoarder:danger={n // 4}:patience={(n % 4 + 1) / 4}" for n in range(count)]


def assert_fits_a_column(figure):
    assert figure.get_figwidth() == pytest.approx(COLUMN) and figure.get_figheight() < 9
    assert faults_of(figure) == []


def test_the_measure_finds_each_fault():
    figure = Figure((1, 1))
    for place, size in ((0.1, 7), (0.15, 8), (0.95, 8)):
        figure.text(place, 0.5, "word", size=size)
    assert [fault.split()[1] for fault in faults_of(figure)] == ["small,", "off:", "overlaps"]


@pytest.mark.parametrize("names", KINDS)
def test_every_kind_of_figure_is_legible_in_one_column(names):
    source = KINDS[names]
    result = unolab.load(source) if isinstance(source, Path) else unolab.run(source, jobs=1)
    for name in names.split():
        assert_fits_a_column(figure := result.plot(name))
        if isinstance(source, dict) and source.get("strategies") is FEW:
            assert any(word.startswith("_$5 or $6") for word in words_of(figure))


@pytest.mark.parametrize("least", [0.9, 0.01, 1e-5, 1e-12])
def test_a_logarithmic_axis_is_numbered_at_any_range(least):
    figure = drawn(drawing(curves, {"tail": ([1, 2], [1, least])}, "t", "P(T > t)", "log"))
    assert_fits_a_column(figure)
    assert len(figure.axes[0].get_yticks()) > 1


def test_a_length_that_no_deal_has_is_drawn_at_zero():
    result = unolab.run({"experiment": "shortest", "players": 2, "hand_sizes": 3, "rounds": 20})
    turns, shares = result.plot("shortest-rounds").axes[0].lines[0].get_data()
    expected = result.deals["lower"].value_counts(normalize=True).reindex(turns, fill_value=0)
    assert set(np.diff(turns)) == {1} and 0 in shares[shares.argmax() :]
    assert shares == pytest.approx(expected.to_numpy())


def test_a_small_heat_map_has_room_for_its_color_bar():
    assert_fits_a_column(game_of(["a", "b"]).plot("heat-map"))


def test_so_is_that_of_the_papers_samples():
    assert_fits_a_column(drawn(drawing(samples, np.linspace(0.62, 0.63, 30), 0.625)))


@pytest.mark.parametrize(("count", "name"), [(48, "heat-map"), (500, "heat-map"), (60, "ranking")])
def test_many_long_names_are_given_in_full_or_as_ranks(count, name):
    names = hoarders(count)
    if count == 500:  # solving would take longer than drawing
        sample = Sample.exact(names, np.eye(count))
        figure = drawn(drawing(heat_map, sample, list(range(count)), False))
    else:
        figure = game_of(names).plot(name)
    assert_fits_a_column(figure)
    words = words_of(figure)
    named = [word.split()[0] for word in words if word.startswith("hoarder")]
    assert named == names[: {48: 48, 500: 0, 60: 50}[count]]
    assert ("win rate (first 50 of 60)" in words) == (count == 60)


def test_names_stay_text_and_those_that_are_cut_keep_what_tells_them_apart():
    awkward = ["_under", r"$\frac$", r"back\slash \$", "two\nlines"]
    long = [f"grid:{'shared=1:' * 12}steer={n}:{'same=2:' * 12}end" for n in range(2)]
    game = game_of([*awkward, *long, "W" * 80])
    for name in ("ranking", "dynamics"):
        assert_fits_a_column(figure := game.plot(name, top=7))
        words = words_of(figure)
        assert set(awkward) <= set(words)
        assert all(any(f"steer={n}" in word for word in words) for n in range(2))


def test_top_keeps_the_best_and_writes_their_payoffs_in():
    game = game_of(hoarders(12)[::-1])
    assert_fits_a_column(figure := game.plot("heat-map", top=4))
    best, words = game.matrix(top=4), words_of(figure)
    assert np.allclose(figure.axes[0].images[0].get_array(), best)
    assert {f"{100 * rate:.1f}" for rate in best.to_numpy().flat} <= set(words)
    named = [word.replace("\n", "") for word in words if word.startswith("hoarder")]
    assert named == [f"{name} \xa0{rank}" for rank, name in enumerate(best.index, 1)]


@pytest.mark.parametrize("layout", ["constrained", None])
def test_the_users_axes_are_all_that_changes(layout):
    figure = Figure((2 * COLUMN, 3), layout=layout)
    left, right = figure.subplots(1, 2)
    game, names = game_of(hoarders(6)), ("ranking", "heat-map")
    with mpl.rc_context({"font.family": "serif"}):
        settings, place = dict(mpl.rcParams), right.get_position().bounds
        assert game.plot(names[layout is None], ax=left) is left
        assert dict(mpl.rcParams) == settings
    assert figure.axes == [left, right] and not figure.legends and not figure.texts
    assert right.get_position().bounds == place and not right.has_data()
    assert list(figure.get_size_inches()) == [2 * COLUMN, 3]
    assert left.get_yticklabels()[0].get_fontfamily() == ["serif"]
    assert faults_of(figure) == [] and sum("hoarder" in word for word in words_of(figure)) == 6
    if layout is None:
        figure.tight_layout()
        assert faults_of(figure) == []


@pytest.mark.parametrize("layout", ["constrained", "tight", None])
def test_a_page_of_subplots_is_legible(layout):
    figure = Figure((7, 6), layout=layout)
    game = game_of(hoarders(30))
    plots = [("ranking", None), ("heat-map", None), ("dynamics", None), ("heat-map", 3)]
    for axes, (name, top) in zip(figure.subplots(2, 2).flat, plots, strict=True):
        game.plot(name, ax=axes, top=top)
    assert faults_of(pickle.loads(pickle.dumps(figure))) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"top": 0}, "top must be at least 1"),
        ({"ax": np.array([1, 2])}, "ax must be one matplotlib Axes"),
        ({"name": "heatmap"}, "Did you mean heat-map"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(unolab.InputError, match=message):
        game_of(["a", "b"]).plot(**arguments)


def test_curves_differ_and_heat_maps_grow_lighter_without_color():
    looks = [style.look(index) for index in range(style.MOST_CURVES)]
    for one, other in combinations(looks, 2):
        assert (one["marker"], one["linestyle"]) != (other["marker"], other["linestyle"])
    colors = game_of(["a", "b"]).plot("heat-map").axes[0].images[0].cmap(np.linspace(0, 1, 30))
    assert (np.diff(colors[:, :3] @ [0.299, 0.587, 0.114]) > 0).all()


def test_a_pdf_embeds_truetype_from_a_report_and_from_savefig():
    figure = game_of(["first", "b"]).plot()
    pickle.loads(pickle.dumps(figure)).savefig(saved := io.BytesIO(), format="pdf")
    files = saving.images(figure, *saving.FORMATS)
    assert list(files) == ["png", "svg", "pdf"]
    for pdf in (saved.getvalue(), files["pdf"]):
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_the_page_gives_the_data_most_of_its_width_and_a_square_figure_is_drawn_once():
    charts = {c.name: c for s in game_of(hoarders(20)).sections() for c in s.charts}
    for name in ("ranking", "heat-map", "dynamics"):
        figure = drawn(charts[name].draw, on_page=True)
        assert faults_of(figure) == [] and figure.get_figwidth() > 2 * COLUMN
        assert figure.axes[0].get_position().width > 0.65
    assert saving.pictures_of(charts["simplex"].draw, charts["simplex"].wide).wide is None


def test_saving_quickly_gives_the_picture_that_savefig_does():
    game = game_of(["first", "b"])
    with mpl.rc_context(STYLE):
        game.plot("heat-map").savefig(plain := io.BytesIO(), format="png")
    quick = saving.images(game.plot("heat-map"), "png")["png"]
    assert np.array_equal(imread(io.BytesIO(quick)), imread(io.BytesIO(plain.getvalue())))


def test_the_small_font_is_only_for_text_that_it_can_show():
    figure = Figure()
    plain = figure.text(0, 0, "first ±1", size=7)
    others = figure.text(0, 0.3, "Gödel"), figure.text(0, 0.6, "bold", weight="bold")
    with warnings.catch_warnings(action="error", category=UserWarning):
        saving.images(figure, "pdf")
    assert Path(plain.get_fontproperties().get_file()).name == saving.SMALL_FONT
    assert plain.get_fontsize() == 7
    assert not any(text.get_fontproperties().get_file() for text in others)


def test_a_users_chart_needs_to_know_of_neither_ax_nor_top(caplog):
    def released():
        figure = Figure((2, 1))
        figure.text(0.1, 0.5, "mine")
        return figure

    def knowing(ax=None, top=9):
        (ax or Figure().subplots()).set_title(f"top {top}")

    class Mine(unolab.Result):
        headline = table = details = None

        def sections(self):
            return [Section("", charts=[Chart("released", released), Chart("knowing", knowing)])]

    result, (left, right) = Mine(None), Figure().subplots(2)
    figure = result.plot(top=3)
    assert words_of(figure) == ["mine"] and figure._repr_mimebundle_()[0]["image/png"]
    result.plot("released", ax=left)
    result.plot("knowing", ax=right, top=3)
    assert len(left.images) == 1 and "a picture" in caplog.text and right.get_title() == "top 3"


@pytest.fixture
def fonts(monkeypatch, tmp_path):
    """A system whose only fonts are matplotlib's own, and those that a test puts in this folder."""

    own = [f for f in font_manager.fontManager.ttflist if f.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: map(str, tmp_path.glob("*.ttf")))
    lettering._note_missing_letters.cache_clear()
    lettering._installed.cache_clear()
    yield tmp_path
    lettering._installed.cache_clear()


def write_font(path, letters):
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((100, 0)), pen.lineTo((500, 800)), pen.lineTo((900, 0)), pen.closePath()
    glyphs = dict.fromkeys([".notdef", "letter"], pen.glyph())
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "letter"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.mark.parametrize("installed", [True, False])
def test_chinese_and_japanese_get_a_font_or_one_note(installed, fonts, caplog):
    if installed:
        write_font(fonts / "new.ttf", "囤牌ため")
    game, axes = game_of(["囤牌", "ため"]), Figure().subplots()
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert ("囤牌" if installed else "□□") in words_of(game.plot())
        game.plot("dynamics", ax=axes)
        assert ("ため" if installed else "□□") in words_of(axes.figure)
    assert len(caplog.records) == (not installed)
