"""Effects, small decks and blocked rounds, wherever rules are taken outside the engine."""

import json
import shlex

import numpy as np
import pytest

import unolab
from support.positions import NO_CARDS, arranged, moves, play, preferred
from unolab import COLORS, Action, Game, InputError, Rank, Rules, Strategy
from unolab.experiments.framework.replay_command import replay_command
from unolab.experiments.learning.config import Division, _fixture
from unolab.strategies.color_reader import ColorReader

pytestmark = pytest.mark.usefixtures("no_report")

EFFECTS = {
    0: {"discard": True},
    1: {"draw": 1, "reverse": True},
    "skip": {"skip": "all"},
    "reverse": {},
    "wild": {"hands": "swap"},
    "wild_draw_four": {"hands": "shuffle", "draw": 6},
}
WILD_RULES = {"effects": EFFECTS, "deck": {"colors": 3, "highest": 2}, "hand_size": 4}
WILD_RULES |= {"reshuffle": False, "stacking": "any", "wild_draw_four": "challenge"}
TINY = {"deck": NO_CARDS | {"colors": 2, "highest": 4, "number": 1}, "hand_size": 3}
BLOCKING = TINY | {"reshuffle": False}
MATCH = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 200}


def rules_of(cli, here, text, *flags):
    (here / "a.yaml").write_text(f"{json.dumps(MATCH)[:-1]}, rules: {{effects: {text}}}}}")
    ran = cli("run", "a.yaml", "--out", "out", "--overwrite", *flags)
    return unolab.load("out").config.rules if ran.status == 0 else ran


class TestConfigs:
    @pytest.mark.parametrize(
        "text",
        [
            "{0: {discard: true}, draw_two: {draw: 3}, 7: {}}",
            "{'7': {}, Draw Two: {Draw: '3', skip: 0}, \"0\": {discard: yes}}",
            "{zero: {discard: on, hands: null}, draw-two: {draw: 3.0}, seven: {reverse: no}}",
        ],
    )
    def test_every_spelling_is_one_rule_set(self, cli, here, text):
        effects = {Rank.ZERO: {"discard": True}, Rank.DRAW_TWO: {"draw": 3}, Rank.SEVEN: {}}
        assert rules_of(cli, here, text) == Rules(effects=effects)

    def test_ranks_as_keys_from_python(self):
        rules = {"effects": {Rank.SKIP: {"skip": 2}, Rank.TWO: {"draw": 2}}}
        result = unolab.match("random", "random", rules=rules, rounds=2, jobs=1)
        assert result.config.rules == Rules(**rules)

    def test_a_setting_changes_one_part_of_a_listed_entry(self, cli, here):
        flags = ("--set", "rules.effects.0.skip=all", "--set", "rules.effects.wild={}")
        found = rules_of(cli, here, "{0: {draw: 1}}", *flags)
        assert found == Rules(effects={0: {"draw": 1, "skip": "all"}, "wild": {}})

    @pytest.mark.parametrize(
        "text",
        [
            "{skip: }",
            "{skip: true}",
            "{skip: {skip: true}}",
            "{queen: {}}",
            "{5: {jump: 1}}",
            "[5]",
        ],
    )
    def test_a_mistake_gets_the_right_form(self, cli, here, text):
        ran = rules_of(cli, here, text)
        assert ran.status == 2 and "a.yaml, line 1: rules.effects" in ran.err
        assert "{skip: {skip: all}" in ran.err and ran.err.count("effects") == 2

    def test_a_folder_extends_under_its_effects_and_under_no_others(self, here):
        config = MATCH | {"rules": WILD_RULES}
        unolab.run(config, out="out", jobs=1)
        longer = unolab.run("out/config.yaml", settings={"rounds": 400}, out="out", jobs=1)
        assert longer.win_rates == unolab.run(config | {"rounds": 400}, jobs=1).win_rates
        other = config | {"rounds": 400, "rules": WILD_RULES | {"effects": {}}}
        with pytest.raises(InputError, match=r"rules\.effects\.0\.discard"):
            unolab.run(other, out="out", jobs=1)

    def test_the_command_that_replays_a_deal_has_the_same_rules(self, cli):
        config = unolab.match("random", "random", rules=WILD_RULES, rounds=2, jobs=1).config
        command = replay_command(["random"] * 2, 5, 1, config.rules, config)
        replayed = cli(*shlex.split(command)[1:], "--json").json
        assert replayed == unolab.replay("random", "random", rules=WILD_RULES, deal=5).summary

    def test_a_color_that_the_deck_lacks_cannot_have_been_named(self):
        rules, top = {"deck": {"colors": 2}}, {"top": "wild", "color": "blue"}
        for ask in (
            lambda: Game(rules=rules, start=top),
            lambda: unolab.advise("r1", rules=rules, **top),
            lambda: unolab.run({"experiment": "draw-odds", "rules": rules} | top),
        ):
            with pytest.raises(InputError, match=r"color.*no blue"):
                ask()


