"""The chance of winning after each option, for `unolab advise` and the hints of `unolab play`.

Every option is played to the end of the round on the same *sampled deals*, which give the other
players hands, and the table a stock, that fit what the viewer knows. After that first move the
*advisor* plays for the viewer, and a second strategy for the opponents, so the chances hold for
those two players only. `position.py` turns what a person types into the view that is advised on.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from unolab.engine.cards import CARDS, COLORS, FACES, WILD_DRAW_FOUR, Card, Color
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.decisions import CHALLENGE, Decision, each_option, offers_cards
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.rollouts import roll_out
from unolab.engine.notation import as_text, option_in_words
from unolab.engine.observation.outline import outline_table, reveal
from unolab.engine.observation.sampling import NO_LEANINGS
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.engine.seats import side_by_seat
from unolab.engine.start import Start, with_start
from unolab.experiments.analysis.intervals import CONFIDENCE, GAP, Interval, Means, share
from unolab.experiments.framework.config.document import Data, Document, given, wholes_first
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import Paths, as_paths
from unolab.experiments.framework.report import parts
from unolab.experiments.framework.report.parts import Shown, Summary, shows
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.storage.ledger import BLOCKS
from unolab.experiments.tools.position import Position, require_within_reach
from unolab.strategies.expert import Expert
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.program import stopping_programs
from unolab.strategies.framework.wrappers import members_of
from unolab.strategies.learned import Learned
from unolab.strategies.search.rollouts import leanings_at

if TYPE_CHECKING:
    import pandas as pd

CardsLike = str | Card | Sequence[str | Card]

BLUFF_DEALS = 2000  # The opponent's rate of bluffs is measured on so many hands.


@dataclass(frozen=True)
class Prospect:
    """One option, and how it fares.

    Attributes
    ----------
    name
        The option in words, such as "wild, naming red".
    option
        The engine's number for it.
    bluff
        Whether it is a Wild Draw Four that a challenge would punish.
    win_chance
        The chance of winning the round after it.
    behind_best
        How much lower that chance is than the best option's. The intervals of all options hold
        together, so they allow for the best having been picked from the same deals.
    """

    name: str
    option: int
    bluff: bool
    win_chance: Interval
    behind_best: Interval


@dataclass(frozen=True)
class Advice:
    """The options of a position, best first, and the two strategies that played them out.

    `advisor` played on for the viewer and `against` for the opponents, for `rounds` rounds after
    each option. `bluff_rate` is the share of those in which a card that may be challenged was taken
    to be a bluff, or None if there is no such card.
    """

    options: list[Prospect]
    rounds: int
    advisor: str
    against: str
    bluff_rate: float | None

    @property
    def headline(self) -> str:
        """The best option, who played, and the options that may be as good."""
        best, *others = self.options
        text = (
            f"The {'best' if others else 'only'} option is {best.name}: it wins "
            f"{best.win_chance:.1%}, supposing that you go on as {self.advisor} would and that "
            f"your opponents play as {self.against}."
        )
        if self.bluff_rate is not None:
            text += f" The card is taken to be a bluff in {self.bluff_rate:.0%} of the deals."
        if close := [other.name for other in others if other.behind_best.low <= 0]:
            text += f" Too close to call: {'; '.join(close)}."
        return text

    @property
    def summary(self) -> Summary:
        """The data that `--json` prints."""
        options = [
            {
                "option": each.name,
                "win_chance": each.win_chance,
                "behind_best": each.behind_best,
                "bluff": each.bluff,
            }
            for each in self.options
        ]
        found = {"headline": self.headline, "best": self.options[0].name}
        return dict(jsonable(found | vars(self) | {"options": options}))

    @property
    def table(self) -> "pd.DataFrame":
        """A frame with a row for each option."""
        import pandas as pd

        return pd.json_normalize(self.summary["options"], sep="_")

    def shown(self) -> Shown:
        """Return the headline and the table that the terminal and a notebook show."""
        rows = [
            (each.name, f"{each.win_chance:.1%}", f"{each.behind_best:.1%}" if place else "")
            for place, each in enumerate(self.options)
        ]
        columns = "option", "chance of winning (95%)", "behind the best (95%)"
        return Shown(self.headline, [parts.table(columns, rows)])

    def __repr__(self) -> str:
        return f"<Advice: {self.headline}>"


shows(Advice)(Advice.shown)


def advise(
    hand: CardsLike,
    top: str | Card,
    *,
    color: str | Color | None = None,
    others: int | str | Sequence[int] = 7,
    seen: CardsLike = "",
    drew_on: str | Color | Sequence[str | Color] = (),
    known: str | Card | Sequence[CardsLike] = (),
    penalty: int | str | None = None,
    previous_color: str | Color | None = None,
    drawn: str | Card | None = None,
    follow: bool = False,
    name_color: bool = False,
    swap: bool = False,
    advisor: StrategyLike | None = None,
    against: StrategyLike | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    settings: Data | None = None,
    plugins: Paths = (),
    interpret: bool = False,
) -> Advice:
    """Estimate your chance of winning the round after each option in a position.

    Parameters
    ----------
    hand
        Your cards, as in "r7, r skip, wild".
    top
        The top card. Unless one of the five decisions below is given, its effect is over, and it is
        your turn.
    color
        The color that was named, if `top` is a wild.
    others
        The other hands' sizes, the next player's first.
    seen
        The discards under `top`.
    drew_on
        The colors on which the next player has just had to draw.
    known
        Cards that you know to be in other hands: the next player's, or a list in the order of
        `others`, such as `["", "r5, wild"]`.
    penalty
        So many cards are aimed at you by `top`. You may accept them or, as the rules allow, stack
        or challenge.
    previous_color
        The color before a Wild Draw Four on top, which decides whether that is a bluff. The default
        is the one, apart from the current color, that you hold least of.
    drawn
        A card that you have just drawn, besides `hand`. You may play it or, under `voluntary_draw`,
        keep it.
    follow
        Under `multiples`: you have just played `top`, and may follow it or stop.
    name_color
        You have just played the wild `top`, and must name a color.
    swap
        You have just played `top`, and must choose a player to swap hands with.
    advisor
        The strategy that plays on for you, and for a partner. The default is `expert`.
    against
        The strategy in the other seats, as in `match`. The default is `expert`, whoever advises.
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
    # The arguments are the keys of a `Position`, which takes cards and colors as they are typed.
    known = [known] if isinstance(known, Card) else known
    keys = given(**locals() | {"settings": None, "plugins": None})
    for key in keys.keys() & {"others", "drew_on"}:
        keys[key] = as_text(keys[key]).replace(",", " ").split()
    document = Document.of(keys)
    for key, value in wholes_first(settings).items():
        document = document.changed(key, value, key)
    catalog = Catalog(as_paths(plugins))
    position = Position.from_document(document, catalog)
    with document.locating():
        view = position.view()
    lineup = position.lineup(catalog, view.players)
    return advise_on(view, position.rules, lineup, position.rounds, position.seed, position.known)


