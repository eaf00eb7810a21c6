"""A config before it is validated: plain data that remembers where each key was written."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from unolab.engine.errors import InputError, Key
from unolab.engine.rules import Rules
from unolab.engine.start import with_start
from unolab.engine.values import normal
from unolab.experiments.framework.config.limits import MAX_DEPTH
from unolab.experiments.framework.text import read_text
from unolab.strategies.framework.base import Strategy

MAX_BYTES = 200_000


@dataclass
class Document:
    data: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    folder: Path = Path()  # where its relative paths start

    @classmethod
    def read(cls, path: Path) -> "Document":
        reader = _reader(str(path))
        data = reader.read(read_text(path, MAX_BYTES))
        if not isinstance(data, dict):
            found = "is empty" if data is None else "must hold `key: value` lines"
            raise InputError(f"{path} {found}; try `strategies: [gaur-2p, random]`")
        return cls(data, reader.places | {(): str(path)}, path.parent)

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "Document":
        return cls(_with_normal_keys(data))

    def changed(self, dotted: str, value: Any, place: str) -> "Document":
        """A copy with one key set, such as `rules.hand_size`."""
        key = split_key(dotted)
        if len(key) > MAX_DEPTH:
            raise InputError(f"{place}: the key is nested deeper than the limit of {MAX_DEPTH}")
        places = {at: where for at, where in self.places.items() if at[: len(key)] != key}
        data = _set(self.data, key, _with_normal_keys(value), place)
        new_parents = {key[:n]: place for n in range(1, len(key)) if key[:n] not in places}
        return Document(data, places | new_parents | {key: place}, self.folder)

    def locate(self, error: InputError) -> InputError:
        """The error, with its file, line and key in front."""
        key = tuple(part if isinstance(part, int) else normal(part) for part in error.key)
        known = (key[:length] for length in range(len(key), -1, -1))
        place = next((self.places[at] for at in known if at in self.places), "")
        name = ".".join(part[:40] for part in key if isinstance(part, str))
        if name == normal(place) or str(error).startswith(f"{name} "):
            name = ""
        return InputError(": ".join(filter(None, (place, name, str(error)))))


def split_key(dotted: str) -> Key:
    return tuple(int(part) if part.isdecimal() else normal(part) for part in dotted.split("."))


def wholes_first(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """So that `rules` cannot undo `rules.hand_size`, whichever is written first."""
    return dict(sorted((settings or {}).items(), key=lambda each: len(split_key(each[0]))))


def parse_value(text: str, place: str) -> Any:
    """A value from the command line: a YAML list or mapping, or else the text itself."""
    return _reader(place).read(text) if text.lstrip().startswith(("[", "{")) else text


def as_mapping(record: Any) -> dict[str, Any]:
    """Rules or another dataclass, as a file has them."""
    return asdict(with_start(record, None) if isinstance(record, Rules) else record)


def _reader(place: str) -> Any:
    from unolab.experiments.framework.config.yaml_reader import YamlReader

    return YamlReader(place)


def to_yaml(data: Mapping[str, Any]) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.indent(sequence=4, offset=2)
    yaml.dump(data, text)
    return text.getvalue()


def _with_normal_keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {normal(key): _with_normal_keys(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(map(_with_normal_keys, value)) if isinstance(value, list) else value


def _set(data: Any, key: Key, value: Any, place: str) -> Any:
    if not key:
        return value
    first, rest = key[0], key[1:]
    if isinstance(data, list):
        if not isinstance(first, int) or first >= len(data):
            raise InputError(f"{place}: this list has entries 0 to {len(data) - 1}, not {first}")
        inner = _spelled_out(data[first], first) if rest else None
        return [*data[:first], _set(inner, rest, value, place), *data[first + 1 :]]
    data = data if isinstance(data, dict) else {}
    inner = _spelled_out(data.get(str(first)), first) if rest else None
    return data | {str(first): _set(inner, rest, value, place)}


def _spelled_out(value: Any, key: str | int) -> Any:
    """A name or an object as the mapping that it is short for, so that a part can change."""
    if value is None or isinstance(value, dict | list):
        return value
    if isinstance(value, tuple | range):
        return list(value)
    if is_dataclass(value) and not isinstance(value, type | Strategy):
        return as_mapping(value)
    return {"preset" if key == "rules" else "name": value}
