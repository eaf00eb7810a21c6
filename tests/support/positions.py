"""Positions and moves in words. Of the engine's tests, only this file touches a raw table."""

from dataclasses import asdict

from unolab import Color, Decision, Rules
from unolab.engine import dealing, piles
from unolab.engine.cards import CARDS
from unolab.engine.decisions import CHALLENGE, DECLINE, each_option
from unolab.engine.drivers.deciders import preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.game import begin_turn, open_round
from unolab.engine.notation import parse_card, parse_cards, parse_color
from unolab.engine.start import rest_of_deck
from unolab.engine.state import LOGS, new_tables
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup

# A deck to add cards to.
NO_CARDS = {kind: 0 for kind in asdict(Rules().deck) if kind not in ("colors", "highest")}
WORDS = {"decline": DECLINE, "challenge": CHALLENGE}


def arranged(hands, top, *, color=None, stock="", discards="", seed=0, **rules):
    """Seat 0 is to play. `hands` reads `r1 r2 | b3 +4`. Cards named nowhere lie under `stock`."""
    held, top = [parse_cards(hand) for hand in hands.split("|")], parse_card(top)
    placed = [top, *parse_cards(discards), *(card for hand in held for card in hand)]
    table = _undealt(Rules(hand_size=1, **rules), len(held), parse_cards(stock), placed, seed)
    for seat, hand in enumerate(held):
        for card in hand:
            dealing.deal_card(table, seat, card.face)
        table["hands"][seat]["kept"] = len(hand)
    for card in parse_cards(discards):
        piles.add(table["discards"], card.face, 1)
    dealing.turn_up(table, top.face)
    table["color"] = parse_color(color) if color else top.color
    assert table["color"] != Color.NONE
    begin_turn(table, 0)
    return ManualGame(table)


def stacked(order, players=2, **rules):
    """Deal one card at a time round the table, from a deck that begins with `r1 b3 +4`."""
    table = _undealt(Rules(**rules), players, parse_cards(order))
    if rules.get("infinite_deck") or dealing.has_opening_card(table):
        dealing.deal_from_stock(table, True)  # True keeps the stock in its order.
    else:
        dealing.shuffle_and_deal(table)
    begin_turn(table, open_round(table))
    return ManualGame(table)


def _undealt(rules, players, first, placed=(), seed=0):
    """A bare table, whose stock begins with `first` and lacks the cards `placed`."""
    table = new_tables(rules, players, seed, logs=LOGS)[0]
    dealing.reset_game(table, 0)
    stock = [*first, *rest_of_deck(rules, [*first, *placed])]
    table["stock"][: len(stock)] = [card.face for card in reversed(stock)]
    table["stock_size"] = len(stock)
    return table


def stock_of(game):
    """The stock, next card first."""
    return [CARDS[face] for face in game.fields.stock[: game.fields.stock_size][::-1]]


def play(game, moves):
    """Make each of `wild red decline`, forced moves too."""
    for word in moves.split():
        if game.decision == Decision.COLOR:
            game.step(parse_color(word))
        elif game.decision == Decision.SWAP:
            game.step(int(word))
        else:
            game.step(WORDS[word] if word in WORDS else parse_card(word).face)
    return game


def meanings(game, mask):
    """For each option in a mask, the card, color, seat or word that it stands for."""
    if game.decision in (Decision.COLOR, Decision.SWAP):
        kind = Color if game.decision == Decision.COLOR else int
        return {option: kind(option) for option in each_option(mask)}
    return {option: (*CARDS, *WORDS)[option] for option in each_option(mask)}


def moves(text):
    """A set of cards and words, to compare with `offered` or `preferred`."""
    return {word if word in WORDS else parse_card(word) for word in text.split()}


def offered(game):
    return set(meanings(game, game.option_mask).values())


def preferred(strategy, game):
    """A strategy's best options. Its compiled and its interpreted form must agree on them."""
    if isinstance(strategy, str):
        catalog = Catalog()
        strategy = catalog[catalog.name(strategy)]
    lineup = Lineup({"tested": strategy})
    assert not lineup.interpreted
    best = preference(lineup.deciders, 0, game.table)
    assert best == deliberate("tested", strategy, game.view(), game.option_mask).best
    return set(meanings(game, best).values())


def hands(game):
    return [list(game.hand(seat)) for seat in range(game.view().players)]


def cards(text):
    return sorted(parse_cards(text))


def sizes(game):
    return [len(hand) for hand in hands(game)]


def seats(game):
    """What the view says of each player, by seat instead of from the mover."""
    view = game.view()
    return [
        view.seats[(seat - game.mover) * view.direction % view.players]
        for seat in range(view.players)
    ]


def scores(game):
    return [seat.score for seat in seats(game)]
