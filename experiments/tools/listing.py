"""Orders the list of strategies for a reader, and lays it out for the terminal and notebooks."""

from collections import Counter

from unolab.experiments.framework.report.parts import Shown, Summary, shows, table
from unolab.strategies.framework.catalog.names import Catalog

LONGEST_VALUE = 24  # A default of more characters than this is shown as "...".
# These are the built-ins that most studies start from: the usual yardsticks, then the strongest.
NOTABLE = ("gaur-2p", "gaur-4p", "random", "expert", "search", "learned", "rules-of-thumb")


class Listing(list[Summary]):
    """What `list_strategies` returns. It has its own type so that a notebook can show a table."""


def listing_of(catalog: Catalog) -> Listing:
    """List the user's own strategies, the notable built-ins, the others, and last the families."""

    def rank(entry: Summary) -> tuple[bool, int, bool, str]:
        own = catalog.entry(entry["name"])
        places = [NOTABLE.index(word) for word in own.words if word in NOTABLE]
        name = "" if own.family else entry["name"]  # A family keeps its own order.
        return own.built_in, min(places, default=len(NOTABLE)), bool(own.family), name

    return Listing(sorted(catalog.listing(), key=rank))


def rows_of(entries: list[Summary], everything: bool) -> list[tuple[str, str, str]]:
    """Return the names, the parameters and the description of each strategy.

    Unless `everything` is asked for, a family has one row, and of its members only those that have
    an alias keep their own. A member's parameters are left out, since its name stands for them.
    """
    rows, sizes = [], Counter(entry["family"] for entry in entries)
    for entry in entries:
        family, names = entry["family"], ", ".join([*entry["aliases"], entry["name"]])
        if everything or entry["aliases"] or sizes[family] == 1 or not family:
            rows.append((names, "" if family else _parameters(entry), entry["description"]))
        else:
            hint = f"{sizes[family]:,} strategies, which a config enters whole. --all lists them."
            rows.append((f"family: {family}", "", hint))
    return list(dict.fromkeys(rows))


def _parameters(entry: Summary) -> str:
    """Return an entry's parameters with their defaults, but without long values such as weights."""
    return " ".join(
        f"{key}={value if len(value) <= LONGEST_VALUE else '...'}"
        for key, value in entry["parameters"].items()
    )


@shows(Listing)
def _listing(entries: Listing) -> Shown:
    whole = table(("name", "parameters", "description"), rows_of(entries, everything=True))
    return Shown(f"{len(entries):,} strategies.", [whole])
