"""Tuple scores, `choose_card` and plain functions, wherever a strategy can go."""

import functools
import math

import numpy as np
import pytest

import unolab
from support.positions import arranged, moves, play, preferred
from unolab import Card, Color, Heuristic, Rank, Strategy, StrategyError
from unolab.engine.notation import parse_card
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import check_contract, varied_positions
from unolab.strategies.framework.checks.misnamed import warnings_for
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.lineup import Lineup

EVERY_OPTION = {
    "wild_draw_four": "challenge",
    "voluntary_draw": True,
    "stacking": True,
    "seven_zero": True,
}
# One way to play, written four ways. `{}` is room for a first statement.
WRITTEN = {
    "number": """
@register
class Mine(Strategy):
    sign: int = 1
    def score_card(self, view, card):
        {}
        return self.sign * card.face - 10**6 * card.is_wild
""",
    "tuple": """
@register
class Mine(Strategy):
    sign: int = 1
    def score_card(self, view, card):
        {}
        return not card.is_wild, self.sign * card.face
""",
    "choice": """
@register
class Mine(Strategy):
    sign: int = 1
    def choose_card(self, view):
        {}
        return max(view.playable, key=lambda c: (not c.is_wild, self.sign * c.face))
""",
    "function": """
import math
PENALTY = 10**6
@register
def mine(view, card, *, sign=1):
        {}
        return sign * card.face - PENALTY * card.is_wild
""",
}
NUMPY_TRUE = np.True_
LINE = "mine.py, line 6"
each_way = pytest.mark.parametrize("way", ["tuple", "choice", "function"])


@pytest.fixture
def write(plugin):
    return lambda way, first="pass": plugin(WRITTEN[way].format(first))


def rate(*strategies, **more):
    return unolab.match(*strategies, "random", rounds=400, **more).win_rates[0]


@each_way
@pytest.mark.parametrize("rules", [{}, EVERY_OPTION])
def test_a_grid_plays_as_its_twin_in_numbers(write, way, rules):
    grid = [{"name": "mine", "grid": {"sign": [-1, 1]}}, "gaur-2p"]
    config = {"strategies": grid, "rounds": 400, "rules": rules}
    expected = unolab.run(config, plugins=write("number")).payoffs
    assert "mine:sign=-1" in expected
    assert unolab.run(config, plugins=write(way)).payoffs.equals(expected)


@each_way
def test_it_passes_its_check_compiled(write, way):
    [checkup] = unolab.check(write(way), settings={"rounds": 20})
    assert (checkup.passed, checkup.compiled, checkup.warnings) == (True, True, [])


@each_way
def test_a_replay_shows_its_moves_and_scores(write, way, cli):
    command = "replay mine random --deal 3 --plugin"
    twin, own = (cli(command, write(each), "--json").json for each in ("number", way))
    assert [move["choice"] for move in own["moves"]] == [move["choice"] for move in twin["moves"]]
    asked = next(move for move in own["moves"] if move["seat"] == 0 and len(move["options"]) > 1)
    name, score = asked["options"][0].values()
    face = parse_card(name).face
    expected = {"tuple": ([1, face], f" [1, {face}]"), "function": (face, f" [{face}]")}
    value, shown = expected.get(way, (None, ","))
    assert score == value
    assert f"options {name}{shown}" in cli(command, write(way)).out


@each_way
def test_it_sees_the_history(write, way):
    first = "if view.history[-1].card != view.top: return None"
    assert rate("mine", plugins=write(way, first)) == rate("mine", plugins=write("number"))


@each_way
def test_worker_processes_play_it_alike(write, way):
    expected = rate("mine:sign=-1", plugins=write("number"))
    assert rate("mine:sign=-1", plugins=write(way), interpret=True, jobs=2) == expected


@each_way
def test_it_can_be_trained(write, way, no_report):
    config = {"experiment": "train", "strategy": "mine", "generations": 1, "rounds": 200}
    config["test_rounds"] = 200
    expected = unolab.run(config, plugins=write("number")).table
    assert unolab.run(config, plugins=write(way)).table.equals(expected)


@each_way
def test_a_result_folder_notices_an_edit(write, way, no_report):
    first = rate("mine", plugins=write(way), out="folder")
    assert rate("mine", plugins=write(way, "pass  # a comment"), out="folder") == first
    with pytest.raises(unolab.InputError, match="mine"):
        rate("mine", plugins=write(way, "assert view.turn < 10**6"), out="folder")


