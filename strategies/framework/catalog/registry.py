"""`@register`: how a strategy gets a name."""

import contextlib
import inspect
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import MISSING, dataclass, fields, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, overload

from unolab.engine.errors import brief
from unolab.engine.values import updated
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.checks.misnamed import misnamed
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.plain_function import class_of, written_as

Registered = TypeVar("Registered", bound=Strategy | Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    name: str
    strategy: Strategy
    description: str
    aliases: tuple[str, ...] = ()
    family: str | None = None
    is_class: bool = True  # otherwise it names one instance of a class
    built_in: bool = False
    module: str = ""  # that registered it
    file: Path | None = None  # of that module
    since: float = 0.0  # when it did

    @property
    def words(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def origin(self) -> str:
        kind = type(self.strategy)
        return f"{kind.__module__}.{kind.__qualname__}"


# What scripts, notebooks and imported modules have registered. A plug-in file's entries are
# collected apart, so that they belong only to the runs that name the file.
ENTRIES: list[Entry] = []
_collector: ContextVar[tuple[str, list[Entry]]] = ContextVar("collector")


@overload
def register(
    strategy: Registered,
    *,
    name: str | None = None,
    aliases: Sequence[str] = (),
    family: str | None = None,
    description: str | None = None,
) -> Registered: ...


@overload
def register(
    *,
    name: str | None = None,
    aliases: Sequence[str] = (),
    family: str | None = None,
    description: str | None = None,
) -> Callable[[Registered], Registered]: ...


def register(
    strategy: Registered | None = None,
    *,
    name: str | None = None,
    aliases: Sequence[str] = (),
    family: str | None = None,
    description: str | None = None,
) -> Registered | Callable[[Registered], Registered]:
    """Give a strategy a name, by which configs and commands find it.

    Parameters
    ----------
    strategy
        A class, a function `f(view, card)` that scores a card, or one instance.
        It is returned as it is.
    name
        By default its own: `ColorCounter` and `color_counter` become `color-counter`.
    aliases
        More names for it.
    family
        A group that a config can enter whole, as `family: gaur` does.
    description
        For listings and reports; by default, the docstring's first paragraph.

    Examples
    --------
    >>> @register(aliases=["big"])
    ... class HighCard(Strategy):
    ...     def score_card(self, view, card):
    ...         return card.points
    >>> unolab.match("big", "random", rounds=10).strategies[0]
    'high-card'
    """

    def add(strategy: Registered) -> Registered:
        entry = make_entry(strategy, name, aliases, family, description)
        module, collected = _collector.get(("", []))
        registrar, file = _registering_module()
        entry = replace(entry, module=registrar, file=file, since=time.time())
        if module and registrar == module:
            collected.append(entry)
        else:  # defining a class again, as notebooks do, replaces it
            entry = replace(entry, built_in=is_built_in(sys.modules.get(registrar)))
            same = attrgetter("name", "origin", "built_in")
            ENTRIES[:] = [each for each in ENTRIES if same(each) != same(entry)]
            ENTRIES.append(entry)
        return strategy

    return add if strategy is None else add(strategy)


def make_entry(
    strategy: object,
    name: str | None = None,
    aliases: Sequence[str] = (),
    family: str | None = None,
    description: str | None = None,
) -> Entry:
    instance = instantiate(strategy)
    kind = type(instance)
    is_class = strategy is kind or strategy is written_as(kind)
    if name is None and not is_class:
        raise StrategyError(f"an instance of {kind.__name__} needs register(..., name=...)")
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)_", "-", kind.__name__).lower()
    aliases = (aliases,) if isinstance(aliases, str) else tuple(aliases)
    for word in (name, *aliases):
        if ":" in word or not word.isprintable() or word != word.strip():
            raise StrategyError(f"a name is printable text without a colon, not {brief(word)}")
    summary = " ".join(inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].split())
    return Entry(name, instance, description or summary, aliases, family, is_class)


def instantiate(strategy: object) -> Strategy:
    """A strategy as it is, or a class or a function with its defaults."""
    if isinstance(strategy, partial) and not strategy.args:
        return updated(instantiate(strategy.func), strategy.keywords, "parameter")
    if isinstance(strategy, FunctionType):
        strategy = class_of(strategy)
    kind = strategy if isinstance(strategy, type) else type(strategy)
    if not issubclass(kind, Strategy):
        label = kind.__name__ if strategy is kind else brief(strategy)
        raise StrategyError(
            f"{label} is no strategy: write `class Name(Strategy):` or `def name(view, card):`"
        )
    if kind.score_card is Strategy.score_card and not (
        kind._chooses_card_ or kind._scores_options_
    ):
        near = [name for name, meant in misnamed(kind).items() if str(meant).endswith("_card")]
        hint = f"; its {near[0]} is never called" if near else ""
        raise StrategyError(
            f"{kind.__name__} needs a method score_card(self, view, card) or "
            f"choose_card(self, view){hint}"
        )
    for field in fields(kind):
        if field.init and field.default is MISSING and field.default_factory is MISSING:
            raise StrategyError(f"the parameter {field.name} of {kind.__name__} needs a default")
    return strategy if isinstance(strategy, Strategy) else kind()


@contextlib.contextmanager
def collecting(module: str) -> Iterator[list[Entry]]:
    """Catch what this module registers while the block runs."""
    entries: list[Entry] = []
    token = _collector.set((module, entries))
    try:
        yield entries
    finally:
        _collector.reset(token)


def _registering_module() -> tuple[str, Path | None]:
    """The innermost module that is being run from the top, and its file."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    name, file = map((frame.f_globals if frame else {}).get, ("__name__", "__file__"))
    return str(name or ""), Path(file).resolve() if file else None
