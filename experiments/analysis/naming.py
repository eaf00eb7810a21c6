"""What people see in place of canonical names. Counts and JSON keys never depend on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from unolab.engine.errors import unknown

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Naming:
    """Both by canonical name. The registry gives aliases, and a config gives labels."""

    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def short(self, name: str) -> str:
        """A strategy as a sentence, a matrix or an export calls it."""
        return self.labels.get(name) or next(iter(self.aliases.get(name, ())), name)

    def full(self, name: str) -> str:
        """A strategy as a table lists it: an alias alone would hide what it stands for."""
        short = self.short(name)
        return short if name in self.labels or short == name else f"{name} ({short})"

    def words(self, name: str) -> list[str]:
        """All that means this strategy."""
        return [name, *self.aliases.get(name, ()), *filter(None, [self.labels.get(name)])]

    def find(self, word: object, among: Iterable[str]) -> str:
        """The canonical name of the strategy that has this name, alias or label."""
        known = {each: name for name in among for each in self.words(name)}
        if not isinstance(word, str) or word not in known:
            raise unknown("strategy", word, known)
        return known[word]

    def labelled(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """In a run that has labels, the frame gains `label` after its first column, `strategy`."""
        if self.labels:
            frame.insert(1, "label", frame["strategy"].map(self.short))
        return frame


def naming_field() -> Any:
    """For an answer that a notebook shows. It is no part of the answer's data."""
    return field(default_factory=Naming, repr=False, compare=False)
