"""`advise`."""

import numpy as np
import pytest

import unolab
from unolab import Card, Color, Rank
from unolab.engine.decisions import CHALLENGE
from unolab.experiments.tools.advice import advise_on, behind_the_best
from unolab.experiments.tools.mistakes import costliest
from unolab.experiments.tools.position import DECISIONS
from unolab.strategies.expert import Expert
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import varied_positions
from unolab.strategies.framework.lineup import Lineup

QUICK = {"advisor": "gaur-2p", "against": "gaur-2p"}
COLORS = "red", "yellow", "green", "blue"


def chances(advice):
    return {option.name: option.win_chance for option in advice.options}


def test_a_sure_win_is_certain_and_beats_the_alternative():
    advice = unolab.advise("r skip, r7", "r5", others=1, rounds=500)
    assert chances(advice)["red skip"].estimate == 1
    assert advice.options[1].behind_best.low > 0
    assert "Too close" not in advice.headline
    assert list(advice.table["option"]) == ["red skip", "red 7"]


def test_a_wild_is_advised_with_each_color():
    found = chances(unolab.advise("+4 g3", "r5", rounds=200))
    assert len(found) == 4
    assert found["wild draw four, naming green"].estimate == 1
    assert found["wild draw four, naming red"].high < 1


def test_a_color_that_the_rival_drew_on_is_safer():
    position = {"hand": "r1 r2", "top": "r5", "others": 1, "rounds": 1000}
    blind, informed = unolab.advise(**position), unolab.advise(**position, drew_on="red")
    assert informed.options[0].win_chance.low > blind.options[0].win_chance.high


def test_the_chance_is_that_of_a_position_worked_out_by_hand():
    """Forty number cards and two turns: the rival's last card fits, or the round is halved."""
    deck = dict.fromkeys(("skip", "reverse", "draw_two", "wild", "wild_draw_four"), 0)
    rules = {"deck": deck | {"number": 1}, "hand_size": 1, "max_turns": 2}
    advice = unolab.advise("r1 r2", "r5", others=1, settings={"rules": rules})
    exact = (37 - 7 - 3) / 37 / 2  # of the unseen, seven are red and three have the rank
    for chance in chances(advice).values():
        assert abs(chance.estimate - exact) < 4 * chance.standard_error


def test_cards_may_be_objects_and_the_seed_decides_the_deals():
    hand, top = [Card(Color.RED, Rank.ONE), Card(Color.BLUE, Rank.FIVE)], Card(Color.RED, Rank.FIVE)
    advice = unolab.advise(hand, top, others=[3, 4], drew_on=Color.RED, rounds=100)
    typed = {"hand": "r1 b5", "top": "r5", "others": "3,4", "drew_on": "r", "rounds": 100}
    assert advice.summary == unolab.advise(**typed).summary
    assert advice.summary != unolab.advise(**typed, seed=2).summary


def test_every_option_of_every_kind_of_decision_is_covered():
    lineup = Lineup({"it": unolab.Heuristic()})
    for game in varied_positions(136):
        advice = advise_on(game.view(), unolab.Rules(), lineup, rounds=2)
        assert {each.option for each in advice.options} == set(game.options)
        assert len(chances(advice)) == len(advice.options)


def test_a_follow_is_asked_about_as_it_arises_in_a_game():
    keys = {"others": 1, "rules": {"multiples": True}, "rounds": 200}
    last = chances(unolab.advise("b5", "r5", follow=True, **keys))
    assert last["blue 5"].estimate == 1 > last["stop"].estimate
    options = chances(unolab.advise("b5 g5 r7 wild", "r5", follow=True, **keys))
    assert set(options) == {"blue 5", "green 5", "stop"}


@pytest.mark.parametrize("against", [None, "random"])
def test_under_teams_a_partners_win_counts(against):
    """The Skip gives the turn to a partner who holds one card."""
    keys = {"rules": {"teams": True}, "advisor": "learned", "against": against, "rounds": 400}
    advice = unolab.advise("r skip, r7, b1, b2, g1, g2, y1", "r5", others=[7, 1, 7], **keys)
    assert advice.options[0].name == "red skip" and advice.options[0].win_chance.low > 0.6


