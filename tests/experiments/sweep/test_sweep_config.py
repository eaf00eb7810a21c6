"""Each run of a sweep has the keys that its swept values and the user's settings say."""

from dataclasses import replace

import pytest

import unolab
from unolab import Heuristic, Rules
from unolab.engine.rules import Deck
from unolab.experiments.framework.loading import plan

MATCH = {"experiment": "match", "strategies": ["heuristic", "random"]}
STACKING = Rules(stacking=True, deck=Deck(wild=8))


def runs(sweep, settings=None):
    """Those of the config that the folder would keep are the same."""
    config = plan(MATCH | {"sweep": sweep}, settings).config
    assert plan(config.document()).config.stored()["runs"] == config.stored()["runs"]
    return list(config.runs.values())


def test_a_setting_holds_in_every_swept_rule_set():
    sweep = {"rules": ["official", {"seven_zero": True}, STACKING]}
    plain, changed = (
        [run.rules for run in plan(MATCH | {"sweep": sweep}, settings).config.runs.values()]
        for settings in ({}, {"rules.hand_size": 5})
    )
    assert changed == [replace(rules, hand_size=5) for rules in plain]
    [run] = runs({"rules": {"deck": [{"wild": 8}]}}, {"rules.deck.skip": 1})
    assert run.rules.deck == Deck(wild=8, skip=1)


def test_a_setting_ends_a_nested_sweep_over_its_key():
    found = runs({"rules": {"hand_size": [3, 5], "stacking": [True]}}, {"rules.hand_size": 9})
    assert [(run.rules.hand_size, run.rules.stacking) for run in found] == [(9, True)]


def test_a_whole_does_not_undo_its_part():
    rules = plan(MATCH, {"rules.hand_size": 3, "rules": "official"}).config.rules
    assert (rules.hand_size, rules.wild_draw_four) == (3, "challenge")
    found = runs({"rules.hand_size": [3, 5], "rules": ["official"]})
    assert [(run.rules.hand_size, run.rules.wild_draw_four) for run in found] == [
        (3, "challenge"),
        (5, "challenge"),
    ]


@pytest.mark.parametrize("first", ["heuristic:actions=1", Heuristic(actions=1)])
def test_a_part_changes_and_the_rest_of_a_name_or_an_object_stays(first):
    settings = {"strategies.0.with.attack_at": 3, "rules.hand_size": 5}
    config, catalog = plan(MATCH | {"strategies": (first, "random"), "rules": STACKING}, settings)
    assert catalog[config.strategies[0]] == Heuristic(actions=1, attack_at=3)
    assert config.rules == replace(STACKING, hand_size=5)


def test_objects_from_python_are_written_as_a_file_has_them():
    [run] = runs({"rules.deck": [Deck(wild=8)], "strategies.0": [Heuristic(attack_at=9)]})
    assert run.rules.deck.wild == 8
    assert [run.rules for run in runs({"rules": [STACKING, Rules()]})] == [STACKING, Rules()]
    [run] = runs({"rules": [STACKING], "rules.deck.wild": [2]})
    assert run.rules == Rules(stacking=True, deck=Deck(wild=2))
    [run] = runs({"rules.deck.skip": [1]}, {"rules": STACKING})
    assert run.rules == Rules(stacking=True, deck=Deck(wild=8, skip=1))

    def shedder(view, card):
        return card.points

    config = plan(MATCH | {"sweep": {"strategies.0": [shedder]}}).config
    assert config.points == {"1": {"strategies.0": "shedder"}}


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("rules", STACKING, "paper stacking=true deck.wild=8"),
        ("rules", {"deck": {"wild": 8}}, "deck=wild=8"),
        ("strategies.0", {"name": "keeper", "label": "Keeps {danger}"}, "Keeps 3"),
    ],
)
def test_a_swept_value_is_one_line_of_text(key, value, shown):
    config = plan(MATCH | {"sweep": {key: [value]}}).config
    for each in (config, plan(config.document()).config):
        assert each.points == {"1": {key: shown}}


def test_the_hands_of_a_start_stay_apart():
    hands = [[["wild", "wd4"], ["r5"]], [["wild"], ["wd4", "r5"]]]
    config = plan(MATCH | {"sweep": {"start.hands": hands}}).config
    shown = [point["start.hands"] for point in config.points.values()]
    assert shown == ["wild wd4 / r5", "wild / wd4 r5"]


def test_runs_that_read_alike_are_numbered_unless_they_are_the_same():
    def named(view, card, word=""):
        return 0

    values = [{"word": "a b"}, {"word": ["a", "b"]}, {"word": "a b"}]
    sweep = {"strategies": [named, "random"], "sweep": {"strategies.0.with": values}}
    config = plan(MATCH | sweep).config
    shown = [point["strategies.0.with"] for point in config.points.values()]
    assert shown == ["word=a b", "word=a b (2)"]


def test_each_run_has_the_fingerprint_that_it_has_alone():
    def prints(**keys):
        summary = unolab.run(MATCH | {"rounds": 2} | keys, jobs=1).summary
        return [each["fingerprint"] for each in (summary, *summary.get("runs", ()))]

    whole, *parts = prints(sweep={"seed": [1, 2]})
    assert parts == prints(seed=1) + prints(seed=2)
    assert whole != prints(sweep={"seed": [1, 2]}, rules="official")[0]


def test_a_field_that_is_undecided_is_called_so():
    config = {"strategies": ["gaur-2p", "gaur-4p"], "rounds": 60, "sweep": {"players": [3]}}
    result = unolab.run(config, jobs=1)
    assert result.table["equilibrium"][0].count("(undecided)") == 2
    assert result.headline.startswith("1 run compared")
    with pytest.raises(unolab.InputError, match=r"\.runs\['players=3'\]\.export"):
        result.export("game.nfg")
