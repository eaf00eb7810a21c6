"""Expands a config with a `sweep:` key into its runs.

Runs are numbered from 1 in the order of the combinations, and each one's counts are filed under its
number. A run's *point* is the value of each swept key, as text. It only tells people which run
that is. When a sweep goes on in an earlier one's folder, each earlier run hands its counts to a
run whose config can extend them, so values may be added, reordered, respelled or relabelled.
"""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, Self

from unolab.engine.cards import Card
from unolab.engine.errors import InputError, brief
from unolab.engine.rules import Rules
from unolab.engine.values import convert
from unolab.experiments.framework.config.document import (
    Data,
    DataDict,
    Document,
    as_list,
    as_mapping,
    split_key,
    wholes_first,
)
from unolab.experiments.framework.config.labels import Roster, filled
from unolab.experiments.framework.config.model import (
    PLACES,
    Config,
    parse_rules,
    rule_changes,
    rules_file,
)
from unolab.experiments.framework.config.strategy_fields import expand
from unolab.experiments.framework.kinds import SWEEP
from unolab.experiments.framework.loading import parse, restore
from unolab.strategies.framework.base import BaseStrategy, Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell

MAX_RUNS = 200
FIXED_KEYS = ("experiment", "interpret", SWEEP, *PLACES)  # These cannot be swept.
LABEL = "label"
# This matches texts such as "12" that can become integers with no loss, unlike "007" or "1e3".
WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}


class SweepConfig(Config):
    """The runs of a sweep.

    Attributes
    ----------
    written
        The config as it was written. Resolving its defaults would pin what the sweep varies.
    points, runs
        Each run's swept values and its own `Config`, by its number.
    """

    experiment: str = SWEEP
    written: DataDict
    points: dict[str, dict[str, str]]
    runs: dict[str, Any]

    @classmethod
    def from_document(cls, document: Document, catalog: Any) -> Self:
        """Validate the config of each combination. One that is listed twice is played once.

        Each run's config is the document without its `sweep`, in which the swept keys have been set
        as `--set` would set them.
        """
        with document.locating():
            document = replace(document, data=_with_rules_read(document.data, document.folder))
        with document.locating(SWEEP):
            axes = _axes(document.data[SWEEP])
        fixed = {key: _as_setting(key, value) for key, value in document.data.items()}
        base = Document(fixed | {SWEEP: None}, document.places, document.folder)
        points, runs, seen = {}, dict[str, Config](), dict[str, list[Any]]()
        for combination in product(*axes.values()):
            changed, values = base, dict(zip(axes, combination, strict=True))
            for key, value in wholes_first(values).items():
                with document.locating(SWEEP, key):
                    value = _as_setting(key, value)
                changed = changed.changed(key, value, document.places.get((SWEEP, key), SWEEP))
            run = parse(changed, catalog)
            point = {key: _text(key, _plain(values[key], catalog), run, catalog) for key in axes}
            alike = seen.setdefault(title(point), [])
            if (stored := run.stored()) not in alike:
                alike.append(stored)
                if len(alike) > 1:  # Different values can read the same, as `a b` and `[a, b]` do.
                    point[list(point)[-1]] += f" ({len(alike)})"
                number = str(len(runs) + 1)
                points[number], runs[number] = point, run
        shared = {key: getattr(runs["1"], key) for key in ("seed", "interpret", *PLACES)}
        written = _plain({"seed": shared["seed"]} | document.data, catalog)
        written.pop("interpret", None)
        return cls(**shared, written=written, points=points, runs=runs)

    @classmethod
    def parse(cls, data: Data, catalog: Catalog | None) -> Self:
        """Restore a sweep from what `stored` gave."""
        runs = {number: restore(run) for number, run in data["runs"].items()}
        return super().parse({**data, "runs": runs}, catalog)

    def with_files(self, places: Data) -> Self:
        """Return the sweep with other paths. Each run has a folder of its own, two levels down."""
        above = {
            key: [f"../../{p}" for p in paths] if isinstance(paths, list) else f"../../{paths}"
            for key, paths in places.items()
            if paths
        }
        runs = {number: run.with_files({**places, **above}) for number, run in self.runs.items()}
        written = {k: v for k, v in {**self.written, **places}.items() if v or k not in PLACES}
        return self.model_copy(update={**places, "runs": runs, "written": written})

    def stored(self) -> DataDict:
        """Return the sweep and its runs as plain data."""
        runs = {number: run.stored() for number, run in self.runs.items()}
        return self.model_dump(mode="json", exclude={"runs"}) | {"runs": runs}

    def document(self) -> DataDict:
        """Return the contents of a config file that gives the same sweep."""
        return self.written

    def conflict(self, earlier: Config) -> str | None:
        """Say why this sweep cannot go on from an earlier one's counts, if it cannot."""
        try:
            self.renamed_parts(earlier)
        except InputError as error:
            return str(error)
        return None

    def renamed_parts(self, earlier: Config) -> dict[str, str]:
        """Return, for the number of each earlier run, that of the run which extends its counts.

        An earlier run is paired with its *twin*, the run that has the same point. Those without one
        then take the first free run that can extend them. Raise InputError if one is left over.
        """
        if not isinstance(earlier, SweepConfig):
            raise InputError("it is not a sweep")
        numbers = {title(point): number for number, point in self.points.items()}
        pairs: dict[str, str] = {}
        for old in sorted(earlier.runs, key=lambda old: title(earlier.points[old]) not in numbers):
            run, name = earlier.runs[old], title(earlier.points[old])
            if (twin := numbers.get(name)) and (conflict := self.runs[twin].conflict(run)):
                raise InputError(conflict)
            free = (number for number in self.runs if number not in pairs.values())
            heir = twin or next((each for each in free if not self.runs[each].conflict(run)), None)
            if heir is None:
                raise InputError(f"it has a run with {name}")
            pairs[old] = heir
        return pairs


