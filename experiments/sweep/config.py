"""A config with a `sweep:` key, expanded into its runs."""

import contextlib
import math
import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from itertools import count, product
from typing import Any, Self

from unolab.engine.cards import Card
from unolab.engine.errors import InputError, brief
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.document import (
    Document,
    as_mapping,
    split_key,
    wholes_first,
)
from unolab.experiments.framework.config.labels import Roster
from unolab.experiments.framework.config.model import PLACES, Config, rule_changes
from unolab.experiments.framework.config.strategy_fields import expand
from unolab.experiments.framework.kinds import SWEEP
from unolab.experiments.framework.loading import parse, restore
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell

MAX_RUNS = 200
FIXED_KEYS = ("experiment", "interpret", SWEEP, *PLACES)
LABEL = "label"
WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")  # as text it would be the same, unlike 007


class SweepConfig(Config):
    experiment: str = SWEEP
    written: dict[str, Any]  # the config file: resolving it would pin what the sweep varies
    points: dict[str, dict[str, str]]  # for each run's label, the swept keys and their values
    runs: dict[str, Any]  # for each label, its Config

    @classmethod
    def from_document(cls, document: Document, catalog: Catalog) -> Self:
        try:
            axes = _axes(document.data[SWEEP])
        except InputError as error:
            raise document.locate(error.under(SWEEP)) from None
        fixed = {key: _nested(key, value) for key, value in document.data.items()}
        base = Document(fixed | {SWEEP: None}, document.places, document.folder)
        points, runs = {}, dict[str, Config]()
        for values in product(*axes.values()):
            run, point = base, dict(zip(axes, values, strict=True))
            for key, value in wholes_first(point).items():
                place = document.places.get((SWEEP, key), SWEEP)
                run = run.changed(key, _nested(key, value), place)
            parsed = parse(run, catalog)
            point = {key: _as_read(key, value, parsed) for key, value in point.items()}
            label = ", ".join(
                f"{key}={_label(_unlabelled(key, value, parsed, catalog), catalog, key)}"
                for key, value in point.items()
            )
            shown = {
                key: _label(_shown(value, catalog), catalog, key) for key, value in point.items()
            }
            number = _number(label, parsed, runs)
            shown[[*shown][-1]] += number
            points[label + number], runs[label + number] = shown, parsed
        first = next(iter(runs.values()))
        written = _plain({"seed": first.seed} | document.data, catalog)
        written.pop("interpret", None)
        written = _with_names(written, catalog) | {SWEEP: written[SWEEP]}
        shared = {key: getattr(first, key) for key in ("seed", "interpret", *PLACES)}
        return cls(**shared, written=written, points=points, runs=runs)

    @classmethod
    def parse(cls, data: Mapping[str, Any], catalog: Catalog | None) -> Self:
        runs = {label: restore(run) for label, run in data["runs"].items()}
        return super().parse({**data, "runs": runs}, catalog)

    def with_files(self, places: Mapping[str, Any]) -> Self:
        """Return the sweep with other paths. Each run has a folder of its own, two levels down."""
        above = {
            key: [f"../../{p}" for p in paths] if isinstance(paths, list) else f"../../{paths}"
            for key, paths in places.items()
            if paths
        }
        runs = {label: run.with_files({**places, **above}) for label, run in self.runs.items()}
        written = {k: v for k, v in {**self.written, **places}.items() if v or k not in PLACES}
        return self.model_copy(update={**places, "runs": runs, "written": written})

    def stored(self) -> dict[str, Any]:
        runs = {label: run.stored() for label, run in self.runs.items()}
        return self.model_dump(mode="json", exclude={"runs"}) | {"runs": runs}

    def document(self) -> dict[str, Any]:
        return self.written

    def conflict(self, earlier: Config) -> str | None:
        if not isinstance(earlier, SweepConfig):
            return "it is not a sweep"
        for label, run in earlier.runs.items():
            if label not in self.runs:
                return f"it has a run with {label}"
            if conflict := self.runs[label].conflict(run):
                return str(conflict)
        return None