@stopping_programs()
def advise_on(
    view: View,
    rules: Rules,
    lineup: Lineup,
    rounds: int,
    seed: int = 1,
    revealed: Sequence[Sequence[Card]] = (),
    only: int = -1,
    among: int = 1,
) -> Advice:
    """Advise on a decision of any kind. The lineup has the advisor first, and its opponent last.

    `revealed` has the known cards of each other seat. `only` is a mask of the options to try, and
    `among` a number of such pieces of advice whose `behind_best` are to hold together.
    """
    hand_sizes = tuple(seat.hand_size for seat in view.seats)
    require_within_reach(sum(hand_sizes))
    known = ManualGame(outline_table(view))
    known.fields.rules.target_score = 0  # The advice is for this round alone.
    for seat, cards in enumerate(revealed, 1):
        for card in cards:
            reveal(known.address, seat, card.face)
    # The *leanings* are what the strategy `search` believes of hidden hands. They were fitted to
    # `learned`, and hold for no one else.
    all_learned = all(strategy == Learned() for strategy in lineup.strategies)
    leanings = leanings_at(known.table) if all_learned else NO_LEANINGS
    # The viewer's side gets the first strategy, and every other side the last.
    seating = np.minimum(side_by_seat(rules, view.players), 1) * (len(lineup.names) - 1)
    bluffs = _bluff_rate(hand_sizes, rules, lineup) if CHALLENGE in known.options else None
    # `expert` never challenges at a table of three or more, which would flatter every bluff. That
    # goes for any weights, and for an opponent that is `expert` only some of the time.
    has_expert = any(
        isinstance(each.strategy, Expert) for each in members_of(lineup.strategies[-1])
    )
    moves = np.array(list(_moves(view, known.option_mask & only, has_expert and view.players > 2)))

    def play(block: Ints) -> Any:
        deals = range(block[0], block[-1] + 1)
        with lineup.playing() as deciders:
            return roll_out(
                known.copy(), deciders, seating, moves, seed, deals, leanings, bluffs or 0.0
            ).sum(axis=0)

    blocks = np.array_split(np.arange(rounds), min(BLOCKS, rounds))
    wins = np.array(list(Workers(1 if lineup.interpreted else None).map(play, blocks))).T
    order, sizes = np.argsort(-wins.sum(axis=1), kind="stable"), list(map(len, blocks))
    options = []
    for place, behind in zip(order, behind_the_best(wins[order], sizes, among), strict=True):
        option, color, is_challenged = moves[place].tolist()
        name, bluff = option_in_words(view.decision, option), _is_bluff(view, option)
        if view.decision == Decision.SWAP:
            name = "the next player" if option == 1 else f"the player {option} seats on"
        if color != Color.NONE:
            name += f", naming {Color(color).name.lower()}"
        if bluff:
            name += " (a bluff, challenged)" if is_challenged else " (a bluff)"
        options.append(Prospect(name, option, bluff, share(wins[place], sizes), behind))
    return Advice(options, rounds, lineup.names[0], lineup.names[-1], bluffs)


