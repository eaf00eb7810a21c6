"""`@register`, and the places that registered strategies come from.

Registering a strategy makes an `Entry`, which holds its names. Entries come from the files in
`strategies/`, from the entry points of installed packages, from a user's script, and from
*plug-ins*: the Python files that a config or a command lists. `names.py` builds one run's catalog
from them.
"""

import hashlib
import importlib
import inspect
import pkgutil
import re
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache, partial
from importlib.metadata import entry_points
from itertools import chain
from operator import attrgetter
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, overload

import unolab.strategies
from unolab.engine.errors import InputError, brief
from unolab.engine.values import updated
from unolab.strategies.framework.base import BaseStrategy, Strategy, StrategyError
from unolab.strategies.framework.bot import Bot, factory_for
from unolab.strategies.framework.checks.misnamed import misnamed
from unolab.strategies.framework.files import is_copy
from unolab.strategies.framework.importing import (
    PLUGIN_PREFIX,
    UserFiles,
    file_of,
    imported_at,
    importing_apart,
    importing_for,
)
from unolab.strategies.framework.introspection import Owner, is_built_in, owner_of
from unolab.strategies.framework.plain_function import class_of, played_by, written_as
from unolab.strategies.framework.seeding import seeded_for_loading
from unolab.strategies.framework.wrappers import Wrapper

ENTRY_POINT_GROUP = "unolab.strategies"

