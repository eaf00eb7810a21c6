"""`rules` given as the path of a config or of a result folder."""

from pathlib import Path

import pytest

import unolab
from unolab import Game, InputError, Rules
from unolab.engine.rules import Deck
from unolab.experiments.framework.config.document import to_yaml
from unolab.experiments.framework.loading import plan

pytestmark = pytest.mark.usefixtures("no_report")

VARIANT = Rules(hand_size=3, deck=Deck(colors=3))
MATCH = {"experiment": "match", "strategies": ["random", "random"], "rounds": 2}


@pytest.fixture(autouse=True)
def variant(here):
    Path("games").mkdir()
    Path("games/v.yaml").write_text("rules: {hand_size: 3, deck: {colors: 3}}\nrounds: 7")


def test_a_config_gives_its_rules_and_nothing_else(cli):
    for given in ("games/v.yaml", Path("games/v.yaml"), {"preset": "games/v.yaml"}):
        config = plan(MATCH | {"rules": given}).config
        assert (config.rules, config.rounds) == (VARIANT, 2)
    spelled = cli("replay random random --set rules.hand_size=3 --set rules.deck.colors=3")
    assert spelled.status == 0 and cli("replay random random --set rules=games/v.yaml") == spelled


def test_a_change_leaves_the_rest_of_the_files_deck():
    rules = plan(MATCH, {"rules.deck.wild": 1, "rules": "games/v.yaml"}).config.rules
    assert rules == Rules(hand_size=3, deck=Deck(colors=3, wild=1))


def test_a_path_starts_at_the_file_that_has_it():
    Path("games/long.yaml").write_text("experiment: lengths\nrules: v.yaml")
    assert plan("games/long.yaml").config.hand_sizes == [3]
    assert plan(MATCH | {"rules": "games/long.yaml"}).config.rules == VARIANT


def test_a_result_folder_needs_the_file_no_more_and_gives_its_rules():
    unolab.run(MATCH | {"rules": "games/v.yaml"}, out="out")
    Path("games/v.yaml").unlink()
    assert unolab.load("out").config.rules == plan(MATCH | {"rules": "out"}).config.rules == VARIANT


@pytest.mark.parametrize(
    "keys",
    [
        {"sweep": {"rules": ["paper", "games/v.yaml"]}},
        {"rules": "games/v.yaml", "sweep": {"rules.deck.wild": [1, 4]}},
    ],
)
def test_a_sweep_is_stored_with_the_rules_themselves(keys):
    first = plan(MATCH | keys).config
    Path("games/v.yaml").unlink()
    Path("again.yaml").write_text(to_yaml(first.document()))
    again = plan("again.yaml").config
    assert again.points == first.points and again.runs["2"].rules == VARIANT


def test_a_game_reads_an_edited_file_again():
    assert Game(rules="games/v.yaml").view().hand_size == 3
    Path("games/v.yaml").write_text("rules: {hand_size: 4, opening: number}")
    assert Game(rules="games/v.yaml").view().hand_size == 4


def test_a_preset_comes_before_a_folder_of_its_name():
    Path("paper").mkdir()
    Path("paper/config.yaml").write_text("rules: official")
    assert plan(MATCH | {"rules": "paper"}).config.rules == Rules()
    assert plan(MATCH | {"rules": "./paper"}).config.rules.voluntary_draw


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hand_size: 3", "needs the key `rules`"),
        ("rules: paper\nsweep: {rules.hand_size: [3, 4]}", "no `sweep`"),
        ("rules: v.yaml", "in a circle"),
        ("seed: 1\nrules: {hand_size: many}", "v.yaml, line 2: rules.hand_size: expected a number"),
        ("rules: gone.yaml", "unknown preset, config or result folder 'gone.yaml'"),
    ],
)
def test_a_file_without_one_rule_set_is_refused(text, message):
    Path("games/v.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        plan(MATCH | {"rules": "games/v.yaml"})
