"""What `expert` wins against each setting's champion, on deals that its training never saw.

python benchmarks/expert_strength.py
"""

from typing import Any

import unolab

SEED = 2026
STEERING = "hold-first-best-attack-steer"
HEADLINES: list[tuple[str, int, Any]] = [
    ("gaur-2p", 2, "paper"),
    ("learned", 2, "paper"),
    ("gaur-4p", 4, "paper"),
    ("gaur-2p", 2, "official"),
]
HOUSE_RULES: list[dict[str, Any]] = [
    {"wild_draw_four": "free"},
    {"wild_draw_four": "challenge"},
    {"voluntary_draw": True},
    *({"stacking": kind} for kind in (True, "upward", "any")),
    {"seven_zero": True},
    {"opening": "number"},
    *({"last_card": kind} for kind in ("no_wild", "number")),
    {"multiples": True},
    {"infinite_deck": True},
    {"deck": {"wild": 8}},
]
OTHERS = [
    *(("gaur-4p", players, "paper") for players in (3, 5, 6, 7, 8, 9, 10)),
    *(("gaur-2p", 2, rules) for rules in HOUSE_RULES),
    (STEERING, 2, {"draw_until_playable": True}),
    ("keeper", 2, "official"),
    *(("gaur-4p", players, {"teams": True}) for players in (4, 6)),
]


def show(rival: str, players: int, rules: Any, rounds: int) -> None:
    result = unolab.match("expert", rival, players=players, rules=rules, rounds=rounds, seed=SEED)
    print(f"{players} players, {rules}, {rival}: {result.win_rates[0]:.2%}", flush=True)


if __name__ == "__main__":
    for setting in HEADLINES:
        show(*setting, 1_000_000)
    for setting in OTHERS:
        show(*setting, 20_000)
    show("gaur-2p", 2, {"target_score": 500}, 2000)
