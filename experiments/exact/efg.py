"""Writes a game's tree in Gambit's `.efg` format, which OpenSpiel reads too.

The file has a line for each node, depth first, as the walker meets them. All the cards of one move
make one chance node, whose line is filled in once its outcomes are known.
"""

from collections import defaultdict

import numpy as np

from unolab.engine.cards import CARDS
from unolab.engine.decisions import Decision, each_option
from unolab.engine.drivers.walker import FINISHED, new_walk, next_node
from unolab.engine.game import share_of
from unolab.engine.notation import option_in_words
from unolab.engine.observation.history import information_set_of
from unolab.engine.observation.snapshot import fields_of
from unolab.engine.rules import Rules
from unolab.experiments.framework.report.export.gambit import TREE_START

DIGITS = 15  # A float holds this many decimals exactly.
NAMES = list(map(str, CARDS))


def efg(rules: Rules) -> str:
    """Return the text of the file. A payoff is the seat's share of the win."""
    walk, lines = new_walk(rules, False), [f'{TREE_START} {{ "Seat 0" "Seat 1" }}', '""']
    tables = list(map(fields_of, walk.tables))
    sets: list[dict[int, int]] = [{}, {}]  # For each seat, this has the number of each set.
    outcomes = defaultdict[int, dict[str, float]](dict)  # by the line of their chance node
    line_at = {}  # This has the line of the latest node at each depth.
    while (depth := next_node(walk)) > FINISHED:
        table, line_at[depth] = tables[depth], len(lines)
        if table.script.next_faces and table.script.size:  # It is within a chance node.
            continue
        if faces := table.script.faces[: table.script.size]:
            cards = ", ".join([NAMES[face] for face in faces])
            outcomes[line_at[depth - len(faces)]][cards] = walk.frames["chance"][depth]
        if table.script.next_faces:
            lines.append("")
        elif table.options:
            own, decision = sets[table.mover], Decision(table.decision)
            number = own.setdefault(information_set_of(table), len(own) + 1)
            words = (f'"{option_in_words(decision, each)}"' for each in each_option(table.options))
            lines.append(f'p "" {table.mover + 1} {number} "" {{ {" ".join(words)} }} 0')
        else:
            share = share_of(walk.tables[depth], 0)
            lines.append(f't "" {1 + int(2 * share)} "{share:g}" {{ {share:g}, {1 - share:g} }}')
    for number, (line, chances) in enumerate(outcomes.items(), 1):
        # Gambit wants a sum of exactly 1, so it is the running totals that are rounded.
        totals = np.cumsum([0, *chances.values()])
        shares = np.diff(np.rint(totals / totals[-1] * 10**DIGITS)) / 10**DIGITS
        pairs = (
            f'"{cards}" {each:.{DIGITS}f}' for cards, each in zip(chances, shares, strict=True)
        )
        lines[line] = f'c "" {number} "" {{ {" ".join(pairs)} }} 0'
    return "\n".join(lines) + "\n"