class TestSweeps:
    def swept(self, sweep, **keys):
        return unolab.run(MATCH | {"players": 4, "sweep": sweep}, jobs=1, **keys)

    def test_over_a_part(self):
        table = self.swept({"rules.effects.skip.skip": [0, 1, 3, "all"]}).table
        assert list(table["rules.effects.skip.skip"]) == [0, 1, 3, "all"]
        none, one, three, everyone = table["mean_turns"]
        assert len({none, one, three}) == 3 and three == everyone

    def test_over_whole_entries(self, here):
        entries = [{}, {"draw": 2, "skip": 1}]
        result = self.swept({"rules.effects.7": entries}, out="out")
        assert list(result.runs) == ["rules.effects.7={}", "rules.effects.7={draw: 2, skip: 1}"]
        assert unolab.run("out/config.yaml", jobs=1).table.equals(result.table)

    def test_a_label_names_a_rule_set_and_may_change(self, here):
        rules = {"effects": {Rank.SKIP: {}}}
        first = self.swept({"rules": [{"label": "Uno"}, rules, Rules(effects={1: {}})]}, out="out")
        assert list(first.table["rules"]) == ["Uno", "effects={skip: {}}", "paper effects.1={}"]
        named = [{"label": "Uno"}, rules | {"label": "Tame"}, {"effects": {1: {}}, "label": "Same"}]
        second = self.swept({"rules": named}, out="out")
        assert list(second.table["rules"]) == ["Uno", "Tame", "Same"]
        assert list(second.table["win_rate"]) == list(first.table["win_rate"])

    @pytest.mark.parametrize("label", [None, ["a"], "x" * 81])
    def test_a_label_is_one_short_text(self, label):
        with pytest.raises(InputError, match=r"sweep\.rules"):
            self.swept({"rules": [{"label": label}]})

    def test_a_tournament_gives_the_share_of_blocked_rounds_and_the_first_seats(self):
        config = {"strategies": ["random"], "rules": TINY | {"max_turns": 99}, "rounds": 400}
        result = unolab.run(config | {"sweep": {"rules.reshuffle": [False]}}, jobs=1)
        [run], [row] = result.runs.values(), result.table.to_dict("records")
        assert row["unfinished_share"] == run.unfinished / run.rounds_played > 0
        assert row["seat_0_win_rate"] == run.seat_win_rates[0].estimate
        settled = {"until_settled": True, "rounds": 10**6, "sweep": {"rules.reshuffle": [False]}}
        [share] = unolab.run(config | settled, jobs=1).table["own_table_unfinished_share"]
        assert share == pytest.approx(row["unfinished_share"], abs=4 * (0.25 / 200) ** 0.5)


class TestBlockedRounds:
    def test_they_are_told_without_a_warning(self, cli, here):
        (here / "a.yaml").write_text(json.dumps(MATCH | {"rules": BLOCKING}))
        ran = cli("run", "a.yaml")
        assert "Unfinished: " in ran.out and "Warning" not in ran.err + ran.out

    def test_a_limit_that_a_round_can_reach_is_still_warned_of(self):
        result = unolab.run(MATCH | {"rules": BLOCKING | {"max_turns": 2}}, jobs=1)
        assert "reached max_turns or were blocked" in result.warnings()[0]

    def test_their_lengths_are_true_ones(self):
        config = {"experiment": "lengths", "rules": BLOCKING, "players": 2, "rounds": 500}
        result = unolab.run(config, jobs=1)
        assert result.rows[0]["unfinished"] > 0 and result.warnings() == []
        assert result.distribution["survival"].iloc[-1] == 0


class TestStudies:
    @pytest.mark.parametrize("experiment", ["shortest", "large-hands", "draw-odds"])
    def test_those_with_a_model_of_the_cards_refuse_effects_by_name(self, experiment):
        with pytest.raises(InputError, match=r"rules\.effects"):
            unolab.run({"experiment": experiment, "rules": {"effects": {0: {"discard": True}}}})

    def test_the_theory_of_large_hands_holds_for_a_small_deck(self):
        config = {"experiment": "large-hands", "players": 2, "hand_sizes": 20_000, "rounds": 16}
        result = unolab.run(config | {"rules": {"deck": {"colors": 2, "highest": 6}}}, jobs=1)
        main_phase = result.theory["main_phase"]
        assert main_phase["fluid_limit"] == pytest.approx(main_phase["counting_law"], rel=1e-4)
        assert result.rows[0]["turns_per_card"] == pytest.approx(
            result.limits[0]["predicted"], rel=0.02
        )

    def test_a_league_varies_the_rules_as_it_did_before_there_was_reshuffle(self):
        luck = np.random.default_rng(1)
        division = Division(self_play=1, vary=0.5)
        fixtures = [_fixture(division, "", luck) for _ in range(20)]
        assert all(fixture.rules.reshuffle for fixture in fixtures)
        assert luck.integers(10**6) == 537332

    def test_records_account_for_every_card(self):
        record = unolab.record("random", "random", rules=WILD_RULES, rounds=100, jobs=1)
        events, cards = record.events, record.cards
        shuffled = events.query("action == 'shuffle'")["hand_size"].sum()
        assert (cards["source"] == "shuffled").sum() == shuffled > 0
        assert cards["source"].notna().all() and (events["action"] == "discard").any()