def test_a_draw_on_a_last_card_that_may_be_barred_tells_nothing():
    keys = {"others": 2, "rules": {"last_card": "number"}, "rounds": 100}
    told, plain = (unolab.advise("r7 b5", "r5", drew_on=each, **keys) for each in ("red", ()))
    assert told == plain
    assert list(chances(unolab.advise("r skip", "r5", **keys))) == ["draw"]


@pytest.mark.parametrize(
    ("hand", "top", "keys", "options"),
    [
        ("g+2 r1", "r+2", {"penalty": 2}, {"accept"}),
        ("g+2 r1", "r+2", {"penalty": 6, "stacking": True}, {"accept", "green draw two"}),
        ("g+2 r1", "g+4", {"penalty": 6, "stacking": "any"}, {"accept", "green draw two"}),
        ("r1", "r+2", {"penalty": 32, "stacking": "any"}, {"accept"}),
        ("r1", "r+2", {"penalty": 40, "stacking": True, "infinite_deck": True}, {"accept"}),
        ("g+2 r1", "g+4", {"penalty": 4, "preset": "official"}, {"accept", "challenge"}),
        ("r1", "g+4", {"penalty": 8, "preset": "official", "stacking": True}, {"accept"}),
        ("r1 b2", "r5", {"drawn": "g5", "preset": "official"}, {"green 5", "keep"}),
        ("b2", "r5", {"drawn": "g5", "infinite_deck": True}, {"green 5"}),
        ("wild", "r5", {"drawn": "g5", "last_card": "no_wild"}, {"green 5"}),
        ("b2", "wild", {"name_color": True, "deck": {"highest": 4}}, {*COLORS}),
        (
            "b2",
            "r7",
            {"swap": True, "seven_zero": True},
            {"the next player", "the player 2 seats on"},
        ),
    ],
)
def test_each_kind_of_decision_has_its_options(hand, top, keys, options):
    asked = {key: keys.pop(key) for key in DECISIONS if key in keys}
    advice = unolab.advise(hand, top, others=[3, 4], rules=keys, rounds=4, **asked, **QUICK)
    assert set(chances(advice)) == options


def test_a_penalty_is_drawn_in_full_or_passed_on():
    keys = {"others": 1, "rules": {"stacking": True}, "rounds": 1000, **QUICK}
    two, ten = (chances(unolab.advise("g+2 g1", "r+2", penalty=n, **keys)) for n in (2, 10))
    assert ten["green draw two"].low > ten["accept"].high and two["accept"].low > ten["accept"].high


def test_a_named_color_and_a_swap_are_carried_out():
    named = unolab.advise("g3", "+4", name_color=True, rounds=100, **QUICK)
    assert (named.options[0].name, named.options[0].win_chance.estimate) == ("green", 1)
    keys = {"others": [9, 1], "rules": {"seven_zero": True}, "rounds": 300, **QUICK}
    swap = unolab.advise("g3 g4 b1 b2 y8", "r7", swap=True, **keys)
    assert swap.options[0].name == "the player 2 seats on" and swap.options[1].behind_best.low > 0


def test_a_drawn_card_fares_as_it_does_from_the_hand():
    keys = {"others": 3, "rules": "official", "rounds": 500, **QUICK}
    drawn = chances(unolab.advise("b1 g2", "r5", drawn=Card(Color.RED, Rank.SKIP), **keys))
    assert drawn["red skip"] == chances(unolab.advise("b1 g2 rs", "r5", **keys))["red skip"]


def test_a_challenge_is_advised_against_a_bluffer_alone(cli):
    line = "advise --hand r1,b2 --top g+4 --others 5 --penalty 4 --set rules=official --json"
    honest, bold, shy = (
        cli(line, "--advisor", "gaur-2p", "--against", against).json
        for against in ("gaur-2p", "bluffer:bluff=1:danger=9", "bluffer:bluff=1:danger=1")
    )
    assert (honest["best"], honest["bluff_rate"], shy["bluff_rate"]) == ("accept", 0, 0)
    assert bold["best"] == "challenge" and bold["options"][1]["behind_best"]["low"] > 0
    assert f"a bluff in {bold['bluff_rate']:.0%} of the deals" in bold["headline"]


