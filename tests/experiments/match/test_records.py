"""`record`, and the files of `--records`, `--events` and `--cards`."""

from collections import Counter
from functools import cache

import pandas as pd
import pytest
from hypothesis import given

import unolab
from support.rule_sets import examples, seeds, tables
from support.whims import Whimsical
from unolab.engine.cards import CARDS
from unolab.engine.drivers import recording
from unolab.experiments.match import file_formats, records
from unolab.strategies.framework.lineup import Lineup

DUEL = ("gaur-2p", "random")


def rows(frame, **where):
    for column, value in where.items():
        frame = frame[frame[column] == value]
    return list(frame.itertuples())


def final_hands(events, cards, players, rules):
    """Cards received less cards played, checked against each event's hand size."""
    hands, taken, direction = [Counter() for _ in range(players)], iter(cards), 1
    for card in (next(taken) for each in cards if each.source == "dealt"):
        hands[card.seat][card.card] += 1
    turned, shuffled = False, Counter()  # A card reverses play after it has moved any hands.
    for event in events:
        if event.action == "shuffle":
            if not shuffled.total():
                dealt = [next(taken) for _ in range(sum(hand.total() for hand in hands))]
                assert {card.source for card in dealt} == {"shuffled"}
                shuffled = Counter(range(players))
            shuffled[event.seat] -= 1
            hands[event.seat] = Counter(card.card for card in dealt if card.seat == event.seat)
        for card in (next(taken) for _ in range(event.count)):
            source = "drawn" if event.action == "draw" else "penalty"
            assert (card.turn, card.seat, card.source) == (event.turn, event.seat, source)
            hands[card.seat][card.card] += 1
        if event.action in ("play", "discard"):
            hands[event.seat][event.card] -= 1
        if event.action in ("open", "play"):
            direction, effect = -direction if turned else direction, rules.effect(CARDS[event.face])
            turned = effect.reverse and (event.action == "play" or effect.when_first)
        if event.action == "swap" and event.other < 0:
            hands = hands[-direction:] + hands[:-direction]
        elif event.action == "swap":
            hands[event.seat], hands[event.other] = hands[event.other], hands[event.seat]
        assert hands[event.seat].total() == event.hand_size
    assert next(taken, None) is None
    return hands


@examples(15)
@given(tables(), seeds)
def test_it_agrees_with_match_and_replay(table, seed):
    rules, players = table
    keys = {"players": players, "rules": rules, "seed": seed}
    seating = Whimsical(), "gaur-2p"
    with pytest.MonkeyPatch.context() as patch:  # comparing with Python is tested elsewhere
        patch.setattr("unolab.experiments.framework.execution.runner.checked_lineup", unchecked)
        rounds, events, cards = unolab.record(*seating, **keys, rounds=20, jobs=1)
        result = unolab.match(*seating, **keys, rounds=20, jobs=1)
    tally = result.ledger["match"]
    assert (len(rounds), rounds.turns.sum()) == (result.rounds, tally["turns"].sum())
    assert rounds.winner.isna().sum() == result.unfinished
    sides = rules.sides(players)
    by_side = Counter(rounds.winner_seat.dropna() % sides)
    wins = tally["seat_wins"].sum(axis=0)
    assert [by_side[side] for side in range(sides)] == [wins[s::sides].sum() for s in range(sides)]

    last = rounds.iloc[-1]
    here = {"deal": last.deal, "rotation": last.rotation}
    names = [last[f"seat_{seat}"] for seat in range(players)]
    seated = [Whimsical() if name == "whimsical" else name for name in names]
    replay = unolab.replay(*seated, **keys, deal=int(last.deal))
    winner = None if pd.isna(last.winner_seat) else last.winner_seat
    assert (replay.winner, replay.turns) == (winner, last.turns)
    assert all(event.strategy == names[event.seat] for event in rows(events, **here))
    assert [(m.round, m.seat, m.choice) for m in replay.moves if is_shown(m)] == [
        (e.round, e.seat, e.card if e.action == "play" else e.color)
        for e in rows(events, **here)
        if e.action in ("play", "color")
    ]

    game = unolab.Game(**keys, deal=int(last.deal))
    for move in replay.moves:
        game.apply(move.choice)
    for number in range(replay.moves[-1].round + 1):
        now = here | {"round": number}
        hands = final_hands(rows(events, **now), rows(cards, **now), players, rules)
    assert [+hand for hand in hands] == [Counter(map(str, game.hand(s))) for s in range(players)]


@cache
def lineup_of(entrants):
    return Lineup(dict(entrants))


def unchecked(entrants, *_):
    return lineup_of(tuple(entrants.items()))


def is_shown(move):
    return (
        move.choice not in ("draw", "keep", "accept", "challenge", "stop")
        and move.decision != "swap"
    )


def test_files_hold_the_frames_for_any_jobs(cli, here, monkeypatch):
    monkeypatch.setattr(file_formats, "ROW_GROUP", 5000)
    frames = unolab.record(*DUEL, rounds=400, rules={"max_turns": 50}, jobs=1)
    line = "match gaur-2p random --rounds 400 --set rules.max_turns=50"
    for kind in ("csv", "parquet"):
        for jobs in (1, 3):
            files = [f"--{flag} {flag}{jobs}.{kind}" for flag in ("records", "events", "cards")]
            assert cli(f"{line} --jobs {jobs} {' '.join(files)}").status == 0
    for flag, frame in zip(("records", "events", "cards"), frames, strict=True):
        plain = frame.to_csv(index=False, lineterminator="\n")
        for jobs in (1, 3):
            assert (here / f"{flag}{jobs}.csv").read_text().splitlines() == plain.splitlines()
            assert pd.read_parquet(f"{flag}{jobs}.parquet").equals(frame)
    assert frames.rounds.winner.isna().any()
    assert frames.events.memory_usage().sum() < 48 * len(frames.events)


