"""The list of strategies."""

from typing import Any

from unolab.experiments.framework.report.display import Shown, shows, table

LONGEST_VALUE = 24


class Listing(list[dict[str, Any]]):
    """A list that a notebook shows as a table."""


def name_of(entry: dict[str, Any]) -> str:
    return str(entry["name"]) + "".join(f" ({alias})" for alias in entry["aliases"])


def parameters_of(entry: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={value if len(value) <= LONGEST_VALUE else '...'}"
        for key, value in entry["parameters"].items()
    )


@shows(Listing)
def _listing(entries: Listing) -> Shown:
    alone = [(name_of(e), parameters_of(e), e["description"]) for e in entries if not e["family"]]
    sections = [table(("name", "parameters", "description"), alone)]
    for family in dict.fromkeys(entry["family"] for entry in entries if entry["family"]):
        members = [(name_of(e), e["description"]) for e in entries if e["family"] == family]
        sections.append(table(("name", "description"), members, f"The family {family}"))
    return Shown(f"{len(entries):,} strategies.", sections)
