"""Every run compares compiled with interpreted choices, and no strategy hangs it in silence."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import unolab
from support.processes import start
from unolab import Rules, Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import checked_lineup
from unolab.strategies.framework.compiler import arithmetic
from unolab.strategies.framework.lineup import Lineup


class Seldom(Strategy):
    """Its one `^` is reached only in some instances, at some tables."""

    players: int = 2
    turn: int = 0
    stacking: bool = False
    active: bool = True

    def score_card(self, view, card):
        applies = view.players == self.players and view.rules.stacking == self.stacking
        return card.face ^ 63 if applies and self.active and view.turn >= self.turn else 0


class Child(Seldom):
    def score_card(self, view, card):
        return super().score_card(view, card) + card.is_wild


@pytest.fixture
def faulty_compiler(monkeypatch):
    monkeypatch.setitem(arithmetic.BITWISE, "^", "or_")


@pytest.mark.parametrize(
    ("instances", "rules", "players"),
    [
        ([Seldom(active=False), Seldom()], {}, 2),
        ([Seldom(turn=130)], {}, 2),
        ([Seldom(players=7)], {}, 7),
        ([Seldom(turn=500)], {"infinite_deck": True, "hand_size": 300}, 2),
    ],
    ids=["a later instance", "late turns", "the players", "the rules"],
)
def test_a_difference_is_found_and_the_class_interpreted(
    faulty_compiler, caplog, instances, rules, players
):
    table = {"rules": rules, "players": players, "rounds": 40}
    checked = unolab.match(*instances, **table)
    assert "chooses differently" in caplog.text
    assert checked.win_rates == unolab.match(*instances, **table, interpret=True).win_rates


def test_other_processes_take_over_what_was_decided(faulty_compiler):
    script = "import pickle, sys; print(list(pickle.load(sys.stdin.buffer).interpreted))"
    for players, interpreted in ((2, "['it']"), (3, "[]")):
        lineup = checked_lineup({"it": Child()}, Rules(), players)
        sent = pickle.dumps(lineup)
        heard = subprocess.check_output([sys.executable, "-c", script], input=sent)
        assert heard.decode().strip() == interpreted


@pytest.mark.parametrize(
    ("condition", "flags"),
    [("True", []), ("True", ["--interpret"]), ("view.random < 1e-6", ["--rounds", "1e8"])],
    ids=["compiled", "interpreted", "after the check"],
)
@pytest.mark.slow
def test_an_endless_decision_gets_a_note_and_ctrl_c_ends_the_run(plugin, condition, flags):
    file = plugin(f"""
    @register
    class Stuck(Strategy):
        def score_card(self, view, card):
            while {condition}:
                pass
            return 0
    """)
    impatient = "from unolab.strategies.framework import interpreter; interpreter.PATIENCE = 1"
    process = start("match", "stuck", "random", "--plugin", file, *flags, first=impatient)
    try:
        assert any("stuck has been at one decision" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1]
        assert process.returncode == 130
    finally:
        process.kill()


def test_a_cached_helper_goes_to_other_processes(plugin):
    file = plugin("""
    import functools
    @functools.cache
    def worth(rank):
        return rank and 1 + worth(rank - 1)
    @register
    class Cached(Strategy):
        def score_card(self, view, card):
            return worth(card.rank)
    """)
    catalog = Catalog([Path(file)])
    sent = pickle.dumps(Lineup({"it": catalog[catalog.name("cached")]}))
    script = (
        "import pickle, sys; from unolab.engine.cards import CARDS; "
        "print(pickle.load(sys.stdin.buffer).strategies[0].score_card(None, CARDS[9]))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=sent).strip() == b"9"