@each_way
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import secrets", "hidden randomness"),
        ("view.hand_sise", "Did you mean hand_size"),
        ("view.color_counts[0] = 1", "read-only"),
        ("1 / (view.hand_size - 5)", "ZeroDivisionError"),
        ("if view.hand_size == 5: return None", "returned None"),
    ],
)
def test_a_fault_is_named_with_its_line(write, way, line, cause):
    with pytest.raises(StrategyError, match=cause) as raised:
        rate("mine", plugins=write(way, line))
    assert LINE in str(raised.value)


@pytest.mark.parametrize(
    ("way", "returned", "wanted"),
    [
        ("tuple", "1, float('nan')", "a tuple of finite numbers"),
        ("tuple", "card.face, None", "a tuple of finite numbers"),
        ("tuple", "card.face, 'late'", "a tuple of finite numbers"),
        ("tuple", "1, card", "a tuple of finite numbers"),
        ("tuple", "[1, 2]", "a tuple of finite numbers"),
        ("tuple", "1 if card.is_wild else (1, 2)", "a tuple for every option, or for none"),
        ("choice", "min(view.hand)", "one of view.playable"),
        ("choice", "0", "one of view.playable"),
        ("choice", "view.playable", "one of view.playable"),
        ("choice", "tuple(view.playable[0])", "one of view.playable"),
    ],
)
def test_a_bad_answer_gets_one_message(write, way, returned, wanted):
    with pytest.raises(StrategyError, match=f"{LINE}: .* must return .*{wanted}"):
        rate("mine", plugins=write(way, f"return {returned}"))


class Ragged(Strategy):
    """Its tuples differ in length and in the types of their items."""

    def score_card(self, view, card):
        if card.is_wild:
            return (view.hand_size < 4,)
        return (card.is_action, 0.5) if card.rank % 2 else (0, card.rank // 4, -view.random)

    def score_color(self, view, color):
        return view.color_counts[color:]

    def score_swap(self, view, seat):
        return NUMPY_TRUE, view.seats[seat].hand_size % 3


def test_tuples_rank_as_sorted_does():
    assert check_contract("ragged", Ragged(), 600)[-1].detail.endswith("the same everywhere")
    for position in varied_positions(400):
        view, best = position.seen, best_options(Ragged(), position.seen, position.option_mask)
        if view.playable and not view.rules.challenge:
            scores = {card.face: Ragged().score_card(view, card) for card in view.playable}
            top = sorted(scores.values())[-1]
            assert best == sum(1 << face for face in scores if scores[face] == top)


class Wildest(Strategy):
    keeps: bool = False
    bluffs: bool = False
    stacks: bool = True

    def choose_card(self, view):
        return sorted(view.playable)[1:][-1]  # which fails if it is asked about a single card

    def wants_to_keep(self, view, card):
        return self.keeps and card.is_action

    def wants_to_bluff(self, view):
        return self.bluffs

    def wants_to_stack(self, view, card):
        return self.stacks


@pytest.mark.parametrize(
    ("hand", "changes", "expected"),
    [
        ("r1 r2 +4", {}, "r2"),
        ("r1 +4", {}, "r1"),
        ("b5 +4", {}, "+4"),
        ("r1 r2 +4", {"bluffs": True}, "+4"),
        ("r1 r2 wild", {}, "wild"),
        ("r1 r2 wild", {"keeps": True}, "r2"),
        ("b1 wild", {"keeps": True}, "decline"),
    ],
)
def test_choose_card_sees_what_the_other_methods_leave(hand, changes, expected):
    game = arranged(f"{hand} | g1 g2", "r5", **EVERY_OPTION)
    assert preferred(Wildest(**changes), game) == moves(expected)


def test_choose_card_picks_the_card_to_stack():
    game = play(arranged("r+2 r1 | g+2 y+2 r9", "r5", stacking=True), "r+2")
    assert preferred(Wildest(), game) == {max(moves("g+2 y+2"))}
    assert preferred(Wildest(stacks=False), game) == moves("decline")


class Low(Heuristic):
    def choose_card(self, view):
        return min(view.playable)


class HighAgain(Low):
    def score_card(self, view, card):
        return card.face


class LowAgain(HighAgain):
    def choose_card(self, view):
        return super().choose_card(view)


class WithHelper(Strategy):
    def score_card(self, view, card):
        return card != self.choose_card(view)

    def choose_card(self, view):
        return max(view.playable)


class WithOtherHelper(WithHelper):
    def choose_card(self, view):
        return min(view.playable)


class HelperForColors(Heuristic):
    def score_color(self, view, color):
        return self.choose_card(view, color)

    def choose_card(self, view, color):
        return view.color_counts[color]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (Low, "r1"),
        (HighAgain, "r2"),
        (LowAgain, "r1"),
        (WithHelper, "r1"),
        (WithOtherHelper, "r2"),
        (HelperForColors, "r1 r2"),
    ],
)
def test_the_latest_of_the_two_methods_decides_unless_it_is_a_helper(kind, expected):
    assert preferred(kind(), arranged("r1 r2 | g1", "r5")) == moves(expected)


