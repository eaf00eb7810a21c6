"""`tables: all` against matches, and as an ordinary run."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unolab
from unolab.experiments.analysis.sample import Sample
from unolab.experiments.analysis.symmetric import against, regret
from unolab.experiments.tournament import seatings
from unolab.experiments.tournament.all_tables import held_out

THREE = ["gaur-4p", "gaur-2p", "loose-last-random-calm-drift"]
FOUR_SEATS = {"players": 4, "tables": "all", "strategies": THREE, "rounds": 1001, "seed": 3}


def play(out=None, jobs=1, **changes):
    return unolab.run(FOUR_SEATS | changes, out=out, jobs=jobs)


def numbers(result):
    return result.summary | {"simulation_seconds": 0}, result.tables.to_dict()


@pytest.fixture(scope="module")
def result():
    return play(rounds=20_000)


@pytest.mark.parametrize(
    ("players", "strategies", "table"),
    [
        (4, THREE, {}),
        (3, [*THREE[:2], "random"], {"rules": {"max_turns": 40, "seven_zero": True}}),
        (6, THREE[1:], {"rules": {"max_turns": 50}}),
        (3, THREE[1:], {"rules": {"target_score": 100}}),
        (6, ["team-player", *THREE[1:]], {"rules": {"teams": True, "max_turns": 50}}),
        (3, THREE[1:], {"start": {"hand_sizes": [2, 7, 5]}}),
    ],
)
def test_each_row_equals_the_match_of_its_seating(players, strategies, table):
    result = play(players=players, strategies=strategies, rounds=390, **table)
    sides = result.config.rules.sides(players)
    seats, met = range(sides), set()
    for row in result.tables.to_dict("records"):
        seating = [row[f"seat_{seat}"] for seat in seats]
        match = unolab.match(*seating, rounds=390, seed=3, jobs=1, **table)
        assert (row["rounds"], row["unfinished"]) == (match.rounds, match.unfinished)
        turned = [tuple(seating[seat:] + seating[:seat]) for seat in seats]
        for seat, rate, (own, *others) in zip(seats, match.win_rates[:sides], turned, strict=True):
            assert result.win_rate(own, table=others) == rate
            ends = [row[f"{end}_{seat}"] for end in ("win", "low", "high")]
            assert ends == pytest.approx([rate.estimate, rate.low, rate.high], abs=1e-12)
        assert met.isdisjoint(turned)
        met.update(turned)
    assert met == set(product(result.strategies, repeat=sides))
    assert len(result.tables) == result.summary["seatings"]
    assert bool(result.unfinished) == ("max_turns" in table.get("rules", {}))


@pytest.mark.parametrize("strategies", [THREE, ["random", *THREE]])
def test_its_fields_are_those_of_an_ordinary_tournament(strategies):
    shared = {"strategies": strategies, "rules": {"max_turns": 50}}
    everything, fields = play(**shared), play(**shared, tables="fields")
    pd.testing.assert_frame_equal(everything.payoffs, fields.payoffs)
    pd.testing.assert_frame_equal(everything.fields, fields.fields)
    for own, field in [("gaur-2p", "random"), ("random", "gaur-4p")]:
        expected = fields.win_rate(own, field)
        assert everything.win_rate(own, table=[field] * 3) == expected
        assert fields.win_rate(own, table=[field] * 3) == expected


def test_random_tables_and_neighbors_are_means_over_seatings(result):
    names = result.strategies
    rates = {
        (own, *others): result.win_rate(own, table=others).estimate
        for own, *others in product(names, repeat=4)
    }
    assert result.payoff_tensor.ravel() == pytest.approx(list(rates.values()))
    found = result.ranking.merge(result.neighbors).set_index("strategy")
    for name in names:
        own, left, _, right = (
            np.mean([rate for cell, rate in rates.items() if cell[seat] == name])
            for seat in range(4)
        )
        columns = ["win_rate_at_random_table", "left", "right", "left_minus_right"]
        expected = [own, left - 0.25, right - 0.25, left - right]
        assert list(found.loc[name, columns]) == pytest.approx(expected)
    weak = found.loc[names[2]]
    assert weak["win_rate_at_random_table_high"] < 0.25 and weak["right_low"] > 0


def test_the_equilibrium_of_a_run(result):
    assert set(result.equilibrium) <= set(result.strategies[:2])
    assert 0 <= result.regret.low <= result.regret.estimate <= result.regret.high < 0.02
    assert result.win_rate_vs_baseline.low > 0.3


def test_the_headline_names_the_rivals_that_are_still_in_doubt():
    assert "may do better" in play(strategies=THREE[:2], rounds=400).headline
    assert "may do better" not in play(strategies=THREE[1:], rounds=4000).headline


def simulated(chances, random, deals=40):
    """Blocks of a game of three in which each cell's winner is drawn by these chances."""
    wins = np.zeros((64, *chances.shape))
    for cell in np.ndindex(chances.shape):
        turned = [cell[side:] + cell[:side] for side in range(3)]
        won = random.multinomial(deals, [chances[each] for each in turned], size=64)
        for side, each in enumerate(turned):
            wins[(slice(None), *each)] += won[:, side]
    return wins, Sample("abc", wins[:, :, :, 0], np.full(64, 3.0 * deals), players=3)


