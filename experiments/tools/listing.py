"""Lays the list of strategies out as tables, for `unolab strategies` and for notebooks."""

from typing import Any

from unolab.experiments.framework.report.parts import Section, Shown, shows, table

LONGEST_VALUE = 24  # A default of more characters than this is shown as "...".


class Listing(list[dict[str, Any]]):
    """What `list_strategies` returns. It has its own type so that a notebook can show tables."""


def _name(entry: dict[str, Any]) -> str:
    """Return an entry's name, followed by its aliases in brackets."""
    return str(entry["name"]) + "".join(f" ({alias})" for alias in entry["aliases"])


def _parameters(entry: dict[str, Any]) -> str:
    """Return an entry's parameters with their defaults, but without long values such as weights."""
    return " ".join(
        f"{key}={value if len(value) <= LONGEST_VALUE else '...'}"
        for key, value in entry["parameters"].items()
    )


def sections_of(entries: list[dict[str, Any]]) -> list[Section]:
    """Return a table of the strategies that are in no family, and then one for each family."""
    alone = [(_name(e), _parameters(e), e["description"]) for e in entries if not e["family"]]
    title = "Strategies, written NAME or NAME:param=value"
    sections = [table(("name", "parameters", "description"), alone, title)]
    for family in dict.fromkeys(entry["family"] for entry in entries if entry["family"]):
        members = [(_name(e), e["description"]) for e in entries if e["family"] == family]
        title = f"The family {family} ({len(members)})"
        sections.append(table(("name", "description"), members, title))
    return sections


@shows(Listing)
def _listing(entries: Listing) -> Shown:
    return Shown(f"{len(entries):,} strategies.", sections_of(entries))
