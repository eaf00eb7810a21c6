"""Uno as an OpenSpiel game. Importing this module registers it under the name `unolab`.

A state stands on a scripted table (see `engine/drivers/chance.py`), as the walker of exact
solutions does. So each random card is a chance node with its true chances, and a move with only one
option is made without a node. Actions and observations are those of the other environments.

Examples
--------
>>> import pyspiel
>>> game = pyspiel.load_game("unolab", {"players": 3, "rules": "{preset: official, hand_size: 5}"})
>>> game.new_initial_state().is_chance_node()
True
"""

import json
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, Self

import numpy as np

from unolab.engine.cards import CARDS
from unolab.engine.compiled.jit import Kernel
from unolab.engine.compiled.native import record_at
from unolab.engine.decisions import DECLINE, Decision, each_option
from unolab.engine.drivers.chance import DEAL, take_branch
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.resampling import resample
from unolab.engine.errors import InputError, brief
from unolab.engine.notation import DECLINES, as_text, option_in_words
from unolab.engine.observation import flat
from unolab.engine.observation.sampling import bits_of
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.state import MAX_SCRIPT, NOBODY, PUBLIC, SCRIPTED_TABLE, new_tables
from unolab.experiments.framework.config.document import Document, parse_value
from unolab.experiments.framework.text import needs_extra
from unolab.experiments.tools.game import GameConfig
from unolab.experiments.tools.moves import winners_of

try:
    import pyspiel
except ImportError as error:
    raise ImportError(needs_extra(__name__, "openspiel", "open_spiel")) from error

PARAMETERS: dict[str, Any] = {"players": 2, "rules": "paper", "start": "none"}
MAX_LENGTH = 10**9  # OpenSpiel counts moves in 32 bits.
GAME_TYPE = pyspiel.GameType(
    short_name="unolab",
    long_name="Uno",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=PARAMETERS,
)


@Kernel
def _take_branch(target: int, source: int, branch: int) -> None:
    """Call `take_branch` on the tables at two addresses."""
    take_branch(record_at(target, SCRIPTED_TABLE), record_at(source, SCRIPTED_TABLE), branch)


