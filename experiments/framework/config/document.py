"""A config before it is validated, as plain data that remembers where each key was written.

A *key* is a path into the data, such as `("rules", "hand_size")`, which users type with dots. An
index into a list is text here, like any other part. A *setting* replaces the value under a key, as
`--set` does. Validation raises errors that carry a key, and the document adds the file and line.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from unolab.engine.errors import InputError, Key
from unolab.engine.rules import Rules
from unolab.engine.start import with_start
from unolab.engine.values import normal
from unolab.experiments.framework.config.yaml_reader import MAX_DEPTH, TOO_DEEP, YamlReader
from unolab.experiments.framework.text import read_text
from unolab.strategies.framework.base import BaseStrategy, StrategyError

Data = Mapping[str, Any]  # A config, or a part of one, before it is validated.
DataDict = dict[str, Any]  # The same, as a dict that its holder may change.

MAX_BYTES = 200_000
YAML_SUFFIX = re.compile(r"\.ya?ml$", re.IGNORECASE)


@dataclass
class Document:
    """The data of a config, the *place* where each key was written, and where its paths start.

    A place is a file and a line, or the name of the setting that gave the value.
    """

    data: DataDict = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    folder: Path = Path()

    @classmethod
    def read(cls, path: Path) -> "Document":
        """Read a YAML file."""
        reader = YamlReader(str(path))
        data = reader.read(read_text(path, MAX_BYTES))
        if not isinstance(data, dict):
            raise InputError(
                f"{path} is empty, or does not hold `key: value` lines; "
                "try `strategies: [gaur-2p, random]`"
            )
        return cls(data, reader.places | {(): str(path)}, path.parent)

    @classmethod
    def of(cls, data: Data) -> "Document":
        """Wrap a mapping that was passed in from Python."""
        return cls(_with_normal_keys(data))

    def changed(self, dotted: str, value: Any, place: str) -> "Document":
        """Return a copy in which a dotted key, such as `rules.hand_size`, has a new value."""
        key = split_key(dotted)
        if len(key) > MAX_DEPTH:
            raise InputError(f"{place}: the key is {TOO_DEEP}")
        places = {at: where for at, where in self.places.items() if at[: len(key)] != key}
        data = _set(self.data, key, _with_normal_keys(value, key[-1]), place)
        parents = [key[:length] for length in range(1, len(key) + 1)]
        return Document(data, dict.fromkeys(parents, place) | places, self.folder)

    def locate(self, error: InputError) -> InputError:
        """Return the error with its file, line and key in front of its message.

        A key that was never written takes the place of its nearest parent that was.
        """
        key = tuple(map(normal, error.key))
        while key and key not in self.places:
            key = key[:-1]
        place = self.places.get(key, "")
        name = ".".join(normal(part)[:40] for part in error.key if isinstance(part, str))
        # `Rules` names the key itself, for those who make one in Python.
        cause = str(error).removeprefix(f"{name.partition('rules.')[2]}: ")
        if name == normal(place) or cause.startswith(f"{name} "):
            name = ""
        return InputError(": ".join(filter(None, (place, name, cause))))

    @contextmanager
    def locating(self, *parents: str) -> Iterator[None]:
        """Give each `InputError` of the block its place. `parents` go in front of its key."""
        try:
            yield
        except StrategyError:  # It names the plug-in's own file and line.
            raise
        except InputError as error:
            raise self.locate(error.under(*parents)) from None


def split_key(dotted: str) -> tuple[str, ...]:
    """Split a dotted key into its parts, each in its normal spelling."""
    return tuple(map(normal, dotted.split(".")))


def wholes_first(settings: Data | None) -> DataDict:
    """Sort settings so that `rules` comes before `rules.hand_size`, and cannot undo it."""
    return dict(sorted((settings or {}).items(), key=lambda each: len(split_key(each[0]))))


def parse_value(text: str, place: str) -> Any:
    """Read a value from the command line as a YAML list or mapping, or else keep it as text."""
    return YamlReader(place).read(text) if text.lstrip().startswith(("[", "{")) else text


def given(**values: Any) -> DataDict:
    """Return the keyword arguments that are not None, so that the others keep their defaults."""
    return {key: value for key, value in values.items() if value is not None}


def as_list(value: Any) -> Sequence[Any]:
    """Return a list as it is, and any other value as a list of one."""
    return value if isinstance(value, list | tuple | range) else [value]


def as_mapping(record: Any) -> DataDict:
    """Return rules, or another dataclass, as the mapping that a config file would hold."""
    return asdict(with_start(record, None) if isinstance(record, Rules) else record)


def flattened(data: Data, prefix: str = "") -> DataDict:
    """Flatten nested mappings into one with dotted keys."""
    flat: DataDict = {}
    for key, value in data.items():
        is_nested = isinstance(value, Mapping) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_nested else {f"{prefix}{key}": value}
    return flat


def to_yaml(data: Data) -> str:
    """Return plain data as the text of a config file."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096  # Long lines are not folded.
    yaml.indent(sequence=4, offset=2)
    yaml.dump(data, text)
    return text.getvalue()


def _with_normal_keys(value: Any, parent: object = "") -> Any:
    """Return the data with each key in its normal spelling, and with arrays as lists.

    `parent` is the key above it. The keys under `mix` are strategies, and stay as they are.
    """
    if isinstance(value, Mapping) and normal(parent) != "mix":
        # A `Rank`, as a key of `effects`, goes by its name.
        return {normal(getattr(k, "_name_", k)): _with_normal_keys(v, k) for k, v in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(map(_with_normal_keys, value)) if isinstance(value, list) else value


def _set(data: Any, key: Sequence[Any], value: Any, place: str) -> Any:
    """Return a copy of the data with `value` under `key`. `place` is for messages."""
    if not key:
        return value
    first, *rest = key
    if not isinstance(data, list):
        data = dict(data) if isinstance(data, dict) else {}
        data.setdefault(first)
    elif first.isdecimal() and int(first) < len(data):
        data, first = list(data), int(first)
    else:
        raise InputError(f"{place}: this list has entries 0 to {len(data) - 1}, not {first}")
    data[first] = _set(_spelled_out(data[first], first), rest, value, place)
    return data


def _spelled_out(value: Any, key: str | int) -> Any:
    """Expand a short form, such as `rules: official`, into a mapping whose parts can change."""
    if value is None or isinstance(value, dict | list):
        return value
    if isinstance(value, tuple | range):
        return list(value)
    if is_dataclass(value) and not isinstance(value, type | BaseStrategy):
        return as_mapping(value)
    return {"preset" if key == "rules" else "name": value}