def _axes(sweep: object) -> dict[str, list[Any]]:
    if not isinstance(sweep, Mapping):
        raise InputError(f"expected config keys and their values, not {brief(sweep)}")
    axes: dict[str, list[Any]] = {}
    for key, values in sweep.items():
        if split_key(key)[0] in FIXED_KEYS or (
            split_key(key)[-1] == LABEL and not _is_parameter(key)
        ):
            raise InputError("this key cannot be swept", (key,))
        if isinstance(values, Mapping):  # `rules: {hand_size: [5, 7]}` for `rules.hand_size`
            axes |= _axes({f"{key}.{inner}": value for inner, value in values.items()})
        else:
            axes[key] = list(values) if isinstance(values, list | tuple | range) else [values]
    runs = math.prod(map(len, axes.values()))
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"this sweep has {runs:,} runs; it needs 1 to {MAX_RUNS}")
    return axes


def _nested(key: str, value: Any) -> Any:
    """A sweep writes a `Rules` as its changes, with keys such as `deck.wild`."""
    if split_key(key) != ("rules",) or not isinstance(value, Mapping):
        return value
    rules = Document()
    for inner, item in wholes_first(value).items():
        rules = rules.changed(inner, item, key)
    return rules.data


def _as_read(key: str, value: Any, run: Config) -> Any:
    """As a seed, 007 is 7. As a name it is not."""
    is_number = isinstance(getattr(run, str(split_key(key)[0]), None), int | Rules)
    return int(value) if is_number and isinstance(value, str) and value.isdecimal() else value


def _number(label: str, run: Config, earlier: Mapping[str, Config]) -> str:
    """What tells a run apart from others whose values read alike. A repeated run is the same."""
    numbers = (f" ({number})" * (number > 1) for number in count(1))
    return next(n for n in numbers if earlier.get(label + n, run).stored() == run.stored())


def _unlabelled(key: str, value: Any, run: Config, catalog: Catalog) -> Any:
    """A swept value as its counts are filed: a strategy's label may change, so it has no part."""
    if isinstance(value, list | tuple):
        return [_unlabelled(key, item, run, catalog) for item in value]
    if _is_labelled(value):
        value = {inner: item for inner, item in value.items() if inner != LABEL}
    held = getattr(run, str(split_key(key)[0]), None)
    if isinstance(value, str) and not catalog.knows(value) and not _is_parameter(key):
        for name, label in run.naming.labels.items():
            if label == value and name in (held if isinstance(held, list) else [held]):
                return name
    return value


def _shown(value: Any, catalog: Catalog) -> Any:
    """A swept value as people see it."""
    if isinstance(value, list | tuple):
        return [_shown(item, catalog) for item in value]
    if _is_labelled(value):
        with contextlib.suppress(InputError):  # it builds on the label of another entry
            expand(value, roster := Roster(catalog.scratch()))
            return ", ".join(roster.labels.values())
    return value


def _is_parameter(key: str) -> bool:
    return bool({"with", "grid"} & set(split_key(key)))


def _is_labelled(value: Any) -> bool:
    return isinstance(value, Mapping) and LABEL in value and bool({"name", "family"} & set(value))


def _label(value: Any, catalog: Catalog, key: str = "") -> str:
    """Stored counts are filed under it."""
    if not isinstance(value, Mapping | list | tuple):
        value = _plain(value, catalog)
    if isinstance(value, Mapping):
        return " ".join(
            f"{inner}=" * (inner not in ("preset", "name")) + _label(item, catalog, str(inner))
            for inner, item in value.items()
        )
    if isinstance(value, list | tuple):
        is_hands = key.rpartition(".")[2] == "hands"
        return (" / " if is_hands else " ").join(_label(item, catalog) for item in value)
    return value if isinstance(value, str) else spell(value)


def _with_names(value: Any, catalog: Catalog) -> Any:
    """A trained file by its canonical name, however its path was typed."""
    if isinstance(value, dict):
        return {
            key: item if key == LABEL else _with_names(item, catalog) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_with_names(item, catalog) for item in value]
    return catalog.files[value].name if value in catalog.files else value


def _plain(value: Any, catalog: Catalog) -> Any:
    """As a file would hold it. Strategies from Python have only their names."""
    if isinstance(value, Card):
        return str(value)
    if isinstance(value, Strategy) or callable(value):
        return catalog.scratch().name(value)
    if isinstance(value, Rules):
        value = {"preset": "paper"} | rule_changes(value)
    if is_dataclass(value):
        value = as_mapping(value)
    if isinstance(value, Mapping):
        return {str(k): v if k == LABEL else _plain(v, catalog) for k, v in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, catalog) for item in value]
    if isinstance(value, str) and WHOLE.fullmatch(value):
        return int(value)
    return value if value is None or isinstance(value, str | int | float) else spell(value)