def title(point: Mapping[str, str]) -> str:
    """Return what a run is called, such as `players=3, rules=official`."""
    return ", ".join(f"{key}={text}" for key, text in point.items())


def as_typed(key: str, text: str) -> Any:
    """Return the number, truth value or None that a swept value stands for, or else its text.

    Some texts that could be read as numbers stay text: `+4`, which is a card, and `1 000`, which is
    a list. In a strategy's parameter, so do `1,000`, which is a tuple, and `007`.
    """
    if re.match(r"\+|.* ", text) or (_is_parameter(key) and re.match(r"0\d|.*,", text)):
        return text
    for kind in (int, float):
        with contextlib.suppress(InputError):
            return convert(text, kind)
    return WORDS.get(text.lower(), text)


def _with_rules_read(value: Any, folder: Path, key: str = "", is_listed: bool = False) -> Any:
    """Spell out the rules that a sweep takes from files, since it is stored as it was written.

    `key` is the key that the value stands under. Rules that are listed, to be swept, get their
    file's name as their label.
    """
    if isinstance(value, list):
        return [_with_rules_read(each, folder, key, is_listed=True) for each in value]
    if key == "rules":
        rules = dict(value) if isinstance(value, Mapping) else {"preset": value}
        if rules_file(preset := rules.get("preset"), folder):
            label = {LABEL: rules.pop(LABEL, Path(str(preset)).stem)} if is_listed else {}
            return label | {"preset": "paper"} | rule_changes(parse_rules(rules, folder))
    elif isinstance(value, dict):
        return {inner: _with_rules_read(each, folder, inner) for inner, each in value.items()}
    return value


def _axes(sweep: object) -> dict[str, Sequence[Any]]:
    """Return the values of each swept key. `rules: {hand_size: [5]}` sweeps `rules.hand_size`."""
    if not isinstance(sweep, Mapping):
        raise InputError(f"expected config keys and their values, not {brief(sweep)}")
    axes: dict[str, Sequence[Any]] = {}
    for key, values in sweep.items():
        parts = split_key(key)
        if parts[0] in FIXED_KEYS or (parts[-1] == LABEL and not _is_parameter(key)):
            raise InputError("this key cannot be swept", (key,))
        if isinstance(values, Mapping):
            axes |= _axes({f"{key}.{inner}": value for inner, value in values.items()})
        else:
            axes[key] = as_list(values)
    runs = math.prod(map(len, axes.values()))
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"this sweep has {runs:,} runs; it needs 1 to {MAX_RUNS}")
    return axes


def _is_parameter(key: str) -> bool:
    """Return whether a swept key leads to a strategy's parameters."""
    return bool({"with", "grid"} & set(split_key(key)))


def _as_setting(key: str, value: Any) -> Any:
    """Return a value to be set under a key. Only a mapping of rules changes.

    It loses its `label`, which is no rule. And dotted keys such as `deck.wild`, which `_plain`
    writes, become nested ones.
    """
    if split_key(key)[0] != "rules" or not isinstance(value, Mapping):
        return value
    rules = Document()
    for inner, item in wholes_first(value).items():
        if inner == LABEL:
            filled(item, Strategy())  # This refuses a bad label, and one that has a {parameter}.
        else:
            rules = rules.changed(inner, item, key)
    return rules.data


def _plain(value: Any, catalog: Catalog) -> Any:
    """Return a value as a config file would hold it.

    A strategy from Python becomes its name, and so does a trained file, however its path was typed.
    """
    if isinstance(value, Card):
        return str(value)
    if isinstance(value, BaseStrategy) or callable(value):
        return catalog.scratch().name(value)
    if isinstance(value, Rules):
        value = {"preset": "paper"} | rule_changes(value)
    if is_dataclass(value):
        value = as_mapping(value)
    if isinstance(value, Mapping):
        return {str(k): v if k == LABEL else _plain(v, catalog) for k, v in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, catalog) for item in value]
    if isinstance(value, str) and value in catalog.files:
        return catalog.files[value].name
    if isinstance(value, str) and WHOLE.fullmatch(value):
        return int(value)
    return value if isinstance(value, str | int | float | None) else spell(value)


def _text(key: str, value: Any, run: Config, catalog: Catalog) -> str:
    """Return a plain swept value as one line of text, in which strategies go by their labels."""
    if isinstance(value, list):
        separator = " / " if split_key(key)[-1] == "hands" else " "
        return separator.join(_text(f"{key}.0", item, run, catalog) for item in value)
    if isinstance(value, str):
        labels = {} if _is_parameter(key) else run.naming.labels
        return labels.get(run.naming.canonical(value), value)
    if not isinstance(value, Mapping):
        return spell(value)
    if LABEL in value and not _is_parameter(key):
        roster = Roster(catalog.scratch())
        with contextlib.suppress(InputError):  # The entry may make sense only within its run.
            expand(value, roster)
        return ", ".join(roster.labels.values()) or str(value[LABEL])
    texts = {inner: _text(f"{key}.{inner}", item, run, catalog) for inner, item in value.items()}
    if "effects" in split_key(key):  # These nest, so they keep their braces.
        return "{" + ", ".join(f"{inner}: {text}" for inner, text in texts.items()) + "}"
    return " ".join(
        text if inner in ("preset", "name") else f"{inner}={text}" for inner, text in texts.items()
    )
