"""Every way to get a strategy wrong has a plain message, and none gives a wrong matrix."""

import shlex

import pytest

CLASS = """
import math, random
import numpy as np
SEEN = []
@register
class Mine(Strategy):
    def score_card(self, view, card):
        {}
        return 0
"""
LINE = "mine.py, line 8"


def refused(cli, *expected, command="match mine random --rounds 4000 --plugin mine.py"):
    ran = cli(command)
    assert ran.status == 2
    assert ran.err.count("Error: ") >= 1
    assert "Traceback" not in ran.err
    for words in expected:
        assert words in ran.err
    return ran


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("if card.is_wild return 1", "syntax error"),
        ("return view.hand_sise", "Did you mean hand_size"),
        ("return card.colour", "Did you mean color"),
        ("return card.color == 'red'", "write Color.RED"),
        ("self.calls = 1", "keeps state"),
        ("object.__setattr__(self, 'calls', 1)", "keeps state"),
        ("SEEN.append(card)", "keeps state"),
        ("global SEEN", "keeps state"),
        ("view.color_counts[0] = 9", "read-only"),
        ("return random.Random().random()", "give it a seed"),
        ("from secrets import choice", "hidden randomness"),
    ],
)
def test_the_source_gives_it_away(cli, plugin, line, cause):
    plugin(CLASS.format(line))
    refused(cli, LINE, cause)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("if view.hand_size == 12: raise KeyError('big')", "KeyError"),
        ("if view.hand_size == 12: return math.nan", "returned nan"),
        ("if view.hand_size == 12: return None", "returned None"),
        ("return view.color_counts[view.hand_size // 2]", "IndexError"),
        ("return 1 / (12 - view.hand_size)", "ZeroDivisionError"),
        ("counts = view.color_counts; counts[0] += 1", "TypeError"),
    ],
)
def test_a_failure_in_play_names_the_line_and_a_replay_that_shows_it(cli, plugin, line, cause):
    plugin(CLASS.format(line))
    ran = refused(cli, "mine ", LINE, cause)
    command = shlex.split(ran.err.split("To see that deal: unolab ")[1])
    again = cli("", *command)
    assert again.status == 2
    assert cause in again.err
    assert "First card" in again.out


def test_a_variable_that_is_seldom_unset_is_not_read_as_zero(cli, plugin):
    plugin(CLASS.format("if view.turn < 120: x = card.rank\n        return x"))
    refused(cli, "mine.py, line 9", "UnboundLocalError")


def test_a_failure_in_a_tournament_leaves_nothing_behind(cli, plugin, here):
    plugin(CLASS.format("if view.hand_size == 12: return None"))
    (here / "t.yaml").write_text(
        "plugins: mine.py\nplayers: 3\nrules: {stacking: yes}\nstrategies: [family: gaur, mine]"
    )
    ran = refused(cli, LINE, "--set rules.stacking=true", command="run t.yaml --rounds 900")
    assert not (here / "results").exists()
    assert "returned None" in cli("", *shlex.split(ran.err.split("deal: unolab ")[1])).err


def test_state_that_the_source_hides_is_found_by_playing(cli, plugin):
    plugin(CLASS.format("alias = SEEN; alias += [1]; return len(alias) % 3"))
    refused(cli, "same position in two ways")
    checked = cli("check mine.py")
    assert checked.status == 1
    assert "FAILED deterministic" in checked.out


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "@register\nclass Mine(Heuristic): pass\n@register\nclass Mine(Heuristic): pass",
            "duplicate",
        ),
        ("class Mine(Heuristic): pass", "put @register above"),
        ("@register\nclass Mine(Strategy): pass", "needs a method score_card"),
        ("@register\nclass Mine: pass", "class Name(Strategy)"),
        (
            "@register\nclass Mine(Strategy):\n def score_card(self, card): return 0",
            "self, view, card",
        ),
        (
            "@register\nclass Mine(Heuristic):\n def score_colour(s, v, c): return 0",
            "write score_color",
        ),
        ("class Mine(Heuristic):\n def __init__(self): pass", "write fields"),
        ("import not_installed", "line 2: ModuleNotFoundError"),
    ],
)
def test_a_file_that_defines_no_usable_strategy(cli, plugin, source, cause):
    plugin(source)
    refused(cli, cause)
