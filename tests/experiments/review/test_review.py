"""`review`: its sums against plain matches, its situations, its examples, and bots."""

import shlex
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import unolab
from unolab import Bot, Game, Heuristic, InputError, Program, StrategyError
from unolab.experiments.framework.storage.ledger import Ledger, Tally
from unolab.experiments.review.branches import MAX_MOVES
from unolab.experiments.review.situations import situation_in_words

pytestmark = pytest.mark.usefixtures("no_report")

EVERYTHING = {"preset": "official", "stacking": "any", "seven_zero": True, "multiples": True}
BEST = Heuristic(hold_wilds=True, actions=1, best_color=True, attack_at=2)


def assert_adds_up(strategy, against, advisor, **keys):
    """Hold a review to the two matches that it compares."""
    found = unolab.review(strategy, against=against, advisor=advisor, jobs=1, **keys)
    own, advised = (unolab.match(each, *against, jobs=1, **keys) for each in (strategy, advisor))
    assert found.rounds == own.rounds
    assert found.win_rate.numbers == pytest.approx(own.win_rates[0].numbers, abs=1e-12)
    gap = advised.win_rates[0].estimate - own.win_rates[0].estimate
    assert found.gap.estimate == pytest.approx(gap, abs=1e-12)
    assert sum(each.loss.estimate for each in found.losses) == pytest.approx(gap, abs=1e-12)
    assert sum(each.per_round for each in found.losses) > 0
    return found


def by_situation(found):
    """Return the times and the points of every situation, also of those within the noise."""
    times, points = (found.ledger["review"][key].sum(axis=0) for key in ("times", "points"))
    return {situation_in_words(n): (times[n], points[n]) for n in np.flatnonzero(times)[1:]}


@pytest.mark.parametrize(
    ("against", "keys"),
    [
        (["gaur-2p"], {}),
        (["gaur-4p", "bluffer"], {"players": 5, "rules": EVERYTHING}),
        (["gaur-4p"], {"players": 6, "rules": {"teams": True}}),
        (["gaur-4p", "keeper", "bluffer"], {"rules": {"teams": True}, "rotate": False}),
        (["gaur-2p"], {"rules": {"target_score": 150}}),
        (["gaur-2p"], {"start": {"hands": ["wild, r5", ""], "hand_sizes": [4, 2], "top": "r3"}}),
        (["gaur-2p"], {"players": 3, "rules": {"max_turns": 25}, "seed": 7}),
        (["gaur-2p"], {"rules": {"effects": {"wild": {"hands": "shuffle"}, 0: {"discard": True}}}}),
    ],
)
def test_the_losses_add_up_to_the_gap_between_two_matches(against, keys):
    assert_adds_up("random", against, "bluffer", rounds=600, **keys)


def test_the_default_is_expert_against_the_papers_best(cli):
    found = cli("review gaur-4p --rounds 300 --json").json
    assert (found["advisor"], found["against"]) == ("expert", ["gaur-2p"])
    advised = unolab.match("expert", "gaur-2p", rounds=300).win_rates[0]
    assert found["advisor_win_rate"] == pytest.approx(advised.to_json())
    assert set(found["losses"][0]) == {"situation", "per_round", "loss"}


def test_each_cost_is_that_of_handing_the_game_over_by_hand():
    """Every decision is handed over, so the choices that are equal must cost nothing."""
    times, points = Counter(), Counter()
    for deal in range(40):
        game, outcomes, kinds = Game(deal=deal), [], []
        while not game.is_over:
            choice = game.choice_of("gaur-4p" if game.mover else "random")
            if game.mover == 0:
                outcomes.append(2 * (game.copy().play_out("gaur-2p", "gaur-4p") == 0))
                kinds.append("color" if choice.color is not None else "card")
                times[kinds[-1]] += choice != game.choice_of("gaur-2p")
            game.apply(choice)
        for kind, cost in zip(kinds, -np.diff([*outcomes, 2 * (game.winner == 0)]), strict=True):
            points[kind] += cost
    keys = {"against": "gaur-4p", "advisor": "gaur-2p", "rounds": 40, "rotate": False}
    found = by_situation(unolab.review("random", **keys))
    for kind, verb in (("color", "named"), ("card", "played")):
        sums = np.sum([each for words, each in found.items() if words.startswith(verb)], axis=0)
        assert list(sums) == [times[kind], points[kind]]


