"""The strategy file that `unolab new` writes."""

import keyword
import re
from pathlib import Path

from unolab.engine.errors import InputError, brief
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.files import blamed_on, write_whole

TEMPLATE = '''\
from unolab import Card, Color, Strategy, View, register


@register(name="{name}")
class {class_name}(Strategy):
    """Keeps its wilds until the next player is nearly out."""

    danger: int = 2  # fields are parameters: try {name}:danger=3

    def score_card(self, view: View, card: Card) -> float:
        # The best-scored legal card is played.
        if card.is_wild:
            return 100.0 if view.next_hand_size <= self.danger else -100.0
        return view.color_counts[card.color]

    def score_color(self, view: View, color: Color) -> float:
        # After a wild, the best-scored color is named.
        return view.color_counts[color]

    # Other rules ask more, and each method has a default: wants_to_keep, wants_to_bluff,
    # wants_to_challenge, wants_to_stack, wants_to_follow and score_swap. Under `teams`, one of
    # view.seats has is_partner.
'''
IMPORTED = ("Card", "Color", "Strategy", "View")


def write_strategy_file(typed: str, overwrite: bool = False) -> tuple[str, Path]:
    """`typed` is a name, or the path of the file to write. Returns the name and the path."""
    stem = Path(typed).name.removesuffix(".py")
    words = re.split(r"[-_ ]+|(?<=[a-z0-9])(?=[A-Z])", stem.strip("-_ "))
    class_name, name = "".join(map(str.capitalize, words)), "-".join(words).lower()
    if not class_name.isidentifier() or keyword.iskeyword(class_name) or class_name in IMPORTED:
        raise InputError(f"{brief(typed)} cannot name a class: try words, as in my-strategy")
    if Catalog().knows(name):
        raise InputError(f"there is already a strategy called {name}: choose another name")
    path = (
        Path(typed)
        if typed.endswith(".py")
        else Path(typed).with_name(f"{name.replace('-', '_')}.py")
    )
    with blamed_on(path):
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already: use --overwrite to replace it")
    write_whole(path, TEMPLATE.format(name=name, class_name=class_name).encode())
    return name, path
