"""Logs with a row per game, and the rule that a column of results is never guessed."""

import io

import pandas as pd
import pytest

import unolab

# The player, the opponent and the winner. Ant scores 3.5 of 4 against bee, and cat loses all.
GAMES = [
    ("ant", "bee", "ant"),
    ("bee", "ant", "ant"),
    ("cat", "ant", "ant"),
    ("ant", "bee", None),
    ("bee", "cat", "bee"),
    ("bee", "ant", "ant"),
]


def log(header, row):
    """`row` makes a line from a game's number, its players, its winner and the player's share."""
    lines = [
        row(number, one, other, winner or "draw", 0.5 if winner is None else int(winner == one))
        for number, (one, other, winner) in enumerate(GAMES)
    ]
    return "\n".join([header, *lines]) + "\n"


LOGS = {
    "a winner": log("p1,p2,winner", lambda n, a, b, w, s: f"{a},{b},{w}"),
    "numbers that are no results": log(
        "matchup_id,player_a,player_b,judge,score,result",
        lambda n, a, b, w, s: f"{n},{a},{b},j1,{90 - n},{w}",
    ),
    "the winner first, in capitals": log(
        "Winner;Left;Right;Turns", lambda n, a, b, w, s: f"{w.upper()};{a};{b};{n},5"
    ),
    "the winner's side": log(
        "model_a\tmodel_b\twinner",
        lambda n, a, b, w, s: f"{a}\t{b}\t" + {1: "model_a", 0: "model_b", 0.5: "tie"}[s],
    ),
    "chess results": log(
        "Round,Black,White,Result",
        lambda n, a, b, w, s: f"{n},{b},{a}," + {1: "1-0", 0: "0-1", 0.5: "½-½"}[s],
    ).replace("Round", "Board"),
    "letters": log("deck,vs,outcome", lambda n, a, b, w, s: f"{a},{b},{'LDW'[int(2 * s)]}"),
    "words": log(
        "deck,vs,result", lambda n, a, b, w, s: f"{a},{b}," + {1: "Won", 0: "Lost", 0.5: "Tie"}[s]
    ),
    "ones and zeros": log("player,opponent,won", lambda n, a, b, w, s: f"{a},{b},{s}"),
    "a winner and a loser beside the players": log(
        "player,opponent,winner,loser",
        lambda n, a, b, w, s: f"{a},{b},{w}," + {1: b, 0: a, 0.5: "draw"}[s],
    ),
    "a title and a note": "Our games, spring\n\n"
    + log("home,away,winner", lambda n, a, b, w, s: f"{a},{b},{w}")
    + "Kept by hand\n",
}


@pytest.fixture
def solve(tmp_path):
    def solve(text, **options):
        (tmp_path / "log.csv").write_text(text, encoding="utf-8")
        return unolab.solve(tmp_path / "log.csv", **options)

    return solve


def holds_the_games(solution):
    games = {frozenset(pair[:2]): pair[2] for pair in solution.pairs.to_numpy()}
    return (
        solution.equilibrium == {"ant": 1}
        and solution.payoffs.loc["ant", "bee"] == 3.5 / 4
        and games[frozenset(["ant", "bee"])] == 4
        and not solution.certificate.settled
    )


@pytest.mark.parametrize("text", LOGS.values(), ids=LOGS)
def test_a_log_is_read_with_no_flag(solve, text):
    assert holds_the_games(solve(text)) and "a row per game" in solve(text).reading


def test_no_flag_makes_another_column_the_result(solve):
    text = LOGS["numbers that are no results"]
    assert holds_the_games(solve(text, values="percent", average=True))


def test_a_frame_is_a_log_too():
    assert holds_the_games(unolab.solve(pd.read_csv(io.StringIO(LOGS["a winner"]))))


@pytest.mark.parametrize("header", ["WINNER,LOSER", "winner_name,loser_name,winner_rank"])
def test_winners_and_losers_are_read(solve, header):
    games = ["ant,bee", "ant,cat", "bee,cat", "cat,ant", "ant,cat"]
    more = ",7" if "rank" in header else ""
    solution = solve("\n".join([header, *(game + more for game in games)]))
    assert solution.equilibrium == {"ant": 1}
    assert solution.payoffs.loc["ant", "cat"] == pytest.approx(2 / 3)


