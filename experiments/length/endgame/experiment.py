"""Plays the endgame, and for odd tables its reduced model."""

from functools import partial
from itertools import product

from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.length.endgame.config import EndgameConfig
from unolab.experiments.length.endgame.result import EndgameResult, model_key
from unolab.experiments.length.endgame.table import FORMS, count, count_model
from unolab.experiments.length.self_play import play_cells


def play(config: EndgameConfig, runner: Runner) -> None:
    play_cells(config, runner, count)
    for name, players, form in product(config.strategy_names, config.modelled, FORMS):
        rules = config.rules_for(config.cells[0]._replace(hand_size=1))
        lineup = runner.lineup([name], rules, players)
        job = partial(count_model, rules, players, config.seed, form, lineup)
        label = f"Reduced model, {players} players"
        runner.tally(model_key(name, players, form), job, config.model_rounds, label)


EXPERIMENT = Experiment(EndgameConfig, play, EndgameResult)
