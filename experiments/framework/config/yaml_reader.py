"""Reads YAML into plain data, and notes the line of each key for later messages.

The data is built from the parser's events rather than by a YAML loader, for three reasons. Scalars
stay text, so they are later read exactly as the command line is. Nothing is constructed from tags,
so loading never runs code. And values are counted as they come, so a file past a limit is refused
at once, even if its aliases would expand to billions of values.
"""

import re
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from unolab.engine.errors import InputError, Key, brief
from unolab.engine.values import normal

MAX_DEPTH = 20  # of nested keys
MAX_VALUES = 20_000  # with every alias written out
MERGE = "<<"
NULLS = ("", "~", "null", "Null", "NULL")


class YamlReader:
    """Reads one text. Afterwards, `places` has the file and line of every key and list entry."""

    def __init__(self, name: str) -> None:
        """Take the `name` by which messages call the text."""
        self.name = name
        self.places: dict[Key, str] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}  # each with the number of values in it
        self.values = 0

    def read(self, text: str) -> Any:
        """Return the data of the text's one document, or None if it is empty."""
        # Text that was pasted from a web page may hold no-break and zero-width spaces.
        text = re.sub("[\u00a0\u202f]", " ", text).replace("\u200b", "")
        for number, line in enumerate(text.split("\n"), 1):
            if re.match(r" *\t\s*[^\s#]", line):
                raise InputError(f"{self.name}, line {number}: indent with spaces, not tabs")
        # The parser also refuses tabs after a colon or at the end of a line, which are harmless.
        self.events = iter(YAML(typ="safe", pure=True).parse(text.replace("\t", " ")))
        try:
            starts = (e for e in self.events if isinstance(e, events.DocumentStartEvent))
            found = [(start, self.node(next(self.events), ())) for start in starts]
        except MarkedYAMLError as error:
            mark = error.context_mark if "flow" in str(error.context) else error.problem_mark
            cause = " ".join(filter(None, (error.context, error.problem)))
            raise InputError(f"{self.name}, line {mark.line + 1}: not YAML: {cause}") from None
        except InputError:
            raise
        except (YAMLError, ValueError, AssertionError) as error:
            raise InputError(f"{self.name}: not YAML: {str(error).splitlines()[0]}") from None
        found = [(start, data) for start, data in found if data is not None]
        if len(found) > 1:
            raise self.error(found[1][0], "a second document starts here; a config has one")
        return found[0][1] if found else None

    def node(self, event: Any, key: Key) -> Any:
        """Return the value that begins with this event, and that lies under `key`."""
        before = self.values
        if len(key) > MAX_DEPTH:
            raise self.error(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"the alias {brief(event.anchor)} has no anchor before it")
            value, size = self.anchors[event.anchor]
            self.count(event, size)
            return value
        if event.tag and not re.fullmatch(r"tag:yaml.org,2002:\w+", str(event.tag)):
            raise self.error(event, f"tags such as {brief(str(event.tag))} are not allowed")
        self.count(event, 1)
        if isinstance(event, events.ScalarEvent):
            value = None if not event.style and event.value in NULLS else event.value.strip()
        elif isinstance(event, events.MappingStartEvent):
            value = self.mapping(key)
        else:
            value = self.items(key)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def items(self, key: Key) -> list[Any]:
        """Read a list's entries up to its end."""
        items: list[Any] = []
        while not isinstance(event := next(self.events), events.SequenceEndEvent):
            self.places[(*key, len(items))] = self.place(event)
            items.append(self.node(event, (*key, len(items))))
        return items

    def mapping(self, key: Key) -> dict[str, Any]:
        """Read a mapping up to its end. Its keys get their normal spelling, and `<<` is merged."""
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(self.events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self.error(event, "a key must be a word")
            name = normal(event.value)
            if name in mapping:
                first = self.places[(*key, name)].rpartition(", ")[2]
                raise self.error(event, f"duplicate key {brief(name)}, first set on {first}")
            self.places[(*key, name)] = self.place(event)
            mapping[name] = self.node(next(self.events), (*key, name))
        merged = mapping.pop(MERGE, [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise InputError(f"{self.places[(*key, MERGE)]}: only mappings can be merged")
            mapping = defaults | mapping
        return mapping

    def count(self, event: Any, values: int) -> None:
        """Add to the number of values, and refuse the text once that passes the limit."""
        self.values += values
        if self.values > MAX_VALUES:
            raise self.error(
                event, f"more than the limit of {MAX_VALUES:,} values, aliases included"
            )

    def place(self, event: Any) -> str:
        """Return the file and line of an event."""
        return f"{self.name}, line {event.start_mark.line + 1}"

    def error(self, event: Any, cause: str) -> InputError:
        """Return an error that names an event's line."""
        return InputError(f"{self.place(event)}: {cause}")
