"""`Game` from Python: a move beside OpenSpiel's Crazy Eights, and rollouts beside the yardstick."""

import math
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyspiel
from throughput import stick
from timing import Row, side_by_side

import unolab
import unolab.environment.openspiel
from unolab import Game

PAGE = Path(__file__).parents[1] / "docs/how-to/study-moves-and-positions.md"
CRAZY_EIGHTS = pyspiel.load_game("crazy_eights", {"players": 2})
GAMES = 1000


def random_games() -> tuple[list[list[str]], list[list[int]]]:
    """The moves of both games are chosen beforehand, so that choosing is not timed."""
    luck, ours, theirs = random.Random(1), [], []
    for deal in range(GAMES):
        game, state, moves = Game(deal=deal), CRAZY_EIGHTS.new_initial_state(), []
        while not game.is_over:
            moves.append(luck.choice(game.options))
            game.apply(moves[-1])
        while not state.is_terminal():
            state.apply_action(luck.choice(state.legal_actions()))
        ours.append(moves)
        theirs.append(state.history())
    return ours, theirs


def our_moves(games: list[list[str]]) -> int:
    """Dealing is counted in the time, though not as a move."""
    for deal, moves in enumerate(games):
        game = Game(deal=deal)
        for move in moves:
            game.options  # noqa: B018
            game.apply(move)
    return sum(map(len, games))


def their_moves(games: list[list[int]]) -> int:
    for moves in games:
        state = CRAZY_EIGHTS.new_initial_state()
        for move in moves:
            state.legal_actions()
            state.apply_action(move)
    return sum(map(len, games))


def open_choices(games: list[list[str]]) -> list[Game]:
    """One position from each of some games, at any stage, in which there is a choice."""
    luck, found = random.Random(2), []
    for deal, moves in enumerate(games[:200]):
        game = Game(deal=deal)
        for move in moves[: luck.randrange(len(moves))]:
            game.apply(move)
        if len(game.options) > 1:
            found.append(game)
    return found


def rollouts(games: list[Game], rounds: int) -> int:
    return sum(rounds * len(game.rollouts("gaur-2p", rounds=rounds)) for game in games)


def calls(call: Callable[[Game], object], games: list[Game]) -> int:
    for game in games * 20:
        call(game)
    return 20 * len(games)


def openspiel_states(count: int, turn: float) -> list[pyspiel.State]:
    """Games of our OpenSpiel game at random, each up to a decision at this turn or to its end."""
    luck, game, states = random.Random(3), pyspiel.load_game("unolab"), []
    for _ in range(count):
        states.append(state := game.new_initial_state())
        while not state.is_terminal() and (state.is_chance_node() or state.node.turns < turn):
            state.apply_action(luck.choice(state.legal_actions()))
    return states


def resamples(states: list[pyspiel.State]) -> int:
    return len([state.resample_from_infostate(0, random.random) for state in states])


def manuals_search(folder: str, rounds: int = 2000) -> int:
    plugin = Path(folder, "lookahead.py")
    plugin.write_text(re.search(r'title="lookahead.py"\n(.*?)```', PAGE.read_text(), re.DOTALL)[1])
    return unolab.match("lookahead", "random", plugins=[plugin], rounds=rounds, jobs=1).rounds


def measure() -> Iterator[Row]:
    ours, theirs = random_games()
    speed, ratio = side_by_side(partial(our_moves, ours), partial(their_moves, theirs))
    measured = f"{1e6 / speed:.2f} us, {1 / ratio:.2f} x"
    yield "time of options and apply / Crazy Eights", measured, "at most 4 x; aim for 1"

    games = open_choices(ours)
    for rounds in (24, 1000):
        speed, ratio = side_by_side(partial(rollouts, games, rounds), stick, 3)
        measured = f"{speed:,.0f} rounds/s, {1 / ratio:.2f} x"
        yield f"time of a rollout, of {rounds:,} an option / yardstick", measured, "at most 3 x"
    for what, call in (
        ("view", Game.view),
        ("copy", Game.copy),
        ("from_view", lambda game: Game.from_view(game.view(), 1)),
        ("choice_of", lambda game: game.choice_of("gaur-2p")),
    ):
        speed, _ = side_by_side(partial(calls, call, games), stick, 3)
        yield f"Game.{what}", f"{1e6 / speed:.1f} us", ""
    speed, _ = side_by_side(
        lambda: sum(state.move_number() for state in openspiel_states(100, math.inf)), stick, 3
    )
    yield "a node of our OpenSpiel game", f"{1e6 / speed:.0f} us", ""
    speed, _ = side_by_side(partial(resamples, openspiel_states(20, 30)), stick, 3)
    yield "resampling it at turn 30", f"{1e3 / speed:.1f} ms", ""
    with tempfile.TemporaryDirectory() as folder:
        speed, _ = side_by_side(partial(manuals_search, folder), stick, 1)
    yield "the manual's search against random", f"{speed:,.0f} rounds/s", "200 or more"
