"""Cut a game down to its best strategies without changing its equilibria.

Leaving a strategy out can go wrong in two ways. If the equilibrium plays it, that equilibrium is
lost. And if it is the only good reply to some other mixture, that mixture becomes an equilibrium.
So a *cut*, the smaller game, keeps the strategies that the equilibrium plays, and then takes back
any other that might gain against an equilibrium of what is kept. Every equilibrium of the cut is
then one of the whole game, and the result's own is still among them.
"""

import numpy as np
from scipy.optimize import linprog

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis import nash
from unolab.experiments.analysis.intervals import Mask
from unolab.experiments.framework.report.export.gambit import NormalForm

NEGLIGIBLE = 1e-10  # A gain this small is lost in the file's decimals.


def strategies_to_keep(game: NormalForm, top: int | None) -> Mask:
    """Mark the first `top` strategies, and those that the equilibria depend on."""
    kept = game.played.copy()
    kept[:top] = True
    if kept.all():
        return kept
    add_replies = _add_replies_of_two if game.payoffs.ndim == 2 else _add_replies_of_many
    add_replies(game.payoffs, kept)
    return kept


def _add_replies_of_two(payoffs: Floats, kept: Mask) -> None:
    """Add to `kept` each strategy that beats some equilibrium of a two-player cut.

    The equilibria of the cut are the mixtures of the played strategies that no kept strategy
    beats. As a rule only one mixture makes all the played break even. Where several do, a linear
    program finds the most that another strategy can gain against one of them.
    """
    played = nash.equilibrium(payoffs).weights > 0
    kept |= played
    gains = nash.advantages(payoffs)[:, played]
    if np.linalg.matrix_rank(gains[played], NEGLIGIBLE) == played.sum() - 1:
        return
    for other in np.flatnonzero(~kept):
        # This maximizes its gain over weights that add up to 1, against which no kept one gains.
        best = linprog(-gains[other], gains[kept], np.zeros(kept.sum()), [[1] * played.sum()], [1])
        kept[other] = best.fun is None or -best.fun > NEGLIGIBLE


def _add_replies_of_many(payoffs: Floats, kept: Mask) -> None:
    """Add to `kept` each strategy that might beat an equilibrium of a cut of three or more players.

    Such equilibria cannot be listed, so the test errs on the side of keeping. No equilibrium plays
    a strategy that iterated strict dominance removes. A strategy may stay out if, at every table
    of those that remain, one and the same kept strategy does at least as well.
    """
    playable = kept.copy()
    while True:
        # `tables[own, n]` is a strategy's payoff against the nth seating of playable opponents.
        tables = payoffs[np.ix_(np.ones_like(kept), *[playable] * (payoffs.ndim - 1))]
        tables = tables.reshape(len(kept), -1)
        # The least that the best kept strategy earns above each strategy, over all these tables.
        lead = np.array([(tables[kept] - own).min(axis=1).max() for own in tables])
        if (dominated := playable & (lead > NEGLIGIBLE)).any():
            playable &= ~dominated
        elif (replies := lead < -NEGLIGIBLE).any():
            kept[replies.argmax()] = True
            playable = kept.copy()
        else:
            return
