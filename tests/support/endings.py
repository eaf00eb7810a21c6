"""Holding a compiled strategy to its Python, through whole games at any table."""

from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_tables
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup


def endings(seated, rules, seed):
    """The winner and the turns of one deal: from the kernel, and asked in Python move by move."""
    names = [str(seat) for seat in range(len(seated))]
    with Lineup(dict(zip(names, seated, strict=True))).playing() as deciders:
        outcome = play_tables(rules, seed, range(1), deciders, [range(len(seated))])[0, 0]
    game = ManualGame.dealt(rules, len(seated), seed)
    while not game.is_over:
        best = game.option_mask
        if len(game.options) > 1:
            best = deliberate("tested", seated[game.mover], game.view(), best).best
        game.step(game.break_tie(best))
    return outcome[["winner", "turns"]].item(), (game.table["winner"], game.turns)
