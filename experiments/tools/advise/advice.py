"""The chance of winning after each option, from rounds played out on sampled deals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.cards import CARDS, COLORS, FACES, Card, Color
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.decisions import Decision, each_option, offers_cards
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.notation import as_text
from unolab.engine.observation.sampling import outline
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval, gap, share
from unolab.experiments.framework.config.document import Document, wholes_first
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.loading import Plugins, as_paths
from unolab.experiments.framework.report.display import Shown, shows
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.storage.ledger import BLOCKS
from unolab.experiments.tools.advise.opponents import wins_against
from unolab.experiments.tools.advise.position import Position, require_within_reach
from unolab.experiments.tools.replay.moves import option_name
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.precedence import BUILT_IN
from unolab.strategies.framework.checks.comparison import checked_lineup
from unolab.strategies.learned import Learned
from unolab.strategies.search.rollouts import Player, play_out_moves

if TYPE_CHECKING:
    import pandas as pd

CardsLike = str | Card | Sequence[str | Card]
Wins = Callable[[Ints, int, Ints], Floats]  # after each move, from a seed and some deals


@dataclass(frozen=True)
class Prospect:
    name: str
    option: int  # as the engine numbers it
    color: Color | None  # to name, if the option is a wild
    win_chance: Interval
    behind_best: Interval  # on the same deals, so it is sharper than the two chances suggest


@dataclass(frozen=True)
class Advice:
    options: list[Prospect]  # the best first
    rounds: int  # for each option

    @property
    def headline(self) -> str:
        best, *others = self.options
        kind = "best" if others else "only"
        text = f"The {kind} option is {best.name}: it wins {best.win_chance:.1%}."
        close = [other.name for other in others if other.behind_best.low <= 0]
        return text + (f" Too close to call: {'; '.join(close)}." if close else "")

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        options = [
            {"option": each.name, "win_chance": each.win_chance, "behind_best": each.behind_best}
            for each in self.options
        ]
        found = {"headline": self.headline, "best": self.options[0].name, "options": options}
        return dict(jsonable(found | {"rounds": self.rounds}))

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.json_normalize(self.summary["options"], sep="_")

    def shown(self) -> Table:
        rows = [
            (each.name, f"{each.win_chance:.1%}", f"{each.behind_best:.1%}" if place else "")
            for place, each in enumerate(self.options)
        ]
        return Table(("option", "chance of winning (95%)", "behind the best (95%)"), rows)

    def __repr__(self) -> str:
        return f"<Advice: {self.headline}>"


@shows(Advice)
def _advice(advice: Advice) -> Shown:
    return Shown(advice.headline, [Section("", table=advice.shown())])


@shows(Prospect)
def _prospect(option: Prospect) -> Shown:
    return Shown(f"{option.name} wins {option.win_chance:.1%}")


def advise(
    hand: CardsLike,
    top: str | Card,
    *,
    color: str | Color | None = None,
    others: int | str | Sequence[int] = 7,
    seen: CardsLike = "",
    drew_on: str | Color | Sequence[str | Color] = (),
    follow: bool = False,
    advisor: StrategyLike | None = None,
    against: StrategyLike | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
    interpret: bool = False,
) -> Advice:
    """Your chance of winning the round after each option, if you then play as the advisor.

    Parameters
    ----------
    hand
        Your cards, as in "r7, r skip, wild".
    top
        The top card. Its effect is over, and it is your turn.
    color
        The one named, if `top` is a wild.
    others
        The other hands' sizes, the next player's first.
    seen
        The discards under `top`.
    drew_on
        The colors on which the next player has just had to draw.
    follow
        Under `multiples`: you have just played `top`, and may follow it or stop.
    advisor
        The strategy that plays on for you, and for a partner. The default is `learned`; "expert"
        is stronger, and knows the house rules.
    against
        The strategy in the other seats, as in `match`. The default is the advisor.
    rounds
        How many deals to sample. The default is 4,000.
    seed
        The same seed gives the same numbers. The default is 1.
    rules
        As in `match`.
    settings
        Changes rules by dotted key: `{"rules.stacking": True}`.
    plugins, interpret
        As in `run`.

    Examples
    --------
    >>> advice = unolab.advise("r skip, r7", top="r5", others=1, rounds=100)
    >>> advice.options[0].name
    'red skip'
    """
    typed = {"hand": as_text(hand), "top": as_text(top), "seen": as_text(seen)}
    listed = {"others": as_text(others), "drew_on": as_text(drew_on)}
    given: dict[str, Any] = {"rounds": rounds, "seed": seed}
    given["color"] = None if color is None else as_text(color)
    given |= {"advisor": advisor, "against": against}
    given |= {"rules": rules, "interpret": interpret, "follow": follow}
    document = Document.of(
        typed
        | {key: text.replace(",", " ").split() for key, text in listed.items()}
        | {key: value for key, value in given.items() if value is not None}
    )
    for key, value in wholes_first(settings).items():
        document = document.changed(key, value, key)
    catalog = Catalog(as_paths(plugins))
    position = Position.from_document(document, catalog)
    try:
        view = position.view()
    except InputError as error:
        raise document.locate(error) from None
    named = {name: catalog[name] for name in (position.advisor, position.against) if name}
    entrants = named if position.advisor else {f"{BUILT_IN}learned": Learned()} | named
    return advise_on(
        view, position.rules, entrants, position.rounds, position.seed, position.interpret
    )


def advise_on(
    view: View,
    rules: Rules,
    entrants: Mapping[str, Strategy],
    rounds: int,
    seed: int = 1,
    interpret: bool = False,
) -> Advice:
    """For any decision. The first entrant plays for the viewer, and the last in the other seats.

    Without any, `learned` plays every seat.
    """
    require_within_reach(sum(seat.hand_size for seat in view.seats))
    tables, learned = outline(view), Learned()
    if all(strategy == learned for strategy in entrants.values()):
        player = Player(learned.senses(), np.array(learned.policy), np.array(learned.critic))
        wins_after: Wins = partial(play_out_moves, player, tables)
    else:
        lineup = checked_lineup(entrants, rules, view.players, interpret)
        wins_after = partial(wins_against, view, rules, lineup)
    moves = list(_moves(view, int(tables[0]["options"])))
    coded = np.array([(option, Color.NONE if color is None else color) for option, color in moves])
    blocks = np.array_split(np.arange(rounds), min(BLOCKS, rounds))
    wins = np.array([wins_after(coded, seed, block) for block in blocks]).T
    sizes, order = list(map(len, blocks)), np.argsort(-wins.sum(axis=1), kind="stable")
    options: list[Prospect] = []
    for place in order:
        option, color = moves[place]
        behind = gap(wins[order[0]] - wins[place], sizes) if options else Interval.exact(0.0)
        chances = share(wins[place], sizes), behind
        options.append(Prospect(_name(tables, view, option, color), option, color, *chances))
    return Advice(options, rounds)


def _moves(view: View, options: int) -> Iterator[tuple[int, Color | None]]:
    for option in each_option(options):
        is_wild = offers_cards(view.decision) and option < FACES and CARDS[option].is_wild
        for color in COLORS if is_wild and view.hand_size > 1 else [None]:
            yield option, color


def _name(tables: Any, view: View, option: int, color: Color | None) -> str:
    if view.decision == Decision.SWAP:
        return "the next player" if option == 1 else f"the player {option} seats on"
    naming = "" if color is None else f", naming {color.name.lower()}"
    return option_name(ManualGame(tables[0]), view, option) + naming
