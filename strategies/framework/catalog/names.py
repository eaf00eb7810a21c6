"""The strategies that one run can name, and the one canonical name of each.

A user may give a strategy in many ways: by a registered name or alias, with parameters as in
`keeper:danger=3`, as the path of a trained file, or as a Python object. `Catalog.name` turns each
into the *canonical name*, under which counts are stored. An instance that was registered under a
name of its own has that name. Any other has its class's name, followed by the parameters that
differ from their defaults.

A name is *contested* if both a built-in and a user's strategy have it. The user's then takes it, so
that a new built-in never breaks a user's file. `builtin.NAME` and `own.NAME` always say which of
the two is meant.
"""

import copy
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from unolab.engine.errors import InputError, brief, unknown
from unolab.engine.values import normal, pick
from unolab.strategies.framework.base import (
    BaseStrategy,
    Score,
    Strategy,
    StrategyError,
    parameters_of,
)
from unolab.strategies.framework.catalog import trained, wrapping
from unolab.strategies.framework.catalog.registry import (
    Entry,
    load_apart,
    load_installed,
    load_plugins,
    make_entry,
)
from unolab.strategies.framework.catalog.spelling import (
    BUILT_IN,
    OWN,
    as_if_typed,
    changed,
    settings_of,
    spell,
    with_settings,
)
from unolab.strategies.framework.checks.misnamed import unused_defaults, warnings_for
from unolab.strategies.framework.identity import digest_value
from unolab.strategies.framework.importing import UserFiles
from unolab.strategies.framework.source import place_of
from unolab.strategies.framework.wrappers import Wrapper

StrategyLike = str | BaseStrategy | type[BaseStrategy] | Callable[..., Score]

# One of these follows the refusal of an unknown name.
PLUGIN_HINT = (
    "`unolab strategies` lists them. For one of your own, give its name, and its file as a plug-in "
    "(--plugin)."
)
TRAINED_HINT = "The file holds only its values, and needs the plug-in that defines it (--plugin)."
LIST_HINT = "Give each strategy by itself: repeat a flag for each, and in a config write a list."
CONFIG_HINT = "That is a config: use `unolab run`, or take its rules with --set rules=FILE."

log = logging.getLogger(__name__)


