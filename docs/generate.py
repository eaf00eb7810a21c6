"""Rewrites what the manual takes from the code: the config's schema and the table of rules."""

import json
import re
from dataclasses import fields
from pathlib import Path

from unolab.engine.rules import Rules
from unolab.experiments.framework.schema import config_schema
from unolab.strategies.framework.catalog.spelling import spell

DOCS = Path(__file__).parent
TABLE = re.compile(r"(?<=\| Key \| Default \| Rule \|\n\|---\|---\|---\|\n)(\|.*\n)+")


def generated():
    rows = "".join(
        f"| `{option.name}` | {'as above' if option.name == 'deck' else spell(option.default)} "
        f"| {option.metadata['description']} |\n"
        for option in fields(Rules)
    )
    rules = DOCS / "reference/rule-options.md"
    yield rules, TABLE.sub(lambda _: rows, rules.read_text("utf-8"))
    yield DOCS / "reference/config.schema.json", json.dumps(config_schema(), indent=2) + "\n"


if __name__ == "__main__":
    for path, text in generated():
        path.write_text(text, "utf-8", newline="\n")