def test_three_games_among_numbered_players_are_no_matrix(solve):
    with pytest.raises(unolab.InputError, match="--column"):
        solve("p1,p2,score\n1,2,40\n1,3,80\n2,3,30", values="percent", average=True)


def test_names_may_differ_only_in_case(solve):
    assert solve("p1,p2,winner\nANT,ant,ant\nant,ANT,ant").payoffs.loc["ant", "ANT"] == 1


def test_the_loser_may_come_first(solve):
    assert solve("loser,winner\nant,bee\nant,bee\nbee,ant").equilibrium == {"bee": 1}


def test_games_at_home_and_away_are_not_taken_for_the_same(solve):
    assert solve("home,away,winner\nant,bee,ant\nbee,ant,ant").pairs["games"][0] == 2
    assert solve("player,opponent,result\nant,bee,win\nbee,ant,loss").pairs["games"][0] == 1


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (log("p1,p2,victor", lambda n, a, b, w, s: f"{a},{b},{w}"), "victor"),
        (log("left,right,points,id", lambda n, a, b, w, s: f"{a},{b},{s},{n}"), "points"),
    ],
)
def test_an_unknown_heading_needs_the_flag(solve, text, column):
    for options in {}, {"values": "percent", "average": True}:
        with pytest.raises(unolab.InputError, match="--column"):
            solve(text, **options)
    assert holds_the_games(solve(text, column=column))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOGS["a winner"].replace("draw", "dog"), "line 5.*must name one of the row"),
        (LOGS["a winner"].replace("draw", ""), "line 5.*must name one of the row"),
        (LOGS["a winner"].replace("draw", "cat"), "line 5.*must name one of the row"),
        (LOGS["a winner"].replace("bee,cat,bee", "bee,,bee"), "line 6.*lacks a name"),
        ("p1,p2,winner\nant,bee,1\nbee,ant,2", "line 2.*must name one of the row"),
        ("p1,p2,result\n0,1,1\n1,0,1", "may name the winner"),
        ("p1,p2,p3,winner\nant,bee,cat,ant\nbee,cat,ant,bee", "two sides"),
    ],
)
def test_a_game_that_is_not_clear_is_refused(solve, text, message):
    with pytest.raises(unolab.InputError, match=message):
        solve(text, average=True, unplayed=0.5)


@pytest.mark.parametrize("name", ["rounds.csv", "rounds.parquet"])
def test_the_records_of_a_match_give_its_win_rate(cli, name):
    played = cli(
        "match gaur-2p random --rounds 400 --set rules.max_turns=40 --json --records", name
    )
    assert played.json["unfinished"] > 0
    for flags in "", "--average":
        summary = cli(f"solve {name} --json {flags}").json
        assert summary["equilibrium"] == {"gaur-2p": 1} and summary["pairs"][0]["games"] == 400
        rate = summary["ranking"][0]["mean_win_rate"]
        assert rate == pytest.approx(played.json["win_rates"][0]["estimate"])


@pytest.mark.parametrize("more", ["--players 3", "--players 3 --set rotate=false"])
def test_the_records_of_three_players_are_refused(cli, more):
    assert cli(f"match gaur-2p random --rounds 60 --records rounds.csv {more}").status == 0
    refused = cli("solve rounds.csv")
    assert refused.status == 2 and "two sides" in refused.err


@pytest.mark.parametrize("mark", ",.")
def test_counts_that_may_be_thousands_or_decimals_are_refused(solve, mark):
    text = "a;b;wins;losses\nant;bee;1,000;1,500\nant;cat;2,000;1,000\nbee;cat;1,500;2,000\n"
    with pytest.raises(unolab.InputError, match=f"'1{mark}000' may have a separator of thousands"):
        solve(text.replace(",", mark))


def test_counts_with_three_decimals_are_read_if_one_cannot_be_thousands(solve):
    text = "a;b;wins;losses\nant;bee;12.000;0.000\nant;cat;0.500;7.500\nbee;cat;3.000;2.000\n"
    assert "25 games" in solve(text).reading
