import io

import unolab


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
    lines = cli("play bluffer --players 3 --seed 1 --set", rules).out.splitlines()
    draws = [line for line in lines if line.startswith("bluffer") and " draws " in line]
    assert draws
    assert all(line.endswith(("card", "cards")) for line in draws if "Player draws" not in line)
    assert "turns." in lines[-2]


def test_a_person_follows_and_is_told_of_the_partner(cli, monkeypatch):
    rules = {"teams": True, "multiples": True}
    replay = unolab.replay("gaur-4p", "gaur-4p", rules=rules, seed=4)
    own = [m for m in replay.moves if m.seat == 0 and (m.decision == "play" or len(m.options) > 1)]
    assert "follow" in [move.decision for move in own]
    typing(monkeypatch, *(move.choice for move in own))
    shown = cli("play gaur-4p --seed 4 --set", "rules={teams: yes, multiples: yes}").out
    assert "Your partner is gaur-4p (seat 2)" in shown and "Player follows with" in shown
    first = "gaur-4p (seat 1)" if replay.winner % 2 else "You"
    assert f"{first} and gaur-4p (seat {2 + replay.winner % 2}) win after {replay.turns}" in shown


def test_a_hint_and_a_clean_exit(cli, monkeypatch):
    for ending in (["q"], []):
        typing(monkeypatch, "h", *ending)
        ran = cli("play --seed 2")
        assert ran.status == 0
        assert "chance of winning" in ran.out
        assert "play as expert, against expert." in " ".join(ran.out.split())
        assert "You left the table." in ran.out


def test_an_opponent_goes_by_the_name_that_was_typed(cli, monkeypatch):
    typing(monkeypatch, "q")
    shown = cli("play hold-first-best-attack-drift gaur-4p --seed 1").out
    assert "hold-first-best-attack-drift (seat 1) holds" in shown and "gaur-4p (seat 2)" in shown
    assert "gaur-2p" not in shown