def test_columns_that_must_grow_again_and_again_keep_their_rows(monkeypatch):
    plain = unolab.record(*DUEL, rounds=200, jobs=1)
    monkeypatch.setattr(records, "MOST_GROWTH", 1.2)
    monkeypatch.setattr("unolab.experiments.match.frames.CHUNK_ROWS", 500)
    assert all(map(pd.DataFrame.equals, unolab.record(*DUEL, rounds=200, jobs=2), plain))


def test_a_log_that_runs_out_of_room_grows_or_is_refused(monkeypatch):
    def record():
        return unolab.record(*DUEL, rounds=40, jobs=1)

    plain = record()
    monkeypatch.setattr(recording, "USUAL_ENTRIES", 1)
    assert all(map(pd.DataFrame.equals, record(), plain))
    monkeypatch.setattr(recording, "MAX_ENTRIES", 10)
    with pytest.raises(unolab.InputError, match="deal 0 is too long to record"):
        record()


def test_what_would_not_fit_in_memory_is_refused():
    with pytest.raises(unolab.InputError, match=r"GB.* --events FILE --cards FILE"):
        unolab.record(*DUEL, rounds=10**10, jobs=1)


def test_until_decided_records_the_rounds_that_decided():
    rounds = unolab.record(*DUEL, until_decided=True, jobs=1).rounds
    assert len(rounds) == unolab.match(*DUEL, until_decided=True, jobs=1).rounds


def test_files_appear_whole_or_not_at_all(here):
    def interrupt(label, done, total):
        if label == "Recording" and done > 3:
            raise KeyboardInterrupt

    (here / "c.csv").write_text("earlier")
    files = {"events": "e.parquet", "cards": "c.csv", "overwrite": True}
    with pytest.raises(KeyboardInterrupt):
        unolab.match(*DUEL, rounds=100, jobs=1, progress=interrupt, **files)
    assert {path.name: path.read_text() for path in here.iterdir()} == {"c.csv": "earlier"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--events e.xlsx", "must end in .csv or .parquet"),
        ("--records r.xlsx", "must end in .csv or .parquet"),
        ("--records r.csv.gz", "must end in .csv or .parquet"),
        ("--records rounds", "must end in .csv or .parquet"),
        ("--events e.csv --cards ./e.csv", "named twice"),
        ("--cards gone/c.csv", "a folder that exists"),
        ("--cards c.parquet", "needs the extra `parquet`"),
        ("--events e.csv --set rules.max_turns=2e6", "no history to record"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_play(cli, monkeypatch, flags, message):
    monkeypatch.setattr("unolab.experiments.match.files.find_spec", lambda name: None)
    ran = cli(f"match gaur-2p random --rounds 1e12 {flags}")
    assert (ran.status, ran.err.count("\n")) == (2, 1) and message in ran.err


@pytest.mark.parametrize("rules", [{}, {"teams": True}, {"target_score": 100}])
def test_no_integer_column_can_wrap_round(here, rules):
    files = {flag: f"{flag}.parquet" for flag in ("records", "events", "cards")}
    frames = unolab.record(*DUEL, players=4, rules=rules, rounds=8, **files)
    for frame in (*frames, *map(pd.read_parquet, files.values())):
        assert min(kind.itemsize for kind in frame.select_dtypes("integer").dtypes) >= 4
    cards = frames.cards
    exact = [seat * 54 + face for seat, face in zip(cards.seat, cards.face, strict=True)]
    assert list(cards.seat * 54 + cards.face) == exact and max(exact) > 127


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("gaur-2p", "gaur-2p"),
        ("hold-first-best-attack-drift", "hold-first-best-attack-drift"),
        ({"name": "gaur-2p", "label": "Our best"}, "Our best"),
    ],
)
def test_a_strategy_has_one_name_in_frames_files_and_result(here, no_report, typed, name):
    frames = unolab.record(typed, "random", rounds=40, out="out", records="r.csv")
    result, names = unolab.load("out"), [name, "random"]
    assert (frames.rounds.winner == name).mean() == result.win_rates[0].estimate
    for column in (frames.events.strategy, frames.rounds.seat_1, pd.read_csv("r.csv").winner):
        assert set(column) == set(names)
    assert list(pd.read_csv("out/results.csv").strategy) == names
    assert result.strategies == result.summary["strategies"] == names
    assert result.headline.startswith(f"{name} ")
    assert [row[0] for row in result.sections()[0].table.rows] == names


def test_a_label_stays_text_in_a_csv_file(here):
    unolab.match({"name": "gaur-2p", "label": '=A1,"é"'}, "random", rounds=2, records="r.csv")
    assert list(pd.read_csv("r.csv").seat_0) == ['\'=A1,"é"', "random"]


def test_a_record_keeps_within_a_containers_memory(here, monkeypatch):
    (here / "unlimited").write_text("max\n")
    (here / "limit").write_text("300000\n")
    limits = "unolab.experiments.match.records.CONTAINER_LIMITS"
    monkeypatch.setattr(limits, ["missing", "unlimited"])
    assert len(unolab.record("gaur-2p", "random", rounds=1000).rounds) == 1000
    monkeypatch.setattr(limits, ["missing", "limit"])
    with pytest.raises(unolab.InputError, match="third of the memory"):
        unolab.record("gaur-2p", "random", rounds=1000)
