"""Replicator dynamics: strategies spread in proportion to how well they do."""

import warnings

import nashpy
import numpy as np
from scipy.integrate import ODEintWarning

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.nash import advantages

STEPS = 400


def replicator(win_rates: Floats, equilibrium: Floats) -> tuple[Floats, Floats]:
    """Times, and the shares [time, strategy] of a population that starts out even."""
    gains = advantages(win_rates)
    scale = float(np.abs(gains).max()) or 1
    times = np.linspace(0, _horizon(gains / scale, equilibrium), STEPS)
    with warnings.catch_warnings(action="ignore", category=ODEintWarning):
        shares = nashpy.Game(gains / scale).replicator_dynamics(timepoints=times)
    # The integrator can push a vanishing share below zero, and what follows that means nothing.
    sound = np.logical_and.accumulate((shares.min(axis=1) > -1e-4) & (shares.sum(axis=1) > 0.99))
    return times[sound] / scale, shares[sound].clip(0, 1)


def _horizon(game: Floats, equilibrium: Floats) -> float:
    """Long enough for the nearest rival to fade, unless a mixture circles often before that."""
    played = equilibrium > 0
    fading = 0 if played.all() else -(game @ equilibrium)[~played].max()
    circling = np.abs(game[np.ix_(played, played)]).max()
    return float(1 / max(fading / 6, circling / 60, 1 / 2000))
