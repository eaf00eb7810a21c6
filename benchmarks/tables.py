"""`tables: all`: the shared tree against a table at a time, and a run at the limit of seatings."""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from timing import Row, command, side_by_side

import unolab
from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.experiments.framework.loading import plan
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

PLAYERS, DEALS, SINGLE_DEALS = 4, 1000, 100


def measure() -> Iterator[Row]:
    gaur, mixed = Catalog().family("gaur"), plan("mixed-tables", {}, ()).config.strategies
    for what, names in (("every fifth of the 48", gaur[::5]), ("mixed-tables", mixed)):
        speed, ratio = _side_by_side(names)
        measured = f"{ratio:.1f} x; {speed * len(names) ** PLAYERS:,.0f} rounds/s"
        yield f"{what}, 4 seats / a table at a time", measured, "at least 5 x"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "most.yaml").write_text(f"players: 8\ntables: all\nstrategies: {gaur[::10]}")
        megabytes = command("run most.yaml --rounds 2000 --out out", folder).megabytes
        store = Path(folder, "out/store.npz").stat().st_size / 1e6
    yield "5 strategies at 8 seats: memory; store", f"{megabytes:.0f} MB; {store:.0f} MB", ""


def _side_by_side(names: list[str]) -> tuple[float, float]:
    """In deals. The whole public call, against the bare loop of single tables."""
    catalog = Catalog()
    lineup = Lineup({name: catalog[catalog.name(name)] for name in names})
    seatings = list(product(range(len(names)), repeat=PLAYERS))

    def tree() -> int:
        config = {"players": PLAYERS, "strategies": names}
        unolab.run(config, tables="all", rounds=PLAYERS * DEALS, jobs=1)
        return DEALS

    def single() -> int:
        return len(play_tables(Rules(), 1, range(SINGLE_DEALS), lineup.deciders, seatings))

    return side_by_side(tree, single, pairs=3)