class Catalog:
    """The registered strategies and those of some plug-ins, and the ones that a run has named.

    Making a catalog runs the plug-ins. Paths of trained files start from `folder`. `copied` is
    given when the config is that of a result folder, and says where the folder keeps those files.
    """

    def __init__(
        self,
        plugins: Iterable[Path] = (),
        folder: Path = Path(),
        copied: trained.Copied | None = None,
    ) -> None:
        load_installed()
        self.folder, self._copied = folder, copied or trained.Copied()
        self.user_files = UserFiles()
        self.files: dict[str, trained.File] = {}  # the trained files read, by what was typed
        self.by_path: dict[str, Entry] = {}  # the strategies that were given as Python files
        self.wanted: list[Path] = []  # the plug-ins of an earlier run that a mixture needs
        self.entries: list[Entry] = []
        self.named: dict[str, Strategy] = {}  # the strategies of the run, by canonical name
        self._by_name: dict[str, Entry] = {}  # by the `key_of` each name and alias
        self._by_class: dict[type, Entry] = {}
        self._nicknames: dict[str, str] = {}  # a registered instance's name, by its spelling
        self._contested: set[str] = set()  # the keys that a built-in and a user both have
        self._told: set[object] = set()  # the classes and keys that have had their warnings
        # These are all the entries as they were registered, and those from this run's plug-ins.
        self._registered, self.plugged = load_plugins(plugins, self.user_files)
        self._index()

    def __getitem__(self, name: str) -> Strategy:
        """Return the strategy that has been given this canonical name."""
        return self.named[name]

    def name(self, strategy: StrategyLike, changes: Mapping[str, object] | None = None) -> str:
        """Add a strategy to the run, and return its canonical name.

        It may be text such as `NAME:param=value`, the path of a trained file or of a Python file, a
        class, a function or an instance. `changes` gives new values for some of its parameters.
        """
        name = ""
        if not isinstance(strategy, str):
            instance = as_if_typed(strategy)
        elif strategy in self._copied.files or trained.is_named(strategy):
            name, instance = self._from_file(strategy)
        elif strategy.endswith((".py", ".PY")) and os.path.isfile(strategy):  # noqa: PTH113
            if strategy not in self.by_path:
                self.by_path[strategy] = load_apart(Path(strategy), self.user_files)
            name, instance = strategy, self.by_path[strategy].strategy
        else:
            instance = self._parse(strategy)
        if changes:
            name, instance = "", changed(instance, changes)
        if isinstance(instance, Wrapper):
            name = next((entry.name for entry in self.entries if entry.strategy is instance), name)
            try:
                spelled, instance = wrapping.resolve(instance, self)
            except RecursionError:
                raise InputError("a strategy wraps itself, or is nested too deeply") from None
            name = name or spelled
        if not name:
            spelled = self._spell(instance)
            name = self._nicknames.get(spelled, spelled)
        if type(self.named.setdefault(name, instance)) is not type(instance):
            raise _duplicate(name, self.named[name], instance)
        self._tell_of(type(instance))
        return name

    def put_built_ins_first(self) -> None:
        """Give the contested names back to the built-ins, for a run that is about those.

        Call it before any strategy is named.
        """
        self._index(built_ins_first=True)

    def scratch(self) -> "Catalog":
        """Return a copy in which strategies can be named without joining the run."""
        scratch = copy.copy(self)
        scratch.named = {}
        return scratch

    def family(self, family: str) -> list[str]:
        """Add every member of a family to the run, and return their canonical names."""
        known = {entry.family: entry.family for entry in self.entries if entry.family}
        found = pick("family", family, known)
        return [self.name(entry.strategy) for entry in self.entries if entry.family == found]

    def knows(self, name: str) -> bool:
        """Return whether this is a registered name or alias, in any spelling."""
        return key_of(name) in self._by_name

    def listing(self) -> list[dict[str, Any]]:
        """Describe each registered strategy, as `unolab strategies` shows it."""
        for key in sorted(self._contested):
            self._tell_of_name(key)
        return [
            {
                "name": entry.name,
                "aliases": list(entry.aliases),
                "description": entry.description,
                "family": entry.family,
                "parameters": {k: spell(v) for k, v in parameters_of(entry.strategy).items()},
            }
            for entry in self._listed()
        ]

    def aliases(self, name: str) -> tuple[str, ...]:
        """Return the aliases of a registered name. Any other name has none."""
        entry = self._by_name.get(key_of(name))
        return entry.aliases if entry else ()

    def entry(self, name: str) -> Entry:
        """Return a named strategy's own entry, or else that of its class."""
        own = self.by_path.get(name) or self._by_name.get(key_of(name))
        return own or self._class_entry(self[name])

    def description(self, name: str) -> str:
        """Return the description of a named strategy."""
        return self.entry(name).description

    def class_name(self, strategy: Strategy) -> str:
        """Return the name of a strategy's class, for a trained file.

        A contested name has its prefix, so that another run never takes the wrong class.
        """
        return self._prefixed(self._class_entry(strategy)).name

    def _prefixed(self, entry: Entry) -> Entry:
        """Return an entry with `builtin.` or `own.` before each name that is contested."""
        name, *aliases = (
            _prefix(entry) + word if key_of(word) in self._contested else word
            for word in entry.words
        )
        return replace(entry, name=name, aliases=tuple(aliases))

    def _listed(self) -> list[Entry]:
        """Return the entries that listings show. A built-in may ask to be left out of them."""
        return [e for e in self.entries if not (e.built_in and e.strategy._is_unlisted_)]

    def _index(self, built_ins_first: bool = False) -> None:
        """Build the tables of names anew. They change in place, since scratch copies share them."""
        for table in (self.entries, self._by_name, self._by_class, self._nicknames):
            table.clear()
        keys = {(key_of(word), e.built_in) for e in self._registered for word in e.words}
        self._contested |= {key for key, built_in in keys if (key, not built_in) in keys}
        for entry in self._registered:
            # The side that comes first keeps the bare name, and the other one gets its prefix.
            named = entry if entry.built_in == built_ins_first else self._prefixed(entry)
            self._add(named, [_prefix(entry) + word for word in entry.words])
        for entry in [entry for entry in self.entries if not entry.is_class]:
            self._nicknames.setdefault(self._spell(entry.strategy), entry.name)

    def _add(self, entry: Entry, full_names: list[str]) -> None:
        """Enter an entry under its names, its aliases and their prefixed forms."""
        for word in (*entry.words, *full_names):
            if (taken := self._by_name.setdefault(key_of(word), entry)) is not entry:
                raise _duplicate(word, taken.strategy, entry.strategy)
        self.entries.append(entry)
        if entry.is_class:
            self._by_class.setdefault(type(entry.strategy), entry)

    def _class_entry(self, strategy: Strategy) -> Entry:
        """Return the entry of a strategy's class, and make one if it was never registered."""
        if isinstance(strategy, Wrapper):  # These classes take no name that a user might want.
            return replace(make_entry(strategy, "unolab.Wrapper"), built_in=True)
        kind = type(strategy)
        if kind not in self._by_class:  # It was passed in without @register.
            entry = make_entry(kind)
            taken = self._by_name.get(key_of(entry.name))
            if taken and taken.built_in:
                self._take_the_place_of(taken, entry)
            elif taken and taken.origin != entry.origin:
                raise _duplicate(entry.name, taken.strategy, strategy)
            else:
                self._by_class[kind] = self._by_name[key_of(entry.name)] = entry
        return self._by_class[kind]

    def _take_the_place_of(self, built_in: Entry, entry: Entry) -> None:
        """Let an unregistered class take a built-in's name, unless the run uses that already."""
        if any(name.partition(":")[0] == built_in.name for name in self.named):
            raise StrategyError(
                f"{place_of(type(entry.strategy))} has the name of the built-in {entry.name}, "
                f"which this run has named already. Put @register above the class; the built-in "
                f"is then called {BUILT_IN}{entry.name}"
            )
        listed = {each.name for each in self.entries}
        passed_in = [each for each in self._by_class.values() if each.name not in listed]
        self._registered += [*passed_in, entry]
        self._index()

    def _tell_of(self, kind: type[Strategy]) -> None:
        """Give the warnings about a class, once in a run."""
        if kind not in self._told:
            self._told.add(kind)
            for warning in (*warnings_for(kind), *unused_defaults(kind)):
                log.warning(warning)
            for word in self._by_class[kind].words if kind in self._by_class else ():
                self._tell_of_name(key_of(word))

    def _tell_of_name(self, key: str) -> None:
        """Tell the user, once, if a strategy of theirs has taken this name from a built-in."""
        entry = self._by_name[key]
        if key in self._contested - self._told and not entry.built_in:
            self._told.add(key)
            word = next(word for word in entry.words if key_of(word) == key)
            # Python shows a warning even where no logging is set up.
            log.warning(
                f"{place_of(type(entry.strategy))} takes the place of the built-in {word} "
                f"throughout this run. The built-in is now called {BUILT_IN}{word}.",
                extra={"heading": "Note"},
            )

    def _parse(self, text: str, hint: str = PLUGIN_HINT) -> Strategy:
        """Return the strategy that text such as `NAME:param=value` stands for."""
        name = text.partition(":")[0]
        is_users = self.knows(name) and not self._by_name[key_of(name)].built_in
        if not is_users and key_of(name) in map(key_of, self._copied.missing):
            raise InputError(
                f"this folder has no copy of {brief(name)}, which a script, a notebook or a "
                "package defined: install that, or add a file that registers it with --plugin"
            )
        if name in wrapping.WORDS and ("@" in text or not self.knows(name)):
            return wrapping.parse(text)
        if not self.knows(name):
            if name.startswith(OWN):
                raise InputError(f"{brief(name)} is a class of your own: add its file as a plug-in")
            words = [word for each in self._listed() for word in each.words]
            if "," in name:
                hint = LIST_HINT
            elif name.endswith((".yaml", ".yml")):
                hint = CONFIG_HINT
            raise InputError(f"{unknown('strategy', name, words)} {hint}")
        self._tell_of_name(key_of(name))
        return with_settings(self._by_name[key_of(name)].strategy, text)

    def _from_file(self, text: str) -> tuple[str, Strategy]:
        """Read a trained file, and return its canonical name and its strategy."""
        name, path = self._copied.files.get(text) or trained.locate(text, self.folder)
        content = trained.content_of(path, trained.MAX_PLAYED_BYTES)
        file = trained.File(name, path.resolve(), content)
        for other in self.files.values():
            if other.name == name and other.path != file.path and other.content != file.content:
                raise InputError(f"{other.path} and {path} are both called {name}: rename one")
        base, parameters = trained.parse(file.content, path)
        try:
            default = self._parse(self._trained_class(base, parameters), TRAINED_HINT)
            strategy = changed(default, parameters)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.files[text] = file
        return name, strategy

    def _trained_class(self, name: str, parameters: Mapping[str, object]) -> str:
        """Return the class that a trained file means by this name.

        If the name has become contested since, it means the class that has the file's parameters.
        """
        if key_of(name) not in self._contested:
            return name
        fitting = [
            full
            for full in (BUILT_IN + name, OWN + name)
            if parameters.keys() <= parameters_of(self._by_name[key_of(full)].strategy).keys()
        ]
        if len(fitting) != 1:
            raise InputError(
                f"it may be for the built-in {name} or for yours. In the file, set "
                f'"strategy" to "{BUILT_IN}{name}" or "{OWN}{name}"'
            )
        return fitting[0]

    def _spell(self, strategy: Strategy) -> str:
        """Return the name of a strategy's class, followed by its changed parameters.

        A network has too many to type, so it is named by a hash of them.
        """
        entry = self._class_entry(strategy)
        if strategy._is_unlisted_ and strategy != entry.strategy:
            return f"{type(strategy).__name__.lower()}-{digest_value(parameters_of(strategy))[:8]}"
        return entry.name + settings_of(strategy, entry.strategy)


def key_of(name: str) -> str:
    """Return what all spellings of a name share: `Color-Counter` gives `colorcounter`."""
    return normal(name).replace("_", "")


def _prefix(entry: Entry) -> str:
    return BUILT_IN if entry.built_in else OWN


def _duplicate(name: str, first: Strategy, second: Strategy) -> StrategyError:
    """Return the error for two strategies that have one name."""
    places = " and ".join(place_of(type(strategy)) for strategy in (first, second))
    return StrategyError(
        f"duplicate name: two strategies are called {brief(name)}, {places}. "
        "Rename one, or use @register(name=...)"
    )
