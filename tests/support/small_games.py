"""Games that are small enough to solve."""

from random import Random

import unolab
from unolab import InputError
from unolab.engine.rules import CHOICES
from unolab.experiments.exact.game_tree import expected_nodes
from unolab.experiments.framework.loading import plan

BARE = {"colors": 2, "highest": 3, "zero": 0, "number": 1, "skip": 0, "reverse": 0, "draw_two": 0}
BARE |= {"wild": 0, "wild_draw_four": 0}
EFFECTS = [
    {"hands": "swap"},
    {"hands": "pass", "draw": 1},
    {"hands": "shuffle"},
    {"draw": 2},
    {"discard": True},
    {"reverse": True, "draw": 1},
]


def small(hand_size=2, deck=(), **rules):
    """Rules for a deck of 1, 2 and 3 in two colors, with these changes."""
    return {"hand_size": hand_size, "deck": BARE | dict(deck), **rules}


def solved(rules, *strategies, out=None, **keys):
    config = {"experiment": "exact", "rules": rules, "strategies": list(strategies), **keys}
    return unolab.run(config, out=out)


def random_game(seed, fewest, most):
    """A game's keys and its `Rules`. With every order of cards, it has about so many nodes."""
    rng = Random(seed)
    while True:
        deck = {kind: rng.choice([0, 0, 0, 1]) for kind in ("zero", "skip", "reverse", "draw_two")}
        deck |= {kind: rng.choice([0, 1, 1, 2]) for kind in ("wild", "wild_draw_four")}
        deck |= {"highest": rng.randint(1, 2), "number": rng.randint(1, 2)}
        options = {name: rng.choice(values) for name, values in CHOICES.items() if name != "teams"}
        options |= {"infinite_deck": rng.random() < 0.15, "max_turns": rng.choice([2, 3, 4, 6, 9])}
        effects = {1: rng.choice(EFFECTS)} if rng.random() < 0.6 else {}
        keys = {"rules": small(rng.randint(1, 3), deck, effects=effects, **options)}
        if rng.random() < 0.3:
            hands, top = [rng.choice(["", "r1", "wild"]), rng.choice(["", "y1"])], None
            top = rng.choice([None, "y1"])
            keys["start"] = {"hands": hands, "hand_sizes": [rng.randint(1, 3), 2], "top": top}
        try:
            rules = plan({"experiment": "exact", **keys}).config.rules
            if fewest <= expected_nodes(rules, True) <= most:
                return keys, rules
        except InputError:
            continue