Registered = TypeVar("Registered", bound=BaseStrategy | Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    """A registered strategy, with its names and where it came from."""

    name: str
    strategy: Strategy
    description: str
    aliases: tuple[str, ...] = ()
    is_class: bool = True  # Otherwise it names one instance of a class.
    family: str | None = None
    built_in: bool = False
    module: str = ""  # the module that registered it
    file: Path | None = None  # the file of that module, unless it is a script or a notebook

    @property
    def words(self) -> tuple[str, ...]:
        """Its name, followed by its aliases."""
        return self.name, *self.aliases

    @property
    def origin(self) -> str:
        """The full name of its class."""
        kind = type(self.strategy)
        return f"{kind.__module__}.{kind.__qualname__}"


# This holds what scripts, notebooks and imported modules have registered. A plug-in's entries are
# kept apart, by the name of its module, so that they belong only to the runs that list its file.
ENTRIES: list[Entry] = []
_of_plugins: dict[str, list[Entry]] = {}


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
    'big'
    """

    def add(strategy: Registered) -> Registered:
        entry = make_entry(strategy, name, aliases)
        name_of_module = _running_module()
        module = sys.modules.get(name_of_module)
        file = file_of(module)
        imported_at.setdefault(name_of_module, time.time())
        entry = replace(
            entry,
            description=description or entry.description,
            family=family,
            built_in=is_built_in(module),
            module=name_of_module,
            file=file and file.resolve(),
        )
        if name_of_module in _of_plugins:
            _of_plugins[name_of_module].append(entry)
        else:  # Defining a class again, as a notebook does, replaces it.
            same = attrgetter("name", "origin", "built_in")
            ENTRIES[:] = [each for each in ENTRIES if same(each) != same(entry)]
            ENTRIES.append(entry)
        return strategy

    return add if strategy is None else add(strategy)


def make_entry(strategy: object, name: str | None = None, aliases: Sequence[str] = ()) -> Entry:
    """Return an entry for a strategy, without registering it."""
    instance = instantiate(strategy)
    kind = type(instance)
    is_class = strategy is kind or strategy is written_as(kind)
    if name is None and not is_class:
        raise StrategyError(f"an instance of {kind.__name__} needs register(..., name=...)")
    # A hyphen goes before each inner capital, and in place of each underscore but a leading one.
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)_", "-", kind.__name__).lower()
    aliases = (aliases,) if isinstance(aliases, str) else tuple(aliases)
    for word in (name, *aliases):
        if ":" in word or not word.isprintable() or word != word.strip():
            raise StrategyError(f"a name is printable text without a colon, not {brief(word)}")
    summary = " ".join(inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].split())
    return Entry(name, instance, summary, aliases, is_class)


def instantiate(strategy: object) -> Strategy:
    """Return an instance as it is, or make one with its defaults from a class or a function.

    A bot, or its class, becomes its factory.
    """
    if isinstance(strategy, Wrapper):
        return strategy
    if isinstance(strategy, partial) and not strategy.args:
        return updated(instantiate(strategy.func), strategy.keywords, "parameter")
    if isinstance(strategy, FunctionType):
        strategy = class_of(strategy)
    kind = strategy if isinstance(strategy, type) else type(strategy)
    if not issubclass(kind, Strategy | Bot):
        label = kind.__name__ if strategy is kind else brief(strategy)
        raise StrategyError(
            f"{label} is no strategy: write `class Name(Strategy):`, `class Name(Bot):` or "
            "`def name(view, card):`"
        )
    asked = played_by(kind)
    if asked.score_card is Strategy.score_card and not (
        asked._chooses_card_ or asked._scores_options_
    ):
        near = [name for name, meant in misnamed(asked).items() if str(meant).endswith("_card")]
        hint = f"; its {near[0]} is never called" if near else ""
        raise StrategyError(
            f"{kind.__name__} needs a method score_card(self, view, card) or "
            f"choose_card(self, view){hint}"
        )
    if issubclass(kind, Bot):
        return factory_for(strategy)
    for field in fields(kind):
        if field.init and field.default is MISSING and field.default_factory is MISSING:
            raise StrategyError(f"the parameter {field.name} of {kind.__name__} needs a default")
    return strategy if isinstance(strategy, Strategy) else kind()


@cache
@seeded_for_loading()
def load_installed() -> None:
    """Import every file in `strategies/`, and load the entry points of installed packages."""
    place = ""
    try:
        for module in pkgutil.iter_modules(unolab.strategies.__path__, "unolab.strategies."):
            importlib.import_module(place := module.name)
        for point in entry_points(group=ENTRY_POINT_GROUP):
            place = f"the entry point {point.name} = {point.value}"
            loaded = point.load()
            is_class = isinstance(loaded, type) and issubclass(loaded, BaseStrategy)
            is_new = all(written_as(type(entry.strategy)) is not loaded for entry in ENTRIES)
            if (is_class or isinstance(loaded, FunctionType)) and is_new:
                register(loaded, name=point.name)
    except Exception as error:
        raise _explain(error, place) from error


def load_plugins(paths: Iterable[Path], files: UserFiles) -> tuple[list[Entry], list[Entry]]:
    """Run plug-ins afresh. Return all the entries that a run can use, and the plug-ins' own."""
    earlier, plugged = {id(entry): entry for entry in ENTRIES}, []
    distinct = {path.resolve(): path for path in paths}
    loaded = {file: _load(path, file, files) for file, path in distinct.items()}
    for file, entries in loaded.items():
        # Where one plug-in has imported another, the two must agree on its classes.
        imported = [e for e in ENTRIES if id(e) not in earlier and e.file == file]
        has_all = {e.name for e in imported} >= {e.name for e in entries}
        plugged += imported if has_all else entries
    # A plug-in's entry replaces the one that an import of its file, or of a copy, has left behind.
    versions = {(entry.name, entry.file and entry.file.name) for entry in plugged}
    others = [e for e in ENTRIES if e.built_in or (e.name, e.file and e.file.name) not in versions]
    # A plug-in that is still running may play a match of its own strategies.
    usable = chain(others, *_of_plugins.values(), plugged)
    return list({id(entry): entry for entry in usable}.values()), plugged


def load_apart(path: Path, files: UserFiles) -> Entry:
    """Run a file that was given in place of a name, and return the entry of its one strategy.

    The file is loaded *apart*: its names are not registered, and its helpers are its own. So the
    files of strangers, as in a competition, cannot clash.
    """
    first, *others = _load(path, path.resolve(), files, is_apart=True)
    if others:
        names = ", ".join(entry.name for entry in (first, *others))
        raise StrategyError(f"{path} has several strategies ({names}): register just one")
    return first


@seeded_for_loading()
def _load(path: Path, file: Path, files: UserFiles, is_apart: bool = False) -> list[Entry]:
    """Run one plug-in, unless the script has imported it, and return its entries.

    `path` is as the user gave it, for messages, and `file` is resolved. A plug-in that registers
    nothing itself stands for the registered strategies that it imports. But if it `is_apart`, the
    classes that it defines come before those, except the ones that it has extended.
    """
    try:
        files.read(file)
    except OSError as error:
        raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from None
    if built_in := [entry for entry in ENTRIES if entry.built_in and entry.file == file]:
        return built_in
    module = ModuleType(PLUGIN_PREFIX + hashlib.sha256(bytes(file)).hexdigest()[:8])
    module.__file__ = str(file)
    entries = _of_plugins[module.__name__] = []
    try:
        importing = importing_apart if is_apart else importing_for
        with importing(file, files, {entry.module for entry in ENTRIES}):
            homes = [(e, file_of(type(e.strategy))) for e in ENTRIES if not e.built_in]
            if known := [entry for entry, home in homes if home and is_copy(home, file)]:
                return known
            sys.modules[module.__name__] = module
            exec(files.compile(file), vars(module))
    except (Exception, SystemExit) as error:
        raise _explain(error, str(file)) from error
    finally:
        del _of_plugins[module.__name__]
    named = [value for value in vars(module).values() if isinstance(value, type | FunctionType)]
    if is_apart and not entries:
        own = dict.fromkeys(k for k in named if k.__module__ == module.__name__)
        classes = [k for k in own if isinstance(k, type) and issubclass(k, BaseStrategy)]
        entries = [make_entry(k) for k in classes if own.keys().isdisjoint(k.__subclasses__())]
    kinds = [(e, type(e.strategy)) for e in ENTRIES]
    imported = [e for e, kind in kinds if written_as(kind) in named and not is_built_in(kind)]
    if not entries and not imported:
        raise InputError(f"{path} registers no strategy: put @register above its class or function")
    return entries or imported


def _running_module() -> str:
    """Return the name of the innermost module whose top-level code is being run."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame.f_globals.get("__name__", "")) if frame else ""


def _explain(error: BaseException, place: str) -> StrategyError:
    """Turn a failed import into a message that names the last line of the user's that ran."""
    if isinstance(error, SyntaxError) and error.lineno:
        return StrategyError(f"{error.filename}, line {error.lineno}: syntax error: {error.msg}")
    for frame, line in traceback.walk_tb(error.__traceback__):
        if owner_of(frame) is Owner.USER:
            place = f"{frame.f_code.co_filename}, line {line}"
    cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return StrategyError(f"{place}: {cause}")
