"""Reads YAML into plain data, and notes the line of each key for later messages.

The data is built from the parser's tree of nodes rather than by a YAML loader, for three reasons.
Scalars stay text, so they are later read exactly as the command line is. Nothing is constructed
from tags, so loading never runs code. And values are counted as they are built, so a file is
refused at the limit even if its aliases would expand to billions of values.
"""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from unolab.engine.errors import InputError, Key, brief
from unolab.engine.values import normal

MAX_DEPTH = 20  # of nested keys
MAX_VALUES = 20_000  # with every alias written out
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
MERGE = "<<"
# A key that names a strategy keeps its spelling. Such keys stand under `mix`, but a flag's value
# has no key above it. There they are told by this form: a file, or a name with parameters.
STRATEGY = re.compile(r":|\.(json|py)$", re.IGNORECASE)


class YamlReader:
    """Reads one text. Afterwards, `places` has the file and line of every key and list entry."""

    def __init__(self, name: str) -> None:
        """Take the `name` by which messages call the text."""
        self.name = name
        self.places: dict[Key, str] = {}
        self.values = 0

    def read(self, text: str) -> Any:
        """Return the data of the text's one document, or None if it is empty."""
        # Text that was pasted from a web page may hold no-break and zero-width spaces.
        text = re.sub("[\u00a0\u202f]", " ", text).replace("\u200b", "")
        for number, line in enumerate(text.split("\n"), 1):
            if re.match(r" *\t\s*[^\s#]", line):  # A tab indents more than a comment.
                raise InputError(f"{self.name}, line {number}: indent with spaces, not tabs")
        try:
            # The parser also refuses tabs after a colon or at a line's end, which are harmless.
            with warnings.catch_warnings(action="ignore"):  # It warns of an anchor that is reused.
                roots = list(YAML(typ="safe", pure=True).compose_all(text.replace("\t", " ")))
        except MarkedYAMLError as error:
            # A bracket that is never closed ("flow" style) is reported where it opens.
            mark = error.context_mark if "flow" in str(error.context) else error.problem_mark
            cause = " ".join(filter(None, (error.context, error.problem)))
            raise InputError(f"{self.name}, line {mark.line + 1}: not YAML: {cause}") from None
        except RecursionError:
            raise InputError(f"{self.name}: {TOO_DEEP}") from None
        except (YAMLError, ValueError, AssertionError) as error:
            raise InputError(f"{self.name}: not YAML: {str(error).splitlines()[0]}") from None
        documents = [(root, data) for root in roots if (data := self.value(root, ())) is not None]
        if len(documents) > 1:
            raise self.error(documents[1][0], "a second document starts here; a config has one")
        return documents[0][1] if documents else None

    def value(self, node: Node, key: Key) -> Any:
        """Return the value of the node that lies under `key`. An alias is its anchor's node."""
        self.values += 1
        if self.values > MAX_VALUES:
            raise self.error(
                node, f"more than the limit of {MAX_VALUES:,} values, aliases included"
            )
        if len(key) > MAX_DEPTH:
            raise self.error(node, TOO_DEEP)
        # YAML's own tags, such as that of `!!str`, pass. `!!python/object` and `!mine` do not.
        if not re.fullmatch(r"tag:yaml.org,2002:\w+", str(node.tag)):
            raise self.error(node, f"tags such as {brief(node.tag)} are not allowed")
        if isinstance(node, ScalarNode):
            return None if str(node.tag).endswith(":null") else node.value.strip()
        if isinstance(node, MappingNode):
            return self.mapping(node, key)
        return [self.entry(item, item, *key, str(index)) for index, item in enumerate(node.value)]

    def entry(self, head: Node, node: Node, *key: str | int) -> Any:
        """Return the value of an entry of a list or a mapping, and note the line of its `head`."""
        self.places[key] = self.place(head)
        return self.value(node, key)

    def mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        """Return a mapping whose keys have their normal spelling, and in which `<<` is merged."""
        mapping: dict[str, Any] = {}
        for head, item in node.value:
            if not isinstance(head, ScalarNode):
                raise self.error(head, "a key must be a word")
            is_strategy = key[-1:] == ("mix",) or STRATEGY.search(head.value)
            name = head.value if is_strategy else normal(head.value)
            if name in mapping:
                first = self.places[*key, name].rpartition(", ")[2]
                raise self.error(head, f"duplicate key {brief(name)}, first set on {first}")
            mapping[name] = self.entry(head, item, *key, name)
        merged = mapping.pop(MERGE, [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self.error(node, "only mappings can be merged")
            mapping = defaults | mapping
        return mapping

    def place(self, node: Node) -> str:
        """Return the file and line at which a node starts."""
        return f"{self.name}, line {node.start_mark.line + 1}"

    def error(self, node: Node, cause: str) -> InputError:
        """Return an error that names a node's line."""
        return InputError(f"{self.place(node)}: {cause}")
