"""What the rule options cost those who do not use them.

The baseline is a copy of the engine in which every option is a constant, which the compiler drops.
"""

import importlib
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from timing import Row, side_by_side

from unolab.engine.compiled.cache import ENGINE
from unolab.engine.drivers.tree import play_tree
from unolab.engine.rules import SETTINGS, Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

OFF = [name for name, value in SETTINGS.items() if value is False and name != "infinite_deck"]
OPTION = rf"table\.rules\.({'|'.join(OFF)})\b"
DEALS = 500


def measure() -> Iterator[Row]:
    catalog = Catalog()
    lineup = Lineup({name: catalog[name] for name in catalog.family("gaur")})

    def play(driver: Callable[..., object]) -> int:
        driver(Rules(), 2, 1, range(DEALS), lineup.deciders, range(48), range(48), [0])
        return DEALS

    with tempfile.TemporaryDirectory() as folder:
        for path in ENGINE.rglob("*.py"):
            copy = Path(folder, "bare_engine", path.relative_to(ENGINE))
            copy.parent.mkdir(exist_ok=True, parents=True)
            copy.write_text(
                re.sub(OPTION, "False", path.read_text().replace("unolab.engine", "bare_engine"))
            )
        sys.path.append(folder)
        bare = importlib.import_module("bare_engine.drivers.tree").play_tree
        _, ratio = side_by_side(partial(play, play_tree), partial(play, bare), 61)
    yield "default rules / an engine without options", f"{ratio:.3f} x", "at least 0.95 x"
