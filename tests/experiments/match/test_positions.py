"""`start` and `rotate` in matches, tournaments, replays and folders."""

import re
import shlex

import pytest

import unolab

START = {"hands": ["wild, +4", ""], "hand_sizes": [7, 3], "top": "b-wild"}
DUEL = ("gaur-2p", "random")


def test_without_rotation_a_deal_is_the_first_of_its_rotations():
    rotated = unolab.record(*DUEL, start=START, rounds=600, jobs=1).rounds.query("rotation == 0")
    fixed = unolab.match(
        *DUEL, start=START, rotate=False, settings={"sample_rounds": 100}, rounds=300
    )
    won = (rotated.winner_seat == 0).to_numpy(float)
    assert (fixed.rounds, fixed.win_rates[0].estimate) == (300, won.mean())
    assert fixed.win_rates == fixed.seat_win_rates
    assert fixed.sample_win_rates == list(won.reshape(3, 100).mean(axis=1))


def test_until_decided_gives_each_fixed_seat_its_own_rate():
    keys = {"players": 3, "start": {"hand_sizes": [5, 1, 9]}, "rotate": False, "jobs": 1}
    decided = unolab.match("random", **keys, until_decided=True, rules={"max_turns": 30})
    plain = unolab.match("random", **keys, rounds=decided.rounds, rules={"max_turns": 30})
    assert decided.verdict == "worse" and decided.unfinished
    for early, fixed in zip(decided.win_rates, plain.win_rates, strict=True):
        assert early.estimate == pytest.approx(fixed.estimate) and early.low < fixed.low


def test_a_tournament_plays_both_seats_of_the_position():
    match = unolab.match(*DUEL, start=START, rounds=2000, jobs=1)
    tournament = unolab.run({"strategies": list(DUEL), "start": START, "rounds": 2000}, jobs=1)
    assert match.win_rates[0].estimate == tournament.win_rate(*DUEL).estimate
    assert match.win_rates != unolab.match(*DUEL, rounds=2000, jobs=1).win_rates


def test_a_folder_belongs_to_its_position_however_that_is_typed(here, no_report):
    def play(**keys):
        return unolab.match(*DUEL, rounds=64, jobs=1, **keys)

    first = play(start=START, out="a")
    retyped = {
        "hands": [["W4", unolab.Card(4, 13)], None],
        "hand_sizes": "7,3",
        "top": "w",
        "colour": "B",
    }
    again = play(start=retyped, out="a")
    assert unolab.load("a").win_rates == again.win_rates == unolab.run("a/config.yaml").win_rates
    others = play(), play(start=START | {"top": "g-wild"}), play(rules=first.config.rules)
    assert len({each.summary["fingerprint"] for each in (first, again, *others)}) == 3
    for keys in ({}, {"start": START | {"hand_sizes": [7, 4]}}, {"start": START, "rotate": False}):
        with pytest.raises(unolab.InputError, match=r"another run: its (start|rotate)"):
            play(out="a", **keys)


def test_the_output_names_what_is_unusual(cli):
    line = "match gaur-2p random --rounds 10 -j 1"
    shown = cli(line, "--no-rotate", "--start", "{top: r3}", "--set", "rules.hand_size=5").out
    words = " ".join(shown.split())
    assert "hand_size=5" in words and "red 3 is on top" in words and "stays in its seat" in words
    assert "Table" not in cli(line).out


def test_the_printed_replay_starts_from_the_position(cli, plugin):
    file = plugin("""
        @register
        def frail(view, card):
            return 1 / (view.next_hand_size - 3)
    """)
    start = "{hands: ['wild, r1, r2', ''], hand_sizes: [7, 3], top: r-wild}"
    ran = cli(f"match frail random --no-rotate --interpret -j 1 --plugin {file}", "--start", start)
    replay = cli("", *shlex.split(re.search("To see that deal: unolab (.*)", ran.err)[1]))
    assert "First card: wild" in replay.out and "ZeroDivisionError" in replay.err