def test_what_is_never_called_gets_a_warning():
    class Both(Strategy):
        def score_card(self, view, card): ...
        def choose_card(self, view): ...

    class Misfit(Heuristic):
        def choose_card(self, view, cards): ...

    class Colors(Low):
        def choose_color(self, view): ...

    assert warnings_for(Low) == warnings_for(WithHelper) == []
    assert "keep only one" in warnings_for(Both)[0]
    assert "Did you mean choose_card(self, view)?" in warnings_for(Misfit)[0]
    assert "Did you mean score_color" in warnings_for(Colors)[0]


def saver(view, card, danger=2, weight=0.5, *, saved=(Rank.SKIP,), cap=None, worth=[1, 2]):  # noqa: B006
    """Saves some ranks.

    For when it matters.
    """
    if card.rank in saved:
        return worth[view.next_hand_size <= danger]
    return min(weight * card.points, math.inf if cap is None else cap)


def test_a_functions_defaults_are_its_parameters(own_registry):
    assert unolab.register(saver) is saver
    assert saver(None, Card(Color.RED, Rank.FOUR)) == 2
    catalog = Catalog()
    name = catalog.name("saver:danger=3:weight=1.5:saved=skip,wild:cap=7")
    assert name == "saver:danger=3:weight=1.5:saved=skip,wild:cap=7"
    assert catalog[name].saved == (Rank.SKIP, Rank.WILD)
    assert catalog.description(name) == "Saves some ranks."
    assert catalog.name(saver) == "saver"
    assert catalog.name(functools.partial(saver, danger=4)) == "saver:danger=4"
    assert not Lineup(catalog.named).interpreted


def test_a_function_needs_no_name_and_can_be_defined_again(own_registry):
    for sign in (1, -1):

        def points(view, card, sign=sign):
            return sign * card.points

        expected = rate(lambda view, card, sign=sign: sign * card.points)
        assert rate(points) == expected
        unolab.register(points)
        assert rate("points") == expected


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda view: 0, "must score a card"),
        (lambda view, danger=2: 0, "must score a card"),
        (lambda view, card, danger: 0, "danger must be a keyword with a default"),
        (lambda view, card, **more: 0, "more must be a keyword with a default"),
        (lambda view, card, score_color=1: 0, "cannot be called score_color"),
    ],
)
def test_a_function_of_another_shape_is_refused(function, cause):
    with pytest.raises(unolab.InputError, match=rf"test_ways_to_write.py, line \d+.*{cause}"):
        rate(function)


ANSWERING = """
@register
class Mine(Strategy):
    def score_card(self, view, card):
        return card.points
    def answer(self, view, card):
        others = [each for each in view.playable if not each.is_wild]
        return {}
    def wants_to_keep(self, view, card):
        return self.answer(view, card) if card.is_wild else False
    def wants_to_stack(self, view, card):
        return self.answer(view, card)
    def wants_to_follow(self, view, card):
        return self.answer(view, card)
    def wants_to_bluff(self, view):
        return self.answer(view, view.top)
    def wants_to_challenge(self, view):
        return self.answer(view, view.top)
"""


@pytest.mark.parametrize(
    "answer",
    [
        "others and card.is_wild",
        "tuple(others)",
        "{each.color for each in others}",
        "others[0] if others else None",
        "'yes' if others else ''",
        "float('nan') if others else 0.0",
    ],
)
def test_a_wants_method_follows_pythons_truth_values(plugin, cli, answer):
    rules = EVERY_OPTION | {"multiples": True}
    expected = rate("mine", rules=rules, plugins=plugin(ANSWERING.format(f"bool({answer})")))
    file = plugin(ANSWERING.format(answer))
    assert rate("mine", rules=rules, plugins=file) == expected
    assert rate("mine", rules=rules, plugins=file, interpret=True) == expected
    assert cli("replay mine random --set rules=official --plugin", file).status == 0


def test_an_answer_that_is_neither_true_nor_false_is_named(plugin):
    file = plugin(ANSWERING.format("numpy.array(view.color_counts)") + "import numpy")
    with pytest.raises(StrategyError, match=r"ValueError in .*mine\.py, line 4\): The truth value"):
        rate("mine", rules=EVERY_OPTION, plugins=file)
