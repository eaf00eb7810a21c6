"""A line of play in words."""

from collections.abc import Sequence

from unolab.engine.cards import CARDS, FACES, Color
from unolab.engine.decisions import CHALLENGE, Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.experiments.length.shortest.search import move

DECLINING = {
    Decision.PLAY: "draws",
    Decision.KEEP: "keeps it",
    Decision.ANSWER: "takes the penalty",
}


def narrate(position: ManualGame, line: Sequence[int]) -> list[tuple[str, str]]:
    """The deal and then each turn, as (when, what)."""
    game, view = position.copy(), position.view()
    story = [(f"seat {s} holds", ", ".join(map(str, game.hand(s)))) for s in range(view.players)]
    turns: dict[int, list[str]] = {}
    speaker = None
    for choice in line:
        answers = game.decision == Decision.ANSWER and choice < FACES  # a turn of its own
        words = turns.setdefault(game.turns + answers, [])
        who = "" if words and speaker == game.mover else f"seat {game.mover} "
        words.append(who + _words(game.decision, choice))
        speaker = game.mover
        move(game.table, choice)
    told = [(f"turn {turn}", ", ".join(words)) for turn, words in turns.items()]
    return [*story, ("top card", str(view.top)), *told]


def _words(decision: Decision, choice: int) -> str:
    if decision == Decision.COLOR:
        return f"names {Color(choice).name.lower()}"
    if decision == Decision.SWAP:
        return f"swaps with the player {choice} along"
    if choice < FACES:
        return f"plays {CARDS[choice]}"
    return "challenges" if choice == CHALLENGE else DECLINING[decision]
