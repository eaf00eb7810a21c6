"""Matches, tournaments and tools under `teams`, against single tables."""

from itertools import product

import numpy as np
import pytest

import unolab
from unolab import Game, InputError

A, B, C, D = "loose-last-random-calm-drift", "team-player", "keeper", "turn-chainer"
TEAMS = {"teams": True}
CUT_SHORT = TEAMS | {"max_turns": 40}


def match(*names, rules=TEAMS, rounds=240, **keys):
    return unolab.match(*names, rules=rules, rounds=rounds, jobs=1, **keys)


def estimates(rates):
    return [rate.estimate for rate in rates]


@pytest.mark.parametrize(
    ("names", "players", "seating", "rotations"),
    [
        ((A, B), None, [A, B] * 2, 2),
        ((A, B), 4, [A, B] * 2, 2),
        ((A, B, A, B), None, [A, B] * 2, 2),
        ((A, B, C, D), None, [A, B, C, D], 4),
        ((A,), 4, [A] * 4, 2),
        ((A, B), 6, [A, B, B] * 2, 3),
        ((A, B, C), None, [A, B, C] * 2, 3),
        ((A, B, C, D), 8, [A, B, C, D] * 2, 4),
    ],
)
def test_names_are_one_a_team_or_one_a_seat(names, players, seating, rotations):
    result = match(*names, players=players, rounds=1)
    assert (result.strategies, result.rounds) == (seating, rotations)


@pytest.mark.parametrize(
    ("names", "keys", "message"),
    [
        (
            (A, B, C),
            {"players": 4},
            r"neither one for each team \(at most 2\) nor one for each seat \(4\)",
        ),
        ((A, B, C, D), {"players": 6}, "neither one for each team"),
        ((A,) * 7, {}, "neither one for each team"),
        ((A, B), {"players": 2}, "even number of players from 4, not 2"),
        ((A, B), {"players": 5}, "even number of players from 4, not 5"),
        ((A, B, C), {"until_decided": True}, "one strategy with one other"),
    ],
)
def test_a_table_that_is_not_clear_is_refused(names, keys, message):
    with pytest.raises(InputError, match=message):
        match(*names, **keys)


@pytest.mark.parametrize("names", [(A, C, D, "gaur-4p"), (A, C, C, "gaur-2p", D, A)])
def test_without_regard_for_partners_a_team_wins_what_its_seats_win(names):
    alone, together = match(*names, rules={}, rounds=1200), match(*names, rounds=1200)
    for rates in ("win_rates", "seat_win_rates"):
        own, shared = (
            np.rint(np.multiply(estimates(getattr(each, rates)), 1200))
            for each in (alone, together)
        )
        assert list(shared) == list(own + np.roll(own, len(names) // 2))
    assert together.mean_turns == alone.mean_turns


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ((A, B), {"rules": CUT_SHORT}),
        ((A, B, C, D), {"rules": CUT_SHORT, "until_decided": True}),
        ((A, B, B), {"rules": CUT_SHORT, "until_decided": True, "rotate": False}),
        ((A, B, C), {"rules": TEAMS | {"target_score": 150}}),
        ((A, B), {"rules": TEAMS, "start": {"hand_sizes": [7, 7, 1, 7]}, "rotate": False}),
    ],
)
def test_a_match_and_its_records_equal_single_games(names, keys):
    result = match(*names, rounds=48, settings={"sample_rounds": 12}, **keys)
    rounds = unolab.record(*names, rounds=48, jobs=1, **keys).rounds
    players, by_seat, by_name = len(result.strategies), [], []
    for row in rounds.to_dict("records"):
        game = Game(players, keys["rules"], deal=row["deal"], start=keys.get("start"))
        game.play_out(*(row[f"seat_{seat}"] for seat in range(players)))
        assert [row["winner_seat"], row["partner_seat"]] == (game.winners or [None, None])
        if game.winners:
            assert row["partner"] == row[f"seat_{(game.winner + players // 2) % players}"]
        by_seat.append([s in game.winners if game.winners else 2 / players for s in range(players)])
        by_name.append(np.roll(by_seat[-1], -row["rotation"]))
    assert estimates(result.seat_win_rates) == pytest.approx(np.mean(by_seat, axis=0))
    assert estimates(result.win_rates) == pytest.approx(np.mean(by_name, axis=0))
    won = np.array(by_name)[:, 0] == 1
    assert result.sample_win_rates == pytest.approx(won.reshape(4, 12).mean(axis=1))


def test_until_decided_measures_against_a_teams_share():
    keys = {"players": 6, "until_decided": True, "rounds": 30_000, "margin": 0.02}
    assert match(A, A, **keys).verdict == "equal"
    assert match(A, B, **keys).headline.startswith(f"{A} + {A} is worse than 2 teams of {B} + {B}")


@pytest.mark.parametrize("players", [4, 6])
@pytest.mark.parametrize("mode", [{}, {"until_settled": True}, {"tables": "all"}])
def test_a_cell_of_a_tournament_is_the_match_of_its_teams(players, mode):
    """Until settled, these rounds leave room only for the survey."""
    keys = {"strategies": [A, B], "baseline": A, "players": players, "rules": CUT_SHORT}
    result = unolab.run(keys | mode, rounds=61, jobs=1)
    matches = {
        pair: match(*pair, players=players, rules=CUT_SHORT, rounds=61)
        for pair in product([A, B], repeat=2)
    }
    for pair, played in matches.items():
        assert result.win_rate(*pair).estimate == pytest.approx(played.win_rates[0].estimate)
        assert result.summary["rounds"] == played.rounds
    if "tables" not in mode:
        seats = np.mean([estimates(played.seat_win_rates) for played in matches.values()], axis=0)
        assert estimates(result.seat_win_rates) == pytest.approx(seats)
    assert result.unfinished and f"With {players // 2} teams of two" in result.headline


@pytest.mark.parametrize("players", [4, 6])
def test_a_sweep_settles_with_and_without_teams(players):
    keys = {"strategies": [A, B], "players": players, "until_settled": True, "tolerance": 0.01}
    swept = unolab.run(keys | {"sweep": {"rules.teams": [False, True]}}, jobs=1).table
    assert list(swept["equilibrium"]) == [B, B] and swept["settled"].all()
    shares = swept["own_table_seat_0_win_rate"] * players
    assert list(shares.round()) == [1, 2]


def test_a_replay_names_both_winners(cli):
    rules = TEAMS | {"multiples": True}
    found = unolab.replay(A, B, rules=rules, deal=2)
    game = Game(4, rules, deal=2)
    assert [game.play_out(A, B), (game.winner + 2) % 4] == game.winners == found.winners
    shown = cli(f"replay {A} {B} --deal 2 --set", "rules={teams: yes, multiples: yes}").out
    assert f"wins with seat {found.winners[1]} (" in shown and " follows with " in shown


@pytest.mark.parametrize(
    "line",
    [
        "run psro",
        "run shortest --set players=4",
        "reproduce four-player",
        "reproduce equilibrium",
    ],
)
def test_what_cannot_honour_teams_names_them(cli, line):
    ran = cli(line, "--set", "rules.teams=true")
    assert ran.status == 2 and "teams" in ran.err