def test_bluffs_are_sampled_as_often_as_they_are_played():
    """With a last card and one more turn, the challenger wins just if the challenge is right."""

    class Eager(unolab.Strategy):
        def score_card(self, view, card):
            return card.rank == Rank.WILD_DRAW_FOUR

        def wants_to_bluff(self, view):
            return True

    rules = {"wild_draw_four": "challenge", "hand_size": 1, "max_turns": 2}
    keys = {"others": 2, "penalty": 4, "rules": rules, "advisor": Eager, "against": Eager}
    advice = unolab.advise("g1", "g+4", **keys)
    holds_color = 1 - (82 / 106) * (81 / 105)  # 24 of the other 106 cards have the first card's
    assert abs(advice.bluff_rate - holds_color) < 4 * (0.25 / 1500) ** 0.5
    chance = chances(advice)["challenge"]  # A wrong one leaves the round unfinished, or lost.
    assert advice.bluff_rate < chance.high and chance.low < (1 + advice.bluff_rate) / 2
    caught = unolab.advise("g1", "g+4", known="b3", previous_color="blue", **keys)
    assert chances(caught)["challenge"].estimate == 1


@pytest.mark.parametrize("rules", [{}, {"infinite_deck": True}])
def test_known_cards_are_in_every_sample_and_nowhere_else(rules):
    class Spy(unolab.Bot):
        def score_options(self, view, options):
            if view.turn == 2 and any(seat.hand_size == 30 for seat in view.seats):
                hands.append(sorted(view.received))
            return [0] * len(options)

    hands, zero = [], Card(Color.RED, Rank.ZERO)
    keys = {
        "rules": rules | {"hand_size": 2, "voluntary_draw": True, "max_turns": 3},
        "rounds": 200,
    }
    unolab.advise(
        "rs b1", "r5", others=[30, 2], known=["", zero], advisor="random", against=Spy, **keys
    )
    short, long = ([hand for hand in hands if len(hand) == size] for size in (2, 30))
    assert len(short) >= 200 and all(zero in hand for hand in short)
    assert any(zero in hand for hand in long) == bool(rules) and long


def test_a_known_last_card_decides_the_advice(cli):
    found = cli("advise --hand r1,b5 --top r5 --others 1 --known r9 --rounds 200 --json").json
    assert found["best"] == "blue 5" and found["options"][1]["win_chance"]["estimate"] == 0


def test_a_bot_that_cannot_be_repeated_is_refused():
    class Oracle(unolab.Bot):
        repeatable = False

        def choose_card(self, view):
            raise AssertionError

    with pytest.raises(unolab.InputError, match="oracle cannot be repeated"):
        unolab.advise("r1 r2", "r5", against=Oracle)


def test_the_command_prints_a_table_or_json(cli):
    line = "advise --hand r1,b5,g2 --top wild --colour blue --rounds 100 --set rules=official"
    assert {each["option"] for each in cli(line, "--json").json["options"]} == {"blue 5", "draw"}
    assert "The best option is" in cli(line).out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--hand r1,purple --top r5", "hand: 'purple' is not a card"),
        ("--hand r1 --top wild", "needs the color"),
        ("--hand r1 --top r5 --color blue", "only a wild has a named color"),
        ("--hand r5,r5 --top r5", "3 copies of red 5"),
        ("--hand b5 --top r5 --follow", "needs the rule multiples"),
        ("--hand r1 --top r5 --follow --set rules.multiples=on", "no card of this hand may follow"),
        ("--hand r1 --top r5 --set rules.teams=on", "even number of players from 4, not 2"),
        ("--hand r1 --top r5 --penalty 2", "red 5 cannot aim 2 cards"),
        ("--hand r1 --top r+2 --penalty 4", "cannot aim 4 cards"),
        ("--hand r1 --top r+2 --penalty 5 --set rules.stacking=any", "cannot aim 5 cards"),
        ("--hand r1 --top b+4 --penalty 6 --set rules.stacking=on", "cannot aim 6 cards"),
        ("--hand r1 --top r+2 --penalty 18 --set rules.stacking=on", "cannot aim 18 cards"),
        ("--hand g+2 --top r+2 --penalty 16 --set rules.stacking=upward", "cannot aim 16 cards"),
        ("--hand r1 --top b+4 --penalty 34 --set rules.stacking=any", "cannot aim 34 cards"),
        ("--hand r1 --top r+2 --penalty 1e9", "penalty: must be at most 200"),
        ("--hand r1 --top r+2 --penalty -2", "penalty: must be at least 0"),
        ("--hand r1 --top r+2 --penalty 2 --drawn r3", "penalty and drawn are different"),
        ("--hand r1 --top b+4 --penalty 4 --previous-color pink", "previous_color: "),
        ("--hand r1 --top b+4 --penalty 4 --known r3 --set rules=official", "a challenge needs it"),
        ("--hand b1 --top r5 --drawn g2", "one card that fits on red 5"),
        ("--hand b1 --top r5 --drawn r2,r3", "one card that fits on red 5"),
        ("--hand r1 --top r5 --drawn r2", "needs the rule voluntary_draw"),
        ("--hand r1 --top r5 --name-color", "needs a wild on top"),
        ("--hand r1 --top wild --color red --name-color", "and no color"),
        ("--hand r1 --top r7 --swap --others 2,3", "red 7 does not swap hands"),
        ("--hand r1 --top r5 --others 1 --known r2,r3", "do not fit into hands of [1]"),
        ("--hand r1 --top r5 --known r2 --known r3", "do not fit into hands of [7]"),
        ("--hand r0 --top r5 --known r0", "2 copies of red 0"),
        ("--hand r1 --top r5 --known r2 --drew-on red", "cannot hold a color of drew_on"),
        ("--hand r1 --top r5 --known purple", "known: 'purple' is not a card"),
        ("--hand r1 --top r5 --others 0", "at least one card"),
        ("--hand r1 --top r5 --others 107", "only 106 are unseen"),
        ("--hand r1 --top r5 --others 1e9", "the limit for advice is 200"),
        ("--hand r1 --top r5 --rounds 1e9", "at most 200,000"),
    ],
)
def test_bad_positions_name_their_cause(cli, flags, message):
    ran = cli(f"advise {flags}")
    assert ran.status == 2
    assert message in ran.err


