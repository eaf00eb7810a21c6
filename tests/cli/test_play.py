import io

import pytest

import unolab
from unolab import Game, Heuristic, Rules
from unolab.experiments.tools.mistakes import costliest
from unolab.strategies.framework.lineup import Lineup

BEST = Heuristic(hold_wilds=True, actions=1, best_color=True, attack_at=2)


@pytest.fixture(autouse=True)
def short_review(monkeypatch):
    monkeypatch.setattr("unolab.experiments.tools.mistakes.STAGES", (2, 32))


def typing(monkeypatch, *lines):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def test_a_person_who_repeats_a_replay_gets_its_result(cli, monkeypatch):
    replay = unolab.replay("gaur-4p", "gaur-2p", "random", seed=3)
    own = [m for m in replay.moves if m.seat == 0 and (m.decision == "play" or len(m.options) > 1)]
    typing(monkeypatch, "purple 12", *(move.choice.upper() for move in own))
    ran = cli("play gaur-2p random --seed 3")
    winner = ["You win", "gaur-2p (seat 1) wins", "random (seat 2) wins"][replay.winner]
    assert f"{winner} after {replay.turns} turns." in ran.out
    assert ran.out.count("Type a number from 1") == 1


def test_what_others_draw_stays_hidden_under_every_option(cli, monkeypatch):
    typing(monkeypatch, *["1"] * 2000)
    rules = "rules={preset: official, stacking: yes, seven_zero: yes, target_score: 200}"
    lines = cli("play bluffer --players 3 --seed 1 --advisor gaur-2p --set", rules).out.splitlines()
    draws = [line for line in lines if line.startswith("bluffer") and " draws " in line]
    assert draws
    assert all(line.endswith(("card", "cards")) for line in draws if "You draw" not in line)
    assert any(line.endswith(" turns.") for line in lines[-8:])


def test_a_person_follows_and_is_told_of_the_partner(cli, monkeypatch):
    rules = {"teams": True, "multiples": True}
    replay = unolab.replay("gaur-4p", "gaur-4p", rules=rules, seed=4)
    own = [m for m in replay.moves if m.seat == 0 and (m.decision == "play" or len(m.options) > 1)]
    assert "follow" in [move.decision for move in own]
    typing(monkeypatch, *(move.choice for move in own))
    shown = cli("play gaur-4p --seed 4 --set", "rules={teams: yes, multiples: yes}").out
    assert "Your partner is gaur-4p (seat 2)" in shown and "You follow with" in shown
    first = "gaur-4p (seat 1)" if replay.winner % 2 else "You"
    assert f"{first} and gaur-4p (seat {2 + replay.winner % 2}) win after {replay.turns}" in shown


def test_the_person_is_called_you_and_is_told_of_an_empty_stock(cli, monkeypatch):
    typing(monkeypatch, *["1"] * 200)
    deck = "{colors: 2, highest: 1, zero: 0, number: 1, skip: 0, reverse: 0, wild: 0}"
    rules = f"rules={{hand_size: 4, reshuffle: no, deck: {deck}}}"
    shown = "".join(
        cli(f"play --seed {seed} --advisor gaur-2p --set", rules).out for seed in range(4)
    )
    assert "You lose the turn and draw nothing, as the stock is empty" in shown
    assert "You play " in shown and "Player" not in shown


def test_a_hint_and_a_clean_exit(cli, monkeypatch):
    for ending in (["q"], []):
        typing(monkeypatch, "h", *ending)
        ran = cli("play --seed 2")
        assert ran.status == 0
        assert "chance of winning" in ran.out
        assert "and that your opponents play as expert." in " ".join(ran.out.split())
        assert "You left the table." in ran.out


def test_an_opponent_goes_by_the_name_that_was_typed(cli, monkeypatch):
    typing(monkeypatch, "q")
    shown = cli("play hold-first-best-attack-drift gaur-4p --seed 1").out
    assert "hold-first-best-attack-drift (seat 1) holds" in shown and "gaur-4p (seat 2)" in shown
    assert "gaur-2p" not in shown


def start_with(hand, size):
    return f"start={{hands: ['{hand}', ''], hand_sizes: [{len(hand.split())}, {size}], top: r5}}"


def test_a_blunder_is_shown_even_after_leaving_early(cli, monkeypatch):
    typing(monkeypatch, "r7", "q")
    shown = cli("play --seed 3 --set", start_with("rs r7", 2)).out
    assert "At turn 1, on red 5, holding red 7, red skip, you chose red 7." in shown
    assert "red skip was better" in shown and shown.endswith("--seed 3.\n")


def test_good_play_and_no_play_get_no_blame(cli, monkeypatch):
    typing(monkeypatch, "rs", "r7")
    assert "None of your choices" in cli("play --set", start_with("rs r7", 2)).out
    typing(monkeypatch, "q")
    assert "choices" not in cli("play --seed 3").out


def test_ctrl_c_skips_the_review(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("unolab.cli.play.costliest", interrupt)
    typing(monkeypatch, "r7", "q")
    ran = cli("play --seed 3 --set", start_with("rs r7", 2))
    assert ran.status == 0 and "No review: skipped." in ran.out


def choice(hand, others, option, deal=0):
    start = {"hands": [hand, others], "hand_sizes": [len(hand.split()), 2], "top": "r5"}
    view = Game(start=start, deal=deal).view()
    return view, next(card.face for card in view.playable if str(card) == option)


def test_a_choice_is_judged_only_by_what_could_be_seen():
    first, second = (
        costliest([choice("rs r7", others, "red 7")], Rules(), Lineup({"best": BEST}))
        for others in ("r1 r2", "b1 g2")
    )
    assert first[0][1:] == second[0][1:]


def test_three_are_shown_at_most_and_the_costliest_first():
    hands = "rs r7", "rs r7 r8", "rs rr r7", "r+2 r7", "rr r7"
    found = costliest(
        [choice(hand, "", "red 7") for hand in hands], Rules(), Lineup({"best": BEST})
    )
    costs = [taken.behind_best.estimate for _, taken, _ in found]
    assert len(found) == 3 and costs == sorted(costs, reverse=True)


def test_of_many_harmless_choices_none_is_blamed():
    """Numbers from 1 to 9 are alike, so each of these is as good as the advisor's."""

    class Lowest(unolab.Strategy):
        def score_card(self, view, card):
            return -card.face if view.turn == 1 else 0

    lineup = Lineup({"lowest": Lowest()})
    choices = [
        choice(f"r1 r{n} g0 b{rank}", "", f"red {n}")
        for n in (2, 3, 4, 6, 7, 8, 9)
        for rank in "0sr"
    ]
    assert costliest(choices, Rules(), lineup) == []
