"""Rewrites what the manual takes from the code: the schema, the rules and the strategies."""

import inspect
import json
import re
import textwrap
from dataclasses import fields
from pathlib import Path

import unolab
from unolab.engine.rules import Rules
from unolab.experiments.framework.schema import config_schema
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell

DOCS = Path(__file__).parent
TABLE = re.compile(r"(?<=\| Key \| Default \| Rule \|\n\|---\|---\|---\|\n)(\|.*\n)+")

# An entry of a docstring's "Parameters" is a line of names, and then the indented lines about them.
PARAMETER = re.compile(r"^(\w[\w, ]*)\n((?: +.*\n?)+)", re.MULTILINE)
LONGEST_DEFAULT = 24  # A longer one is the weights of a network.

STRATEGIES = """\
<!-- docs/generate.py writes this page from the strategies' docstrings. Run: make docs -->

# Built-in strategies

These strategies come with unolab, and any command or config can name them. To change a parameter,
write it after the name:

```console
$ unolab match point-dumper:panic_at=3 gaur-2p --rounds 2000
```

`random` plays any card that fits. `gaur-2p` and `gaur-4p` are the best of [the 48](#the-48) with
two and with four players. [Stronger play](../explanation/stronger-play.md) measures the strongest
strategies, and `unolab strategies` lists them all in the terminal.
"""

THE_48 = """\
## The 48

These are the strategies that [the paper](../glossary.md#the-paper) compares, and `family: gaur`
enters them all in a tournament. Each is a [`heuristic`](#heuristic) whose name has one word for
each of the five parameters, in this order:

| Parameter | Words and their values | What it adds to a card's score |
|---|---|---|
| `hold_wilds` | `loose` false, `hold` true | -100 for a wild |
| `actions` | `last` -1, `neutral` 0, `first` 1 | 10 x `actions` for anything but a number |
| `best_color` | `random` false, `best` true | nothing, since it only decides the color to name |
| `attack_at` | `calm` 0, `attack` 2 | in an attack, 300 for a draw card and 250 for a Skip |
| `steer` | `drift` 0, `steer` 3 | `steer` x the other cards held of its color |

With two players a Reverse counts as a Skip. For a wild, `steer` counts the color that is held most.
Three of the 48 have an alias:

| Alias | Name | How it plays |
|---|---|---|
"""


def described_parameters(kind):
    """Return what a class's own docstring says of each parameter."""
    section = inspect.cleandoc(kind.__doc__).partition("Parameters\n----------\n")[2]
    return {
        name: " ".join(text.split())
        for names, text in PARAMETER.findall(section.split("\n\n")[0])
        for name in names.split(", ")
    }


def strategy_section(listed, catalog):
    """Return a strategy's heading, its description, and the table of its parameters."""
    kind = type(catalog.entry(listed["name"]).strategy)
    own = described_parameters(kind)
    defaults = {
        name: f"`{value}`" if len(value) <= LONGEST_DEFAULT else "as trained"
        for name, value in listed["parameters"].items()
    }
    parts = [f"## {listed['name']}", textwrap.fill(listed["description"], 120)]
    if own:
        rows = [f"| `{name}` | {defaults[name]} | {text} |" for name, text in own.items()]
        parts.append("\n".join(["| Parameter | Default | Means |", "|---|---|---|", *rows]))
    if inherited := [name for name in defaults if name not in own]:
        base = kind.__base__
        assert set(inherited) <= {*described_parameters(base)}, f"document {kind}'s parameters"
        name = catalog.class_name(base())
        values = ", ".join(f"`{each}` ({defaults[each].strip('`')})" for each in inherited)
        text = f"It also has the parameters of [`{name}`](#{name}): {values}."
        parts.append(textwrap.fill(text, 120))
    return "\n\n".join(parts) + "\n"


def strategy_index():
    catalog = Catalog()
    listing = [each for each in unolab.list_strategies() if catalog.entry(each["name"]).built_in]
    sections = [strategy_section(each, catalog) for each in listing if not each["family"]]
    aliases = sorted(
        f"| `{alias}` | `{each['name']}` | {each['description']} |\n"
        for each in listing
        for alias in each["aliases"]
        if each["family"]
    )
    return "\n".join([STRATEGIES, *sections, THE_48 + "".join(aliases)])


def generated():
    rows = "".join(
        f"| `{option.name}` | {'see below' if option.name == 'deck' else spell(option.default)} "
        f"| {option.metadata['description']} |\n"
        for option in fields(Rules)
    )
    rules = DOCS / "reference/rule-options.md"
    yield rules, TABLE.sub(lambda _: rows, rules.read_text("utf-8"))
    yield DOCS / "reference/strategies.md", strategy_index()
    yield DOCS / "reference/config.schema.json", json.dumps(config_schema(), indent=2) + "\n"


if __name__ == "__main__":
    for path, text in generated():
        path.write_text(text, "utf-8", newline="\n")