@lru_cache(maxsize=64)  # The review after a game advises on each position several times.
def _bluff_rate(hand_sizes: tuple[int, ...], rules: Rules, lineup: Lineup) -> float:
    """Return the share of bluffs among the Wild Draw Fours that the opponent would play here.

    It is dealt many hands that have the card, at a table where all hands are as large as they were
    before the card was played. A deal is left out if the first card takes its turn away.
    """
    *others, accused = hand_sizes
    start = Start(((CARDS[WILD_DRAW_FOUR],), *[()] * len(others)), (accused + 1, *others))
    game, played, bluffs = ManualGame.dealt(with_start(rules, start), len(hand_sizes)), 0, 0
    opponent = len(lineup.names) - 1
    with lineup.playing() as deciders:
        for deal in range(BLUFF_DEALS):
            game.redeal(0, deal)
            if game.mover == 0 and game.choice_of(deciders, opponent) == WILD_DRAW_FOUR:
                game.step(WILD_DRAW_FOUR)
                played, bluffs = played + 1, bluffs + game.fields.is_bluff
    return bluffs / max(played, 1)


def behind_the_best(wins: Floats, sizes: Sequence[int], among: int = 1) -> list[Interval]:
    """Return how far each option's chance is below the best one's.

    `wins[option, block]` has the options in order of their totals, and `sizes` has the deals in
    each block. The first option leads partly by luck, so ordinary intervals against it would be too
    sure. These come from intervals for all pairs of options, which hold together by Bonferroni's
    inequality. An upper end is the most by which any option may lead, since any may be the best.
    `among` is a number of such lists that are to hold together.
    """
    leads = Means(wins.T[:, :, None] - wins.T[:, None], np.array(sizes, float))  # [leader, other]
    confidence = 1 - (1 - CONFIDENCE) / max(1, math.comb(len(wins), 2)) / among
    lows, highs = np.where(np.eye(len(wins)), 0, leads.bounds(GAP, confidence))
    numbers = np.c_[leads.mean[0], lows[0], highs.max(axis=0), leads.error[0]]
    return list(starmap(Interval, numbers.tolist()))


def _moves(view: View, options: int, forces_challenge: bool) -> Iterator[tuple[int, Color, bool]]:
    """Yield each option, the color to name after it or NONE, and whether it is to be challenged.

    After a wild that moves the hands, the color is left to the advisor, who then sees the new hand.
    """
    for option in each_option(options):
        is_wild = offers_cards(view.decision) and option < FACES and CARDS[option].is_wild
        if is_wild and view.hand_size > 1 and not view.effect(CARDS[option]).hands:
            for color in COLORS[: view.rules.colors]:
                yield option, color, forces_challenge and _is_bluff(view, option)
        else:
            yield option, Color.NONE, False


def _is_bluff(view: View, option: int) -> bool:
    """Return whether an option is a Wild Draw Four that would lose a challenge."""
    is_open = view.rules.challenge and view.decision in (Decision.PLAY, Decision.KEEP)
    return bool(is_open and option == WILD_DRAW_FOUR and view.color_counts[view.color])