def test_the_regret_on_held_out_blocks_covers_the_true_one():
    beats = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]]) / 100
    chances = 1 / 3 + beats[:, :, None] + beats[:, None, :]
    random, runs, covered = np.random.default_rng(1), 100, 0
    for _ in range(runs):
        found = held_out(*simulated(chances, random))
        assert against(chances, found.weights) @ found.weights == pytest.approx(1 / 3)
        covered += found.regret.low <= regret(chances, found.weights) <= found.regret.high
        assert found.regret.estimate > 1e-6  # as it would not be on the blocks that were solved
    assert covered / runs >= 0.95 - 2 * (0.95 * 0.05 / runs) ** 0.5


def test_one_strategy_twins_and_one_deal():
    alone = play(strategies=["gaur-2p"], players=10, rounds=200)
    assert list(alone.equilibrium.values()) == [1] and alone.regret.high == 0
    twin = {"name": "keeper"}
    twins = play(strategies=[twin | {"grid": {"danger": [2, 3]}}], players=3, rounds=300)
    assert list(twins.equilibrium.values()) == pytest.approx([0.5, 0.5])
    assert play(rounds=1).summary["regret"] == {"estimate": None, "low": 0, "high": 0.75}


def test_more_rounds_and_strategies_play_only_what_is_new(here, no_report, monkeypatch):
    rules, cells = {"max_turns": 60}, []
    play("out", rules=rules, strategies=THREE[2:], rounds=300)
    play("out", rules=rules, strategies=THREE[2:], baseline="gaur-2p")

    def counting(rules, players, seed, deals, deciders, sets, plain=seatings.play_all_seatings):
        cells.append(len(deals) * np.prod(list(map(len, sets))))
        return plain(rules, players, seed, deals, deciders, sets)

    with monkeypatch.context() as patch:
        patch.setattr(seatings, "play_all_seatings", counting)
        grown = play("out", jobs=2, rules=rules)
    assert 251 * (3**4 - 1) <= sum(cells) < 251 * (3**4 - 1) + 10  # a block is played again
    assert numbers(grown) == numbers(play(rules=rules)) == numbers(unolab.load("out"))
    with pytest.raises(unolab.InputError, match="its tables is 'all', not 'fields'"):
        play("out", rules=rules, tables="fields")


def test_an_interrupted_run_resumes(here, no_report):
    def interrupt(label, done, total):
        if done > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        unolab.run(FOUR_SEATS, out="out", jobs=1, progress=interrupt)
    assert Path("out/checkpoint.npz").exists()
    assert numbers(play("out")) == numbers(play())


def test_a_users_strategy_plays_alike_interpreted_and_is_named_if_it_fails():
    def high(view, card):
        return card.points

    def brittle(view, card):
        return 1 // (view.turn < 9)

    small = {"players": 3, "rounds": 30, "strategies": ["gaur-2p", high]}
    assert numbers(play(**small, interpret=True)) == numbers(play(**small))
    with pytest.raises(unolab.StrategyError, match=r"(?s)brittle.*unolab replay"):
        play(strategies=["gaur-2p", brittle], interpret=True)


def test_the_command_writes_the_tables_and_a_report(cli):
    Path("few.yaml").write_text(f"players: 3\nrounds: 600\nstrategies: {THREE[:2]}")
    ran = cli("run few.yaml --tables all -j 1")
    assert "on the left" in ran.out and "its regret is" in " ".join(ran.out.split())
    folder = Path("results/few")
    tables = pd.read_csv(folder / "tables.csv")
    assert len(tables) == 4 and list(tables.filter(like="win_").sum(axis=1)) == pytest.approx(
        [1] * 4
    )
    assert (folder / "figures/neighbors.png").exists()
    assert "Equilibrium" in (folder / "report.html").read_text()
    summary = unolab.load(folder).summary
    assert sum(summary["equilibrium"].values()) == pytest.approx(1)
    assert set(summary["regret"]) == {"estimate", "low", "high"}


def test_a_sweep_over_players_begins_with_the_ordinary_tournament():
    sweep = play(sweep={"players": [2, 3]})
    two, three = sweep.runs.values()
    assert two.summary["ranking"] == play(players=2, tables="fields").summary["ranking"]
    assert two.win_rate("gaur-2p", table=["gaur-4p"]) == two.win_rate("gaur-2p", "gaur-4p")
    assert sweep.table["regret_high"][1] == three.regret.high
    assert sweep.table["gaur_2p_win_rate_vs_equilibrium"].notna().all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"strategies": {"family": "gaur"}}, "1,327,704 seatings .* 50,000, which allows 21"),
        ({"until_settled": True}, "tables.*until_settled"),
        ({"tables": "some"}, "fields"),
    ],
)
def test_what_cannot_be_played_is_refused(changes, message):
    with pytest.raises(unolab.InputError, match=message):
        play(**changes)


def test_a_table_that_was_not_played_is_refused(result):
    for arguments, message in [
        ({"table": THREE[:2]}, "other seats: 3, not 2"),
        ({"table": "gaur-2p"}, "other seats: 3, not 1"),
        ({"table": THREE, "against": "random"}, "not both"),
        ({"table": ["gaur-3p", *THREE[:2]]}, "gaur-3p"),
        ({"table": ["random", *THREE[:2]]}, "listed, even the baseline"),
    ]:
        with pytest.raises(unolab.InputError, match=message):
            result.win_rate("gaur-2p", **arguments)
    with pytest.raises(unolab.InputError, match="tables: all"):
        play(tables="fields").win_rate("gaur-2p", table=THREE)