class UnoGame(pyspiel.Game):  # type: ignore[misc]
    """The game for some `players`, `rules` and `start`. The last two are typed as flags are."""

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        keys = PARAMETERS | dict(parameters or {})
        spelled = dict(keys)
        # OpenSpiel stores a game as a line that it splits at commas, so semicolons stand for them.
        for key in ("rules", "start"):
            keys[key] = value = parse_value(spelled[key].replace(";", ","), key)
            if isinstance(value, dict):
                spelled[key] = json.dumps(value).replace(",", ";")
        config = GameConfig.from_document(Document.of(keys), None)
        rules, players = config.rules, config.players
        equal_share = 1 / rules.sides(players)
        length = rules.turn_limit(players) * (rules.deck.size + 4)
        info = pyspiel.GameInfo(
            num_distinct_actions=flat.ACTIONS,
            max_chance_outcomes=len(CARDS),
            num_players=players,
            min_utility=-equal_share,
            max_utility=1 - equal_share,
            utility_sum=0,
            max_game_length=MAX_LENGTH if rules.target_score else min(length, MAX_LENGTH),
        )
        super().__init__(GAME_TYPE, info, spelled)
        bare = Node(new_tables(rules, players, 0), self, ())
        # A log with an address and no room stores no event, so a table is whole in its own bytes.
        # It still keeps the hashes of what each player has perceived.
        bare.fields.logs[PUBLIC].address = 1
        self.root = bare.branch(DEAL, ())

    def new_initial_state(self) -> "UnoState":
        """Return the state before the first card is dealt."""
        return UnoState(self)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer | None":
        """Return an observer of what one player sees or has ever seen, or None for other kinds."""
        if not isinstance(kind, pyspiel.IIGObservationType):  # OpenSpiel may leave it out.
            return Observer(self, perfect_recall=False)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return Observer(self, kind.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return UnoGame, (self.get_parameters(),)


class Node(ManualGame):
    """A scripted table that never changes, so that clones of a state can share it.

    `path` has each action so far. Beside a card is the seat that got it, or NOBODY, and beside a
    player's action is None.
    """

    def __init__(self, table: Any, game: UnoGame, path: tuple[Any, ...]) -> None:
        super().__init__(table)
        self.game, self.path, self.script = game, path, self.fields.script

    def actions(self) -> dict[int, int]:
        """Return the faces that the next card can have, or else the mover's actions.

        Each is mapped to its branch of the table.
        """
        faces = self.script.next_faces
        offset = 0 if faces else flat.OFFSETS[self.fields.decision]
        return {offset + each: each for each in each_option(faces or self.fields.options)}

    def after(self, action: int) -> "Node":
        """Return the node after an action. Refuse one that is not legal."""
        if action not in (branches := self.actions()):
            raise InputError(f"{brief(action)} is not among the legal actions {list(branches)}")
        seat = self.script.seat if self.script.next_faces else None
        if seat is not None and self.script.size == MAX_SCRIPT:
            raise InputError(f"at most {MAX_SCRIPT:,} cards can come between two decisions")
        return self.branch(branches[action], (*self.path, (action, seat)))

    def branch(self, branch: int, path: tuple[Any, ...]) -> "Node":
        """Return the node after one of the table's branches."""
        node = Node(bytearray(self.fields), self.game, path)
        _take_branch.on_integers(node.address, self.address, branch)
        return node

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Store only the actions, which mean the same to every release."""
        return _node_after, (self.game, [action for action, _ in self.path])


def _node_after(game: UnoGame, actions: list[int]) -> Node:
    return reduce(Node.after, actions, game.root)


class UnoState(pyspiel.State):  # type: ignore[misc]
    """A point in a game. Its methods are those that OpenSpiel asks of a game in Python."""

    def __init__(self, game: UnoGame) -> None:
        super().__init__(game)
        self.node = game.root

    def current_player(self) -> int:
        """Return the seat that must decide, or OpenSpiel's number for chance or for the end."""
        if self.node.script.next_faces:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.node.is_over else self.node.mover

    def is_terminal(self) -> bool:
        """Return whether the game has ended."""
        return not self.node.script.next_faces and self.node.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return each face that the next card can have, with its chance."""
        return [each for each in enumerate(self.node.script.chances[:]) if each[1]]

    def returns(self) -> list[float]:
        """Return each seat's share of the win, less an equal share. So they add up to zero."""
        winners, players = winners_of(self.node) if self.is_terminal() else [], self.node.players
        return [(seat in winners) - len(winners) / players for seat in range(players)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "UnoState":
        """Return a state with other hidden cards in its history, which `player` cannot tell apart.

        `sampler` gives random numbers from 0 to 1. Only the latest MAX_SCRIPT cards can change.
        """
        node, state = self.node, UnoState(self.node.game)
        if node.script.next_faces or player not in range(node.players):
            raise InputError("resampling needs a player's seat, and a state that is no chance node")
        path, left = node.path, sum(seat is not None for _, seat in node.path)
        while left > MAX_SCRIPT or (state.move_number() and state.is_chance_node()):
            action, seat = path[state.move_number()]
            state.apply_action(action)
            left -= seat is not None
        path = path[state.move_number() :]
        seats = [seat for _, seat in path if seat is not None]
        cards = np.array([action for action, seat in path if seat is not None], np.int64)
        choices = np.array([_read(action)[1] for action, seat in path if seat is None], np.int64)
        hidden = np.flatnonzero(~np.isin(seats, (player, NOBODY)))
        origin = np.frombuffer(state.node.table, SCRIPTED_TABLE)[0]
        faces = np.flatnonzero(node.fields.rules.deck.counts)
        *moves, end = resample(origin, player, cards, hidden, choices, faces, bits_of(sampler()))
        # With the new cards, other moves may be forced. So the game is played again move by move.
        options = {(public_hash, decision): option for public_hash, decision, option in moves}
        coming = iter(cards.tolist())
        while True:
            now = state.node.fields
            if now.script.next_faces:
                state.apply_action(next(coming))
            elif (key := (now.public_hash, now.decision)) == end[:2]:
                return state
            else:
                state.apply_action(flat.OFFSETS[now.decision] + options.get(key, DECLINE))

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.actions())

    def _apply_action(self, action: int) -> None:
        self.node = self.node.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        decision, option = _read(action)
        if action == DECLINE and self.node.decision in DECLINES:
            decision = self.node.decision
        return option_in_words(decision, option)

    def __str__(self) -> str:
        """Show what each seat sees, and then the actions, which tell chance nodes apart too."""
        seats = (_in_words(self.node, seat) for seat in range(self.node.players))
        return "\n".join([*seats, self.history_str()])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.node.game.deserialize_state, (self.serialize(),)


class Observer:
    """What one player sees, as words and, without perfect recall, as the numbers of `flat`."""

    def __init__(self, game: UnoGame, perfect_recall: bool) -> None:
        size = flat.size(game.root.players, game.root.fields.rules.multiples)
        self.tensor: Any = None if perfect_recall else np.zeros(size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: UnoState, player: int) -> None:
        """Fill in the tensor. It is all zeros until the cards have been dealt."""
        if self.tensor is not None:
            view = state.node.view(player)
            self.tensor[:] = list(flat.entries(view)) if view.discards else 0

    def string_from(self, state: UnoState, player: int) -> str:
        """Return the observation in words. With perfect recall, add a hash of all the past."""
        words, table = _in_words(state.node, player), state.node.fields
        if self.tensor is not None:
            return words
        return f"{words}; past {(table.public_hash ^ table.private_hash[player]) % 2**64:016x}"


def _read(action: int) -> tuple[Decision, int]:
    """Return a kind of decision that can offer an action, and the action's option in it."""
    decision = Decision.COLOR if action >= flat.FIRST_COLOR else Decision.PLAY
    if action >= flat.FIRST_SWAP:
        decision = Decision.SWAP
    return decision, action - flat.OFFSETS[decision]


def _in_words(node: Node, seat: int) -> str:
    """Return what a seat sees of the position. The hands' sizes are by seat."""
    view = node.view(seat)
    if not view.discards:
        return f"seat {seat}"
    sizes = [hand.cards.size for hand in node.fields.hands[: view.players]]
    words = f"seat {seat} holds {as_text(view.hand)}; top {view.top}, {view.color.name.lower()}"
    words += f"; turn {view.turn}; hands {sizes}"
    if view.decision != Decision.OVER:
        words += f"; {view.decision.name.lower()} [{as_text(view.playable)}]"
    return words


pyspiel.register_game(GAME_TYPE, UnoGame)
