"""Names that clash with a built-in's, and methods whose names keep them from being called."""

import json
from pathlib import Path

import pytest

import unolab
from support.folders import write_trained
from unolab import Heuristic
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.misnamed import misnamed, warnings_for

PLAYS_AS_GAUR_2P = """
@register(name="{}")
class Mine(Heuristic):
    hold_wilds: bool = True
    actions: int = 1
    best_color: bool = True
    attack_at: int = 2
"""
RANDOM = "loose-neutral-random-calm-drift"


def is_mine(catalog, name):
    return type(catalog[catalog.name(name)]).__name__ == "Mine"


@pytest.mark.parametrize("name", ["random", "keeper", "heuristic", RANDOM])
def test_a_class_takes_a_built_ins_name_and_the_built_in_keeps_its_family(plugin, caplog, name):
    catalog, plain = Catalog([Path(plugin(PLAYS_AS_GAUR_2P.format(name)))]), Catalog()
    assert is_mine(catalog, name) and is_mine(catalog, f"own.{name}")
    assert catalog[catalog.name(f"builtin.{name}")] == plain[plain.name(name)]
    family = [plain[each] for each in plain.family("gaur")]
    assert [catalog[each] for each in catalog.family("gaur")] == family
    assert all(catalog.name(each) == each for each in list(catalog.named))
    assert caplog.text.count(f"takes the place of the built-in {name}") == 1


@pytest.mark.parametrize("name", ["mine", "mine.py"])
def test_a_forgotten_plug_in_is_hinted_at(cli, name):
    assert "--plugin" in cli(f"match {name} random").err


def test_it_plays_under_that_name_and_check_keeps_the_built_in_opponents(cli, plugin):
    plugin(PLAYS_AS_GAUR_2P.format("random"))
    ran = cli("match random builtin.random --plugin mine.py --rounds 2000 --json")
    assert (
        ran.json["win_rates"] == cli("match gaur-2p random --rounds 2000 --json").json["win_rates"]
    )
    checked = cli("check mine.py --rounds 2000 --json")
    assert checked.json["strategies"][0]["win_rates"]["builtin.random"] == ran.json["win_rates"][0]
    assert ran.err.count("Note: Mine") == checked.err.count("Note: Mine") == 1


def test_a_run_can_put_the_built_ins_first(plugin, caplog):
    catalog = Catalog([Path(plugin(PLAYS_AS_GAUR_2P.format("random")))])
    catalog.put_built_ins_first()
    assert catalog.name("random") == RANDOM and not is_mine(catalog, "random")
    assert catalog.name("own.random") == "own.random" and "takes the place" not in caplog.text


def test_a_class_that_is_only_passed_in_takes_the_name_unless_it_is_in_use():
    class Keeper(Heuristic):
        pass

    catalog = Catalog()
    assert [catalog.name(each) for each in (Keeper, "builtin.keeper")] == [
        "keeper",
        "builtin.keeper",
    ]
    assert type(catalog["keeper"]) is Keeper
    with pytest.raises(unolab.InputError, match="named already"):
        unolab.match("keeper:danger=1", Keeper)


def test_a_trained_file_stays_with_its_class(plugin):
    def written(name, **parameters):
        write_trained("t.json", name, parameters)
        return "t.json"

    def taking(name):
        return Catalog([Path(plugin(PLAYS_AS_GAUR_2P.format(name)))])

    catalog = taking("heuristic")
    own, built_in = (catalog.class_name(catalog[catalog.name(n)]) for n in ("heuristic", "gaur-2p"))
    assert is_mine(taking("heuristic"), written(own, steer=1))
    with pytest.raises(unolab.InputError, match="add its file as a plug-in"):
        Catalog().name("t.json")
    assert not is_mine(taking("heuristic"), written(built_in, steer=1))
    assert not is_mine(Catalog(), "t.json")
    # Files from before the name was taken.
    assert not is_mine(taking("keeper"), written("keeper", danger=1))
    with pytest.raises(unolab.InputError, match="built-in heuristic or for yours"):
        taking("heuristic").name(written("heuristic", steer=1))


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("choose_color", "score_color"),
        ("score_colors", "score_color"),
        ("pickColour", "score_color"),
        ("wants_to_draw", "wants_to_keep"),
        ("scorecard", "score_card"),
        ("score_crad", "score_card"),
        ("should_challenge", "wants_to_challenge"),
        ("challenge_draw_four", "wants_to_challenge"),
        ("want_to_bluff", "wants_to_bluff"),
        ("choose_swap", "score_swap"),
        ("wants_to_call_uno", None),
    ],
)
def test_a_misnamed_method_is_found_with_the_likely_one(name, meant):
    parent = type("Parent", (Heuristic,), {name: lambda self, view: 0, "__module__": __name__})
    assert misnamed(type("Child", (parent,), {"__module__": __name__})) == {name: meant}


def _through_a_function(strategy):
    return strategy.color_by_function()


class Helped(Heuristic):
    def score_card(self, view, card):
        found = [self.best_color_of(view) for _ in "a"], _through_a_function(self), self.rank
        return len(found) + getattr(self, f"score_{card.rank.name}")()

    def best_color_of(self, view): ...
    def color_by_function(self): ...
    def score_wild(self): ...
    def card_by_property(self): ...
    def card_by_table(self): ...
    def choose_color(self, view, color): ...
    def describe(self): ...
    def _spare_color(self): ...

    rank = property(lambda self: self.card_by_property())
    TABLE = {"wild": card_by_table}  # noqa: RUF012
    score_color = choose_color


def test_helpers_get_no_warning():
    assert warnings_for(Helped) == []
    assert not [w for entry in Catalog().entries for w in warnings_for(type(entry.strategy))]


def test_the_warning_is_given_once_in_a_run_and_by_check(cli, plugin):
    plugin("@register\nclass Mine(Heuristic):\n    def choose_color(self, view): return 0")
    warning = "choose_color is never called. Did you mean score_color(self, view, color)?"
    ran = cli("match mine mine:steer=1 --plugin mine.py --rounds 10")
    checked = cli("check mine.py --rounds 10 --json")
    assert ran.status == 0 and ran.err.count(warning) == checked.err.count(warning) == 1
    assert warning in json.dumps(checked.json["strategies"][0]["warnings"])


def test_reproduce_keeps_to_the_built_ins(plugin):
    plugin(PLAYS_AS_GAUR_2P.format("random"))
    config = {"experiment": "reproduce", "claims": ["lengths"], "settings": {"rounds": 200}}
    ours, plain = unolab.run(config, plugins="mine.py"), unolab.run(config)
    assert ours.summary["claims"] == plain.summary["claims"]


class Tabled(unolab.Strategy):
    rows: tuple[tuple[float, ...], ...] = ((1, 2), (3, 4))
    bare: tuple = ((1, "a"), 2)
    words: tuple[str, ...] = ()

    def score_card(self, view, card):
        return self.rows[0][-1]


@pytest.mark.parametrize(
    "values", [{"rows": ((1, 0.5), (3, 4))}, {"bare": ((0.5, "7"), 3)}, {"words": ("a,b", "c")}]
)
def test_a_canonical_name_gives_its_strategy_back(values):
    name = (catalog := Catalog()).name(Tabled(**values))
    again = catalog.scratch()
    assert again[again.name(name)] == Tabled(**values)


def test_tuples_that_nest_otherwise_get_another_name_which_cannot_be_typed():
    name = (catalog := Catalog()).name(Tabled(rows=((1,), (2, 3, 4))))
    assert name != catalog.name(Tabled)
    with pytest.raises(unolab.InputError, match="expected 4 values"):
        catalog.name(name)