def test_against_another_strategy_it_agrees_with_a_match_from_the_position(cli):
    line = "advise --hand r7,b1,g2,y3 --top r-wild --others 3 --against random --json"
    [advised] = cli(line).json["options"]
    start = {"hands": ["r7 b1 g2 y3", ""], "hand_sizes": [4, 3], "top": "r-wild"}
    keys = {"start": start, "rotate": False, "rounds": 4000, "jobs": 1}
    ours, theirs = (
        unolab.Interval(**advised["win_chance"]),
        unolab.match("expert", "random", **keys).win_rates[0],
    )
    assert abs(ours.estimate - theirs.estimate) < 3.5 * 2**0.5 * theirs.standard_error
    assert ours.low > unolab.advise("r7 b1 g2 y3", "r-wild", others=3).options[0].win_chance.high


@pytest.mark.parametrize(
    ("hand", "others", "keys"),
    [
        ("r7 +4 g2", 1, {}),
        ("r7 +4 g2", 1, {"advisor": "learned"}),
        ("r1 +4 b2 b3", 2, {"advisor": "gaur-2p", "rules": {"wild_draw_four": "challenge"}}),
        ("r7 +4 g2", [1, 5], {}),
        ("r7 +4 g2", [1, 5, 5], {"rules": {"preset": "official", "stacking": "any"}}),
        ("r7 +4 g2", [1, 5, 5], {"rules": {"preset": "official", "teams": True}}),
        ("r7 +4", [1, 5, 5, 5, 5], {}),
    ],
)
def test_a_bluff_is_called_one_and_is_tried_on_an_opponent_who_challenges(hand, others, keys):
    keys = {"others": others, "rules": "official", "rounds": 400} | keys
    advice = unolab.advise(hand, "r5", **keys)
    assert (advice.advisor, advice.against) == (keys.get("advisor", "expert"), "expert")
    bluffs = [each for each in advice.options if each.bluff]
    assert len(bluffs) == 4 and all("(a bluff" in each.name for each in bluffs)
    assert not advice.options[0].bluff and bluffs[0].behind_best.low > 0


class Apprentice(Expert):
    pass


@pytest.mark.parametrize(
    ("against", "is_challenged"),
    [
        ("expert:fine_tuned=false", True),
        (Expert(crowd=Expert.duel), True),
        pytest.param(Apprentice, True, marks=pytest.mark.slow),
        (unolab.Noisy("expert", 0.05), True),
        (unolab.Mixture({"expert": 3, "gaur-2p": 1}), True),
        (unolab.Mixture({"random": 3, "gaur-2p": 1}), False),
    ],
    ids=["untuned", "other weights", "subclass", "noisy", "mixed", "no expert"],
)
def test_in_a_crowd_a_bluff_on_any_expert_is_rated_as_challenged(against, is_challenged):
    keys = {"others": [1, 5], "rules": {"wild_draw_four": "challenge"}, "rounds": 200}
    advice = unolab.advise("r7 +4 g2", "r5", advisor="gaur-2p", against=against, **keys)
    bluffs = [each for each in advice.options if each.bluff]
    assert [each.name.endswith("challenged)") for each in bluffs] == [is_challenged] * 4
    assert advice.options[0].bluff != is_challenged


