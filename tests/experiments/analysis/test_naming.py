import copy
import json
import pickle

import pandas as pd
import pytest

import unolab
from unolab import InputError
from unolab.experiments.framework.loading import plan

GAUR, RANDOM = "hold-first-best-attack-drift", "loose-neutral-random-calm-drift"
FAMILY = {"family": "gaur"}


def naming_of(*strategies, **keys):
    config = plan({"strategies": list(strategies), **keys}).config
    again = plan(config.document()).config
    names = config.naming.names(config.with_baseline)
    assert again.naming.names(again.with_baseline) == names
    return config.naming


@pytest.mark.parametrize(
    ("strategies", "keys", "names"),
    [
        (["Gaur_2P"], {}, ["gaur-2p", "random"]),
        (["builtin.gaur-2p"], {}, ["gaur-2p", "random"]),
        ([GAUR, RANDOM], {}, [GAUR, RANDOM]),
        ([FAMILY], {}, [GAUR, RANDOM]),
        ([FAMILY, "gaur-2p"], {"baseline": "random"}, ["gaur-2p", "random"]),
        (["gaur-2p", FAMILY], {}, ["gaur-2p", RANDOM]),
        ([{"name": "gaur-2p", "grid": {"steer": [0, 3]}}], {}, ["gaur-2p", "random"]),
        ([{"name": "gaur-2p", "label": "G"}, "gaur-2p"], {}, ["G", "random"]),
    ],
)
def test_a_name_is_the_label_or_the_typed_alias_or_else_canonical(strategies, keys, names):
    assert naming_of(*strategies, **keys).names([GAUR, RANDOM]) == names


def test_only_a_canonical_name_gains_its_alias_in_a_headline():
    naming = naming_of(FAMILY, "random", {"name": "gaur-4p", "label": "Four"})
    found = [naming.with_alias(name) for name in ("gaur-2p", RANDOM, "gaur-4p")]
    assert found == [f"{GAUR} (gaur-2p)", "random", "Four"]


def test_an_alias_of_a_class_keeps_its_parameters(plugin):
    file = plugin("""
        @register(aliases=["big"])
        class HighCard(Strategy):
            power: int = 1
            def score_card(self, view, card):
                return card.points * self.power
    """)
    naming = naming_of("big:power=2", "high-card:power=3", plugins=[file])
    assert naming.names(["high-card:power=2", "big:power=3"]) == [
        "big:power=2",
        "high-card:power=3",
    ]


def test_a_mapping_takes_every_spelling_and_no_other():
    dumper = {"name": "point-dumper:panic_at=1", "label": "Dumper 1"}
    naming = naming_of("gaur-2p", "gaur-2p:steer=3", dumper)
    weights = naming.mapping({GAUR: 0.5, "gaur-2p:steer=3": 0.3, "point-dumper:panic_at=1": 0.2})
    assert list(weights) == ["gaur-2p", "hold-first-best-attack-steer", "Dumper 1"]
    for each in (weights, pickle.loads(pickle.dumps(weights)), copy.deepcopy(weights)):
        for word in (GAUR, "gaur-2p", "GAUR_2P", "gaur-2p:attack_at=2"):
            assert word in each
            assert each[word] == each.get(word, 0) == 0.5
        assert each["gaur-2p:steer=3"] == 0.3
        assert each["Point Dumper:panic_at=1"] == 0.2
        for word in ("random", "Dumper -1", "point-dumper", "point-dumper:panic_at=-1", 3, None):
            assert word not in each
            assert each.get(word, 0) == 0
    with pytest.raises(KeyError):
        weights["random"]
    with pytest.raises(InputError, match="gaur-2p"):
        naming.index("gaur-2q", list(weights))


def test_a_mapping_is_an_ordinary_dict_to_other_libraries():
    weights = naming_of("gaur-2p").mapping({GAUR: 1.0})
    assert json.loads(json.dumps(weights)) == dict(weights) == {"gaur-2p": 1.0}
    assert pd.Series(weights).to_dict() == {"gaur-2p": 1.0}
    assert pd.Series(["gaur-2p", "random"]).map(weights).fillna(0).tolist() == [1.0, 0.0]


def test_a_lookup_takes_the_prefix_that_says_whose_strategy_it_is(plugin):
    mine = plugin("@register\ndef mine(view, card): return card.is_wild")
    config = {"strategies": ["builtin.gaur-2p", "mine"], "rounds": 2000, "plugins": [mine]}
    result = unolab.run(config, jobs=1)
    assert result.equilibrium.get("builtin.gaur-2p", 0) == 1
    assert result.win_rate("own.mine") == result.win_rate("mine")
    assert "own.gaur-2p" not in result.equilibrium
