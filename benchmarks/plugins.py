"""What users' strategies cost a tournament: their checks, reading the history, and noise."""

import time
from collections.abc import Iterator
from functools import partial

from throughput import GAUR, Hoarder, tournament
from timing import Row, at_once

import unolab
from unolab.engine.rules import Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import checked_lineup


class Reader(unolab.Strategy):
    def score_card(self, view: unolab.View, card: unolab.Card) -> float:
        drew = (e.color for e in view.history[-10:] if e.seat and e.action == unolab.Action.DRAW)
        return (card.color in drew) - 100 * card.is_wild


def measure() -> Iterator[Row]:
    tournament([GAUR, Hoarder], 2), tournament([GAUR, Reader], 2)  # compiles
    catalog, grid = Catalog(), [Hoarder(danger) for danger in range(50)]
    entrants = {name: catalog[name] for name in [*catalog.family("gaur"), *map(catalog.name, grid)]}
    started = time.process_time()
    checked_lineup(entrants, Rules(), 2)
    checked = time.process_time()
    tournament([GAUR, *grid], 80_000)
    share = (checked - started) / (time.process_time() - checked)
    yield "the checks / a tournament of the 48 and a grid of 50", f"{share:.1%}", "under 10%"

    the_48 = partial(tournament, [GAUR], 40_000)
    _, ratio = at_once(partial(tournament, [GAUR, Reader], 40_000), the_48)
    yield "the 48 and a reader of ten events / the 48", f"{ratio:.2f} x", "at least 0.6 x"

    noisy = {"name": "gaur-2p", "noise": [level / 10 for level in range(1, 11)]}
    tournament([noisy], 2)  # compiles
    _, ratio = at_once(partial(tournament, [GAUR, noisy], 40_000), the_48)
    yield "the 48 and ten levels of noise / the 48", f"{ratio:.2f} x", "at least 0.5 x"