@pytest.mark.parametrize("twin", [BEST, replace(BEST, actions=2)], ids=["itself", "a twin"])
def test_a_strategy_reviewed_by_itself_loses_nothing(twin):
    found = unolab.review(twin, advisor="gaur-2p", rounds=500)
    [noise] = found.losses
    assert (found.gap.estimate, noise.per_round, found.examples) == (0, 0, [])
    assert "No situation costs more than the noise" in found.headline


@pytest.mark.parametrize(
    ("flaw", "advisor", "rules", "words"),
    [
        ("best_color=false", "gaur-2p", {}, "named a color of which it held fewer cards"),
        ("hold_wilds=false", "gaur-2p", {}, "played a Wild where the advisor played a number"),
        (
            "attack_at=0",
            "gaur-4p",
            {},
            "played a number where the advisor played an action card, with the next player on one",
        ),
        ("challenge=1", "bluffer", "official", "challenged where the advisor took the penalty"),
    ],
)
def test_a_planted_flaw_comes_first(flaw, advisor, rules, words):
    found = unolab.review(f"{advisor}:{flaw}", advisor=advisor, rules=rules)
    assert found.losses[0].situation.startswith(words)
    assert found.losses[0].loss.low > 0 and words in found.headline


def test_every_kind_of_decision_has_its_words():
    keys = {"advisor": "gaur-2p", "players": 3, "rules": EVERYTHING, "rounds": 60}
    found = "; ".join(by_situation(unolab.review(Counting, **keys)))
    for words in (
        "swapped with another player than the advisor did",
        "ended the turn where the advisor followed with a card",
        "took the penalty where the advisor stacked a card",
        "kept the drawn card where the advisor played a number",
        "drew where the advisor played a Wild, with the next player on five cards or more",
        "bluffed with a Wild Draw Four where",
        "played another number than the advisor did, in the same color",
        "played an action card in a color of which",
    ):
        assert words in found


@pytest.mark.parametrize(("events", "spread"), [(0.002, 1), (0.3, 1), (1, 3)])
def test_among_many_situations_that_cost_nothing_seldom_any_is_listed(events, spread):
    config, random = (
        unolab.review("random", advisor="gaur-2p", rounds=2).config,
        np.random.default_rng(1),
    )
    trials, listed = 100, 0
    for _ in range(trials):
        times = random.poisson(100 * events, (64, 31))
        points = 2 * spread * (2 * random.binomial(times, 0.5) - times)
        times[:, 0] = points[:, 0] = 100
        tally = Tally(np.full(64, 50), {"times": times, "points": points})
        listed += len(unolab.ReviewResult(config, Ledger({"review": tally})).losses) > 1
    assert listed / trials < 0.05 + 2 * (0.05 * 0.95 / trials) ** 0.5


@pytest.mark.parametrize(
    "flags",
    [
        "--rounds 6000",
        "--rounds 3000 --against gaur-4p --against keeper --set rules.target_score=120 --seed 5",
        "--rounds 6000 --players 4 --set rules.teams=on --set rules.seven_zero=on",
    ],
)
def test_an_example_is_found_by_its_command_at_its_turn(cli, plugin, flags):
    file = plugin("@register\nclass Mine(Strategy):\n    def score_card(self, v, c): return c.face")
    found = cli(f"review mine --plugin {file} --advisor gaur-2p --json", *shlex.split(flags)).json
    listed = [each["situation"] for each in found["losses"][:-1]]
    assert listed and listed == [each["situation"] for each in found["examples"]]
    for example in found["examples"]:
        replay = cli("", *shlex.split(example["replay"])[1:], "--json").json
        [move] = (
            move
            for move in replay["moves"]
            if all(move[key] == example[key] for key in ("round", "turn", "choice"))
        )
        assert replay["strategies"][move["seat"]] == "mine"
        assert example["advice"] in [option["name"] for option in move["options"]]
        assert example["position"].endswith(f"holding {', '.join(move['hand'])}")


def test_cores_and_extending_a_folder_change_nothing(here):
    def numbers(result):
        return result.summary | {"simulation_seconds": 0}

    keys = {"advisor": "gaur-2p", "rounds": 6000}
    whole = unolab.review("random", jobs=1, **keys)
    unolab.review("random", advisor="gaur-2p", rounds=700, out="out", jobs=2)
    assert numbers(unolab.review("random", out="out", jobs=2, **keys)) == numbers(whole)
    assert numbers(unolab.load("out")) == numbers(whole) and whole.examples
    assert numbers(unolab.run("out/config.yaml")) == numbers(whole)