def test_a_review_measures_the_opponents_bluffs_once(monkeypatch):
    class Counted(unolab.Bot):
        def score_card(self, view, card):
            first_turns.append(view.turn == 1)  # Only the measuring gives anyone a first turn.
            return 0

    first_turns, rules = [], unolab.Rules(wild_draw_four="challenge", max_turns=4)
    game = unolab.Game(rules=rules, start={"hands": ["+4 b1 b2", "g1 g2"], "top": "r5"})
    game.apply("+4"), game.apply("blue")
    monkeypatch.setattr("unolab.experiments.tools.advice.BLUFF_DEALS", 20)

    def asked(stages):
        monkeypatch.setattr("unolab.experiments.tools.mistakes.STAGES", stages)
        first_turns.clear()
        catalog = Catalog()
        lineup = Lineup({"counted": catalog[catalog.name(Counted)]})
        costliest([(game.view(), CHALLENGE)], rules, lineup)
        return sum(first_turns)

    assert asked((2,)) == asked((2, 4)) > 0


def test_a_bluff_pays_against_an_opponent_who_is_named_and_never_challenges(cli):
    line = "advise --hand r7,+4,g2 --top r5 --others 1 --set rules=official --rounds 1000"
    found = cli(line, "--advisor", "learned", "--against", "gaur-2p", "--json").json
    assert found["best"].startswith("wild draw four") and found["best"].endswith("(a bluff)")
    assert (found["advisor"], found["against"]) == ("learned", "gaur-2p")
    assert found["options"][0]["bluff"] is True
    assert "as learned would and that your opponents play as gaur-2p." in found["headline"]


@pytest.mark.parametrize(("hand", "rule"), [("b5 +4 g2", "challenge"), ("r7 +4 g2", "free")])
def test_a_wild_draw_four_that_no_challenge_could_punish_is_no_bluff(hand, rule):
    advice = unolab.advise(hand, "r5", rules={"wild_draw_four": rule}, rounds=2)
    assert len(advice.options) == 5
    assert not any(each.bluff or "bluff" in each.name for each in advice.options)


@pytest.mark.parametrize(
    ("chances", "deals"),
    [
        ([0.5] * 8, 1024),
        ([0.5] * 2, 256),
        ([0.52, 0.5, 0.5, 0.5, 0.3], 1024),
        ([0.02] * 4, 64),
        ([0.5] * 4, 6),
    ],
)
def test_the_gaps_to_the_best_hold_together_although_the_best_is_picked(chances, deals):
    random, trials, covered = np.random.default_rng(1), 400, 0
    sizes = np.full(min(64, deals), max(1, deals // 64))
    for _ in range(trials):
        wins = random.binomial(sizes, np.c_[chances]).astype(float)
        order = np.argsort(-wins.sum(axis=1), kind="stable")
        gaps = zip(behind_the_best(wins[order], sizes), np.take(chances, order), strict=True)
        covered += all(gap.low <= max(chances) - chance <= gap.high for gap, chance in gaps)
    assert covered / trials > 0.95 - 2 * (0.95 * 0.05 / trials) ** 0.5


def test_a_failure_while_the_bluffs_are_measured_is_reported():
    class FailsFirst(unolab.Strategy):
        def score_card(self, view, card):
            return 1 // (view.turn - 1)  # Only the measuring gives the opponent a first turn.

    with pytest.raises(unolab.StrategyError, match="ZeroDivisionError"):
        keys = {"penalty": 4, "rules": "official", "rounds": 10, "advisor": "random"}
        unolab.advise("g1 b2", "g+4", against=FailsFirst, **keys)


@pytest.mark.parametrize("key", ["others", "drew_on", "known", "seen"])
def test_none_in_place_of_a_list_is_refused_by_name(key):
    with pytest.raises(unolab.InputError, match=f"{key}: "):
        unolab.advise("r1", "r5", **{key: None})
