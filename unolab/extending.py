"""What a package needs to add a kind of experiment. The names in `__all__` are public.

An `Experiment` joins a `Config`, a function that asks a `Runner` for counts, and a `PlayedResult`,
which works the answer out from those counts. `share` turns counts into a proportion with its
interval, and a report is made of `Section`s, each with a `Table` or `Chart`s. A package registers
its experiment by an entry point. docs/how-to/add-an-experiment.md has a whole example.
"""

from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import share
from unolab.experiments.framework.config.model import Config
from unolab.experiments.framework.config.strategy_fields import StrategyName
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.report.parts import Chart, Section, Table
from unolab.experiments.framework.report.result import PlayedResult

__all__ = [
    "Chart",
    "Config",
    "Experiment",
    "PlayedResult",
    "Rules",
    "Runner",
    "Section",
    "StrategyName",
    "Table",
    "play_seatings",
    "share",
]
