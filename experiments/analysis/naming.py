"""The one name that each strategy has throughout a result, and the spellings that lead to it.

A strategy's *canonical name*, such as `hold-first-best-attack-drift` or `keeper:danger=2`, depends
only on what it is, so counts are filed under it. An *alias*, such as `gaur-2p`, is another name
that was registered for it, and a *label* is one that a config gives it. A result calls a strategy
by its label if it has one, else by its alias if the user typed that, and else by its canonical
name.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from unolab.engine.errors import unknown
from unolab.engine.values import normal

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")


@dataclass(frozen=True)
class Naming:
    """All the names of one run's strategies. It is plain data, and is stored with the counts.

    Every method takes any spelling of a strategy. A word that it does not know stands for itself.

    Attributes
    ----------
    aliases
        The registered aliases, by canonical name.
    labels
        The config's labels, by canonical name.
    typed
        The alias that the user typed, by canonical name.
    spellings
        The canonical name of each text with parameters that the user typed, such as
        `gaur-2p:steer=3`, and of each name with its prefix, such as `builtin.gaur-2p`.
    parameters
        Every `parameter=value` of a strategy, defaults included, by canonical name.
    catalog
        A function that gives the run's strategies themselves, for a `Mixture` of them. It is the
        one part that is neither stored nor pickled.
    """

    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    typed: Mapping[str, str] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    catalog: Callable[[], Any] | None = field(default=None, compare=False)

    def stored(self) -> dict[str, Any]:
        """Return the plain data, which is all but `catalog`."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    __getstate__ = stored

    def name(self, strategy: str) -> str:
        """Return the name that a strategy has in frames, files, JSON, figures and tables."""
        canonical = self.canonical(strategy)
        return self.labels.get(canonical) or self.typed.get(canonical, canonical)

    def names(self, strategies: Iterable[str]) -> list[str]:
        """Return the `name` of each of these strategies."""
        return list(map(self.name, strategies))

    def with_alias(self, strategy: str) -> str:
        """Return the name for a headline: a canonical one is followed by its alias in brackets."""
        name = self.name(strategy)
        aliases = self.aliases.get(name)
        return f"{name} ({aliases[0]})" if aliases and name not in self.labels else name

    def canonical(self, strategy: str) -> str:
        """Return the name under which a strategy's counts are filed.

        A spelling that is not known letter for letter fits a known one that has the same base name,
        if it has all of that one's parameters, and any others only at the strategy's own values. So
        parameters may be reordered, and defaults may be spelled out.
        """
        if strategy in self._canonical_names:
            return self._canonical_names[strategy]
        base, settings = _parts(strategy)
        for spelling, name in self._canonical_names.items():
            if spelling == self.labels.get(name):  # Free text: `Dumper -1` is not `Dumper 1`.
                continue
            known_base, required = _parts(spelling)
            allowed = required.union(self.parameters.get(name, ()))
            if base == known_base and required <= settings <= allowed:
                return name
        return strategy

    def index(self, strategy: object, names: Sequence[str]) -> int:
        """Return a strategy's place among the run's `names`, or refuse an unknown one."""
        if (found := self._match(strategy, names)) is None:
            spellings = [each for each in self._canonical_names if self._match(each, names)]
            raise unknown("strategy", strategy, dict.fromkeys([*names, *spellings]))
        return names.index(found)

    def mapping(self, values: Mapping[str, Value]) -> "ByStrategy[Value]":
        """Return these values under each strategy's `name`, in a dict that takes any spelling."""
        mapping = ByStrategy({self.name(strategy): value for strategy, value in values.items()})
        mapping.naming = self
        return mapping

    def labelled(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Add the column `label` after the first one, `strategy`, if the run has any labels."""
        if self.labels:
            frame.insert(1, "label", frame["strategy"].map(self.name))
        return frame

    def _match(self, strategy: object, among: Iterable[str]) -> str | None:
        """Return the name in `among` that means this strategy, if there is one."""
        if not isinstance(strategy, str):
            return None
        meant = (strategy, self.name(strategy), self.canonical(strategy))
        return next((name for name in meant if name in among), None)

    @cached_property
    def _canonical_names(self) -> dict[str, str]:
        """The canonical name for every spelling that is known letter for letter."""
        known = dict(self.spellings)
        known |= {alias: name for name, aliases in self.aliases.items() for alias in aliases}
        known |= {label: name for name, label in self.labels.items()}
        return known | {name: name for name in (*self.aliases, *self.labels, *self.parameters)}


class ByStrategy(dict[str, Value]):
    """A dict with a strategy's name as each key, in which lookups take any spelling of it.

    It defines no `__missing__`, since pandas would then expect a value for every name.
    """

    naming = Naming()

    def __getitem__(self, strategy: str) -> Value:
        return super().__getitem__(self._key(strategy))

    def __contains__(self, strategy: object) -> bool:
        return super().__contains__(self._key(strategy))

    def get(self, strategy: str, default: Any = None) -> Any:
        """Return the strategy's value, or the default if it has none."""
        return super().get(self._key(strategy), default)

    def _key(self, strategy: Any) -> Any:
        return self.naming._match(strategy, self.keys()) or strategy


def _parts(spelling: str) -> tuple[str, set[str]]:
    """Split `NAME:a=1:b=2` into the name, without its case and separators, and the settings."""
    base, *settings = spelling.split(":")
    is_file = base.lower().endswith(".json")  # A trained file's path is taken letter for letter.
    return base if is_file else normal(base).replace("_", ""), set(settings)
