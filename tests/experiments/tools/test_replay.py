import json
from pathlib import Path

import pytest

import unolab
from unolab.engine.rules import RULES_VERSION

RECORDED = json.loads((Path(__file__).parent / "recorded.json").read_text())


@pytest.mark.parametrize("record", RECORDED["rounds"], ids=lambda record: str(record["rules"]))
def test_recorded_rounds_play_the_same_under_this_version_of_the_rules(record):
    assert RECORDED["rules_version"] == RULES_VERSION, "new rules need newly recorded rounds"
    replay = unolab.replay(*record["seats"], deal=record["deal"], rules=record["rules"])
    assert "; ".join(f"{move.seat} {move.choice}" for move in replay.moves) == record["moves"]
    assert (replay.winner, replay.turns) == (record["winner"], record["turns"])


def test_the_best_scored_option_is_the_one_played(cli):
    moves = cli("replay gaur-4p gaur-2p --players 3 --deal 4 --json").json["moves"]
    decisions = [move for move in moves if len(move["options"]) > 1]
    assert decisions
    for move in decisions:
        scores = {option["name"]: option["score"] for option in move["options"]}
        assert scores[move["choice"]] == max(scores.values())


def test_versus_finds_the_first_different_choice(cli):
    calm = "hold-first-best-calm-drift"
    found = unolab.replay("gaur-2p", "random", versus=calm)
    other = unolab.replay(calm, "random", deal=found.deal)
    at = found.difference.move
    assert [move.choice for move in found.moves[:at]] == [move.choice for move in other.moves[:at]]
    assert found.moves[at].choice != other.moves[at].choice == found.difference.choice
    assert f"{calm} differs here" in cli(f"replay gaur-2p random --versus {calm}").out
    assert "the very same end" in cli("replay gaur-2p random --versus gaur-2p").err


def test_every_rule_option_is_narrated(cli):
    rules = "rules={preset: official, stacking: yes, seven_zero: yes, target_score: 1000}"
    shown = cli("replay bluffer keeper bluffer:challenge=1 --set", rules).out
    for words in ("challenges", "answers with", "swaps hands with", "keeps it", "names", "Round 2"):
        assert words in shown


def test_the_penalty_of_a_last_card_is_shown_before_the_scoring(cli):
    endings = 0
    for deal in range(30):
        moves = unolab.replay("random", "random", deal=deal, rules={"target_score": 80}).moves
        for move, following in zip(moves, [*moves[1:], None], strict=True):
            if following is None or following.round != move.round:
                penalty = {"two": 2, "four": 4}.get(move.choice.split()[-1])
                drawn = {seat: len(cards) for seat, cards in move.drawn.items()}
                assert drawn == ({1 - move.seat: penalty} if penalty else {})
                endings += bool(penalty)
    assert endings
    shown = cli("replay random random --deal 0 --set rules.target_score=1").out
    assert "; seat " in shown.splitlines()[-3]


@pytest.mark.parametrize(("named", "seats"), [(1, [0, 2]), (2, [0])])
def test_versus_takes_the_seats_that_the_first_name_stands_for(named, seats):
    keys = {"rules": {"teams": True}, "players": 4}
    for first in range(6):
        found = unolab.replay(*["gaur-2p", "random"] * named, versus="gaur-4p", deal=first, **keys)
        seating = ["gaur-4p" if s in seats else name for s, name in enumerate(found.strategies)]
        other, at = unolab.replay(*seating, deal=found.deal, **keys), found.difference.move
        assert found.difference.seats == seats and found.difference.winners == other.winners
        assert found.moves[at].choice != other.moves[at].choice == found.difference.choice


@pytest.mark.parametrize(
    ("first", "versus"),
    [("gaur-2p", "gaur-4p"), ("hold-first-best-attack-drift", "hold-neutral-best-attack-steer")],
)
def test_a_strategy_goes_by_the_name_that_was_typed(cli, first, versus):
    found = unolab.replay(first, "random", versus=versus)
    assert (found.strategies, found.difference.versus) == ([first, "random"], versus)
    command = f"replay {first} random --versus {versus}"
    assert cli(command, "--json").json == found.summary
    shown = cli(command).out
    assert f"seat 0, {first}: " in shown and f"{versus} differs here" in shown
    assert "loose-" not in shown and ("gaur" in shown) != ("hold-" in shown)


def test_a_label_names_a_strategy_in_every_seat_that_it_takes():
    found = unolab.replay("random", {"name": "gaur-2p", "label": "Champ"}, versus="gaur-2p")
    assert (found.strategies, found.difference.versus) == (["random", "Champ"], "Champ")
    assert "gaur" not in found.headline and "hold-" not in found.headline


def test_a_drawn_card_is_narrated_as_kept_only_if_it_is_kept(cli):
    command = "replay keeper random --set rules=official --set rules.target_score=200"
    moves = [move for move in cli(command, "--json").json["moves"] if move["decision"] == "keep"]
    kept = sum(move["choice"] == "keep" for move in moves)
    assert 0 < kept < len(moves)
    assert cli(command).out.count("keeps it") == kept
