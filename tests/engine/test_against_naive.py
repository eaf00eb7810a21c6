"""The engine and the naive game, side by side, under random legal choices."""

import contextlib
from collections import Counter
from random import Random

import pytest
from hypothesis import given

from support.luck import Luck
from support.naive import NaiveGame
from support.positions import hands, meanings, offered, stock_of
from support.rule_sets import COMBINATIONS, examples, seeds, tables
from unolab import COLORS, Action, Card, Cards, Color, Decision, Event, Rank, Rules, Seat, View
from unolab.engine.cards import CARDS
from unolab.engine.decisions import DECLINE
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.effects import Effect
from unolab.engine.observation.view import HouseRules
from unolab.engine.rules import Deck
from unolab.engine.state import MAX_ARRIVALS

MOST_MOVES = 400


@examples(200)
@given(tables(), seeds, seeds)
def test_random_rule_sets(table, seed, deal):
    play_side_by_side(*table, seed, deal)


@pytest.mark.parametrize("batch", range(4))
def test_many_effects_on_small_decks(batch):
    for seed in range(25 * batch, 25 * batch + 25):
        play_side_by_side(*crowded_table(Random(seed)), seed, deal=0)


def crowded_table(luck):
    """Rules in which most cards have several parts, which Hypothesis would seldom come to."""
    parts = {"draw": [1, 2, 4], "skip": [1, 2, "all"], "reverse": [True], "discard": [True]}
    parts["hands"] = ["swap", "pass", "shuffle"]
    effects = {
        rank: {
            part: luck.choice(values)
            for part, values in parts.items()
            if luck.random() < 0.35 and (part != "discard" or rank < Rank.WILD)
        }
        for rank in Rank
        if luck.random() < 0.6
    }
    deck = Deck(number=luck.randint(1, 2), colors=luck.randint(2, 4), highest=luck.randint(1, 7))
    options, players = luck.choice(COMBINATIONS), luck.randint(2, 6)
    rules = Rules(
        **options | {"teams": options["teams"] and players in (4, 6)},
        hand_size=luck.randint(2, min(7, (deck.size - 1) // players)),
        infinite_deck=luck.random() < 0.1,
        target_score=luck.choice([None, 200]),
        max_turns=60,
        deck=deck,
        effects=effects,
    )
    return rules, players


@pytest.mark.slow
@pytest.mark.parametrize("index", range(len(COMBINATIONS)))
def test_any_three_options_together(index):
    options = COMBINATIONS[index]
    few, many = (4, 4 + index % 4 * 2) if options["teams"] else (2, 3 + index % 8)
    play_side_by_side(Rules(**options), few, seed=1, deal=index)
    play_side_by_side(Rules(hand_size=2, target_score=150, **options), many, 1, index)


@pytest.mark.parametrize("deal", range(10))
def test_deals_that_often_leave_only_wild_draw_fours(deal):
    rules = Rules(hand_size=9, max_turns=30, deck=Deck(1, 0, 0, 0, 0, 0, 16))
    play_side_by_side(rules, 2, seed=1, deal=deal)


def play_side_by_side(rules, players, seed, deal):
    game, naive = (
        ManualGame.dealt(rules, players, seed, deal),
        NaiveGame(rules, players, Luck(seed, deal)),
    )
    chooser, script = Random(seed + deal), naive.play()
    question, has_order = next(script), True
    for _ in range(MOST_MOVES):
        assert (game.mover, game.decision.name.lower(), offered(game)) == question
        view, held = game.view(), hands(game)
        # Once the hands have held very many cards, their order is no longer kept.
        has_order = has_order and sum(map(len, held)) <= MAX_ARRIVALS
        expected = public_view(naive, question)
        assert view == (expected if has_order else expected.replace(received=view.received))
        assert held == [sorted(hand.cards) for hand in naive.hands]
        assert game.turns == naive.turns
        if not rules.infinite_deck:
            assert stock_of(game) == naive.stock
            assert sorted(sum(held, [*stock_of(game), *view.discards])) == naive.deck
        if not rules.voluntary_draw:
            check_could_hold(view, naive, question)
        check_tie_break(game, naive, question)
        last = view

        choice = chooser.choice(game.options)
        if choice == DECLINE:  # choose again, so that rounds with voluntary draws end too
            choice = chooser.choice(game.options)
        meaning, question = meanings(game, game.option_mask)[choice], None
        game.step(choice)
        with contextlib.suppress(StopIteration):
            question = script.send(meaning)
        if question is None:
            check_ending(game, naive)
            break
    check_history_tells_all(last)


def check_ending(game, naive):
    assert game.is_over
    assert (game.winner, game.turns, game.options) == (naive.winner, naive.turns, [])
    assert hands(game) == [sorted(hand.cards) for hand in naive.hands]
    assert game.view().history == public_history(naive, game.mover)
    scores = [naive.scores[naive.after(game.mover, steps)] for steps in range(naive.players)]
    assert [seat.score for seat in game.view().seats] == scores


def check_could_hold(view, naive, question):
    for steps, seat in enumerate(view.others, 1):
        held = Counter(card.color for card in naive.hands[naive.after(question.seat, steps)].cards)
        assert all(held[color] <= seat.could_hold[color] for color in Color)


def check_tie_break(game, naive, question):
    if question.kind in ("color", "swap"):
        tied = sorted(question.options)
        mask = game.option_mask
    else:
        tied = sorted(c.face for c in naive.hands[question.seat].cards if c in question.options)
        mask = sum(1 << face for face in set(tied))
    if tied:
        held = len(naive.hands[question.seat].cards)
        assert game.break_tie(mask) == naive.luck.pick(tied, naive.turn, question.kind, held)


def public_view(naive, question):
    """The whole view, from the mover's own cards and from what everyone has seen."""
    rules, own = naive.rules, naive.hands[question.seat].cards
    order = [naive.after(question.seat, steps) for steps in range(naive.players)]
    seats = tuple(public_seat(naive, seat, question.seat) for seat in order)
    return View(
        decision=Decision[question.kind.upper()],
        players=naive.players,
        turn=naive.turn,
        direction=naive.direction,
        color=naive.color,
        previous_color=naive.previous_color,
        top=naive.top,
        penalty=naive.penalty,
        stock_size=len(naive.deck if rules.infinite_deck else naive.stock),
        hand_size=len(own),
        next_hand_size=seats[1].hand_size,
        color_counts=tuple(sum(card.color == color for card in own) for color in Color),
        hand=as_cards(own),
        playable=tuple(sorted(each for each in question.options if isinstance(each, Card))),
        discards=as_cards(naive.discards),
        deck=as_cards(naive.deck),
        seats=seats,
        others=seats[1:],
        received=tuple(own),
        effects=tuple(public_effect(naive, rank) for rank in Rank),
        rules=HouseRules(
            **{
                name: getattr(rules, name) or 0
                for name in HouseRules._fields
                if hasattr(rules, name)
            }
            | {
                "restricted": rules.wild_draw_four == "restricted",
                "challenge": rules.wild_draw_four == "challenge"
                and public_effect(naive, Rank.WILD_DRAW_FOUR).draw > 0,
                "seven_zero": [public_effect(naive, rank) for rank in (Rank.SEVEN, Rank.ZERO)]
                == [Effect(hands="swap"), Effect(hands="pass")],
                "colors": len(naive.colors),
                "max_turns": rules.turn_limit(naive.players),
                "stacking": bool(rules.stacking),
                "stacking_upward": rules.stacking in ("upward", "any"),
                "stacking_downward": rules.stacking == "any",
                "number_first": rules.opening == "number",
                "no_wild_last": rules.last_card != "any",
                "number_last": rules.last_card == "number",
            }
        ),
        random=naive.luck.mixed_play(naive.turn, question.kind, len(own)),
        history=public_history(naive, question.seat),
    )


def public_effect(naive, rank):
    card = Card(Color.NONE, rank)
    return Effect(
        draw=naive.part(card, "draw"),
        skip=naive.skipped_by(card),
        reverse=bool(naive.part(card, "reverse")),
        discard=bool(naive.part(card, "discard")),
        hands=naive.part(card, "hands") or None,
        when_first=rank in (Rank.SKIP, Rank.REVERSE, Rank.DRAW_TWO) and rank not in naive.listed,
    )


def public_history(naive, viewer):
    places = {naive.after(viewer, steps): steps for steps in range(naive.players)} | {None: -1}
    return tuple(
        Event(turn, places[seat], Action[action.upper()], *rest, places[other])
        for turn, seat, action, *rest, other in naive.history
    )


def check_history_tells_all(view):
    """The hand sizes and the discards, from the actions, cards and counts alone."""
    sizes, discards, direction = [view.rules.hand_size] * view.players, [], 1
    turned = False  # the latest card reverses, which it does after any hands have moved
    for event in view.history:
        if event.action in (Action.OPEN, Action.PLAY, Action.DISCARD):
            discards.insert(len(discards) - (event.action == Action.DISCARD), event.card)
            sizes[event.seat] -= event.action != Action.OPEN
        if event.action in (Action.OPEN, Action.PLAY):
            direction *= -1 if turned else 1
            effect = view.effect(event.card)
            turned = effect.reverse and (event.action == Action.PLAY or effect.when_first)
        elif event.action == Action.SHUFFLE:
            sizes[event.seat] = event.hand_size
        elif event.action == Action.RESHUFFLE:
            discards = discards[-1:]
        elif event.action == Action.SWAP and event.other >= 0:
            sizes[event.seat], sizes[event.other] = sizes[event.other], sizes[event.seat]
        elif event.action == Action.SWAP:
            step = direction * view.direction
            sizes = sizes[-step:] + sizes[:-step]
        sizes[event.seat] += event.count
        assert sizes[event.seat] == event.hand_size
    assert sizes == [seat.hand_size for seat in view.seats]
    assert sorted(discards) == list(view.discards)


def public_seat(naive, seat, viewer):
    hand = naive.hands[seat]
    size = len(hand.cards)
    return Seat(
        hand_size=size,
        score=naive.scores[seat],
        named_color=hand.named,
        drew_on=tuple(color in hand.drawn_since for color in Color),
        drawn_since=tuple(hand.drawn_since.get(color, 0) for color in Color),
        could_hold=(*(max(0, min(size, hand.could_hold[color])) for color in COLORS), size),
        is_partner=naive.rules.teams and seat == naive.partner(viewer),
    )


def as_cards(cards):
    copies = Counter(cards)
    return Cards(tuple(copies.get(card, 0) for card in CARDS))