class TestTools:
    def told(self, hands, effect):
        start = {"hands": hands, "hand_sizes": [len(hand.split()) for hand in hands], "top": "r9"}
        replay = unolab.replay(
            "gaur-2p", "random", rules={"effects": {"skip": effect}}, start=start
        )
        return "\n".join(replay.transcript())

    def test_a_replay_tells_what_a_card_did(self):
        told = self.told(["rs r1 r2 b1", "y1"], {"discard": True, "hands": "shuffle", "draw": 1})
        assert "plays red skip; seat 0 discards red 1, red 2; all hands are shuffled" in told
        assert "[310]\n     seat 1 draws" in told
        told = self.told(["rs b1", "y1"], {"hands": "pass", "draw": 1, "skip": 1})
        assert "all hands move one seat on" in told and "seat 1 loses the turn and draws" in told

    def test_advice_names_only_the_decks_colors(self):
        advice = unolab.advise("wild r1", "y5", rules={"deck": {"colors": 2}}, rounds=10)
        assert {each.name for each in advice.options} == {"wild, naming red", "wild, naming yellow"}

    @pytest.mark.parametrize("how", ["swap", "pass", "shuffle"])
    def test_advice_names_no_color_for_a_hand_that_is_not_yet_seen(self, how):
        rules = {"effects": {"wild": {"hands": how}}}
        advice = unolab.advise("wild y1", "y5", others=[3, 3], rules=rules, rounds=10)
        assert {each.name for each in advice.options} == {"wild", "yellow 1"}

    def test_advice_knows_that_a_discard_wins(self):
        rules = {"effects": {0: {"discard": True}}}
        best = unolab.advise("r0 r1 r2", "r5", others=1, rules=rules, rounds=50).options[0]
        assert (best.name, best.win_chance.estimate) == ("red 0", 1)


class FondOfBlue(Strategy):
    def score_card(self, view, card):
        return view.effect(card).draw

    def score_color(self, view, color):
        return color == COLORS[-1]


class TestStrategies:
    def test_an_attack_goes_by_what_a_card_does(self):
        effects = {"draw_two": {}, "reverse": {"skip": 1}}
        game = arranged("r+2 rr | y1 | g1", "r9", effects=effects)
        assert preferred("gaur-2p", game) == moves("rr")

    def test_a_turn_is_chained_by_what_a_card_does(self):
        game = arranged("r5 rs r1 | y1", "r9", effects={"skip": {}, 5: {"skip": 1}})
        assert preferred("turn-chainer", game) == moves("r5")

    def test_the_turn_goes_to_the_partner_by_what_a_card_does(self):
        table = "r5 r6 r1 | y1 y2 y3 | g1 g2 g3 | b1 b2 b3 | y4 y5 y6 | g4 g5 g6"
        game = arranged(table, "r9", effects={5: {"skip": 2}, 6: {"skip": 1}}, teams=True)
        assert preferred("team-player", game) == moves("r5")

    def test_a_shuffle_ends_what_was_read_of_a_hand(self):
        effects = {5: {"hands": "shuffle", "skip": 1}}
        game = arranged("r2 r5 r6 | y1", "r9", stock="y3", effects=effects)
        assert ColorReader().holds(play(game, "r2 decline").view(), COLORS[0]) == -1
        view = play(game, "r5").view()
        assert view.history[-1].action == Action.SHUFFLE
        assert ColorReader().holds(view, COLORS[0]) == 0

    @pytest.mark.slow
    @pytest.mark.parametrize("players", [2, 4])
    def test_every_built_in_plays_under_them(self, players):
        listed = [each["name"] for each in unolab.list_strategies()]
        names = [name for name in listed if name.count("-") < 4] + ["gaur-2p", FondOfBlue()]
        for name in names:
            keys = {"players": players, "rules": WILD_RULES, "rounds": 60, "jobs": 1}
            assert unolab.match(name, "random", **keys).rounds == 60
