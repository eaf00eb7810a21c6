"""Runs a task with the optimizer that its config names, and keeps what it made."""

from dataclasses import fields
from enum import Enum
from typing import Any

from unolab.engine.values import updated
from unolab.experiments.framework.execution.runner import Runner, Verified, Verifier
from unolab.experiments.framework.execution.staleness import Stale
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.learning import evolution
from unolab.experiments.learning.gradient import descent
from unolab.experiments.learning.task import Task
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog.spelling import spell


def train(task: Task, runner: Runner) -> Strategy:
    """Leaves `curve`, `class` and `parameters` in the ledger's notes.

    A finished training is never worked out again. Floating-point sums differ between processors,
    so that could give other parameters than those that were tested.
    """
    config, notes = task.config, runner.ledger.notes
    _check(task, runner)
    if "parameters" not in notes:
        optimize = evolution.evolve if config.optimizer == "cma" else descent.descend
        trained = optimize(task, runner)
        notes |= {
            "class": runner.catalog.class_name(config.strategy),
            "parameters": _stored(trained),
        }
    evolution.forget_generations(runner.ledger)
    return _restored(task, notes["parameters"])


def is_unchanged(task: Task, parameters: dict[str, Any]) -> bool:
    return bool(jsonable(parameters) == jsonable(_stored(task.start)))


def _check(task: Task, runner: Runner) -> None:
    """The generations depend on the optimizer, so a verifier looks at the first alone."""
    config, has_digests = task.config, bool(runner.ledger.digests)
    named = {config.strategy: runner.catalog[config.strategy], **task.opponents}
    runner.track_digests(runner.lineup(named, config.rules, task.players), config.rounds)
    if not isinstance(runner, Verifier):
        return
    evolution.confirm_start(task, runner)
    if "parameters" not in runner.ledger.notes:
        if config.optimizer == "gradient" and not has_digests:
            descent.confirm_first_generation(task, runner)
        raise Verified


def _restored(task: Task, parameters: dict[str, Any]) -> Strategy:
    before = jsonable(_stored(task.start))
    derived = {field.name for field in fields(task.start) if not field.init}
    changes = {
        name: value
        for name, value in jsonable(parameters).items()
        if name not in derived and value != before.get(name)
    }
    try:
        return updated(task.start, changes, "parameter")
    except Exception:  # whatever its __post_init__ raises
        raise Stale(f"{task.config.strategy} no longer takes its trained parameters") from None


def _stored(strategy: Strategy) -> dict[str, Any]:
    """Every parameter that can be typed. Other objects are left to the class's defaults."""
    typed = {name: _plain(value) for name, value in parameters_of(strategy).items()}
    return {name: value for name, value in typed.items() if value is not NotImplemented}


def _plain(value: object) -> Any:
    if isinstance(value, tuple):
        items = list(map(_plain, value))
        return NotImplemented if NotImplemented in items else items
    if isinstance(value, Enum):
        return spell(value)
    return value if isinstance(value, int | float | str | None) else NotImplemented