def test_the_commands_of_a_loaded_folder_use_its_copy_of_the_plug_in(cli, plugin):
    file = plugin("@register\nclass Mine(Heuristic):\n    hold_wilds: bool = True")
    cli(f"review mine --plugin {file} --advisor gaur-2p --rounds 4000 --out out")
    Path(file).unlink()
    command = unolab.load("out").examples[0]["replay"]
    assert cli("", *shlex.split(command)[1:]).status == 0


class Counting(Bot):
    """Its choice depends on how many questions it has had in this game."""

    def __init__(self, stride=1):
        self.stride, self.asked = stride, 0

    def score_options(self, view, options):
        self.asked += self.stride
        return [place == self.asked % len(options) for place in range(len(options))]


@pytest.mark.parametrize(
    ("strategy", "against", "advisor"),
    [
        (Counting, "gaur-2p", "gaur-2p"),
        ("random", Counting, "gaur-2p"),
        ("random", "gaur-2p", Counting),
        ("random", unolab.Noisy(Counting, 0.3), unolab.Mixture({Counting: 1, "gaur-2p": 1})),
        (Counting, Counting, Counting(stride=5)),
    ],
)
def test_a_bot_has_its_own_memory_in_every_branch(strategy, against, advisor):
    assert_adds_up(strategy, [against], advisor, rounds=60)


def test_a_bot_reviewed_by_itself_loses_nothing():
    assert unolab.review(Counting, advisor=Counting, rounds=20).losses[0].per_round == 0


def test_a_program_may_have_any_role(here):
    Path("bot.py").write_text(
        "import json, sys\nasked = {}\nfor question in map(json.loads, sys.stdin):\n"
        "    n = asked[question['game']] = asked.get(question['game'], 0) + 1\n"
        "    print(json.dumps(question['options'][n % len(question['options'])]), flush=True)\n"
    )
    program = Program([sys.executable, "-S", here / "bot.py"])
    keys = {"rounds": 8, "rules": {"max_turns": 14, "hand_size": 4}}
    assert_adds_up(program, [program], "gaur-2p", **keys)
    assert_adds_up("gaur-2p", [program], program, **keys)


class Oracle(Bot):
    repeatable = False

    def choose_card(self, view):
        print("asked", view.turn, view.hand)
        return view.playable[0]


def test_a_bot_that_cannot_be_repeated_gets_the_questions_of_a_match_and_no_others(capsys):
    unolab.match(Oracle, "gaur-2p", rounds=10)
    asked = sorted(capsys.readouterr().out.splitlines())
    unolab.review(Oracle, advisor="gaur-2p", rounds=10)
    assert sorted(capsys.readouterr().out.splitlines()) == asked != []
    for role in ("against", "advisor"):
        with pytest.raises(InputError, match="oracle cannot be repeated"):
            unolab.review("gaur-2p", **{role: Oracle})
    assert not capsys.readouterr().out


def test_only_the_strategys_own_failure_comes_with_a_replay():
    class Broken(Bot):
        def score_card(self, view, card):
            return 1 / (view.turn - 9)

    with pytest.raises(StrategyError, match=r"(?s)broken raised ZeroDivisionError.*unolab replay"):
        unolab.review(Broken, advisor="gaur-2p")
    with pytest.raises(StrategyError, match="broken raised ZeroDivisionError") as raised:
        unolab.review("gaur-2p", advisor=Broken)
    assert "replay" not in str(raised.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--advisor exprt", "Did you mean expert?"),
        ("--against random --against random --players 2", "3 seats"),
        ("--set rules.teams=on --players 3", "even number of players"),
        ("--set rules.infinite_deck=on --set rules.hand_size=201", "from 1 to 200"),
        ("--set rules.target_score=100000", f"over {MAX_MOVES:,} moves"),
        ("--set until_decided=on", "until_decided"),
    ],
)
def test_bad_input_names_its_cause(cli, flags, message):
    ran = cli(f"review random --advisor gaur-2p {flags}")
    assert ran.status == 2 and message in ran.err
