"""A scripted table plays as an ordinary one does, and gives each card its true chance."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from support.rule_sets import examples, seeds, tables
from unolab import Rules
from unolab.engine.decisions import each_option
from unolab.engine.drivers.chance import DEAL, take_branch
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.events import Action
from unolab.engine.game import apply, deal, start
from unolab.engine.rules import Deck
from unolab.engine.state import DRAWN, LOGS, MAX_SCRIPT, NOBODY, SCRIPTED_TABLE, new_tables


@examples(40)
@given(tables(), seeds)
def test_the_cards_of_a_real_game_give_that_game(table, seed):
    rules, players = table
    real, rng, moves = (
        ManualGame(new_tables(rules, players, seed, logs=LOGS)[0]),
        np.random.default_rng(seed),
        [],
    )
    deal(real.table, 0)
    while not real.is_over:
        moves.append(rng.choice(real.options))
        apply(real.table, moves[-1])
    cards = iter(real.events(DRAWN))
    tops = (event for event in real.events() if event.action == Action.OPEN)

    now, spare = new_tables(rules, players, 0, 2, LOGS).view(SCRIPTED_TABLE)
    moves = iter([DEAL, *moves])
    while True:
        script = now["script"]
        if script["size"] == MAX_SCRIPT:
            return
        if script["next_faces"]:
            event = next(tops if script["seat"] == NOBODY else cards)
            assert script["seat"] in (NOBODY, event.seat) and script["action"] == event.action
            assert script["chances"][branch := event.card.face] > 0
            assert script["chances"].sum() == pytest.approx(1)
        elif (branch := next(moves, None)) is None:
            break
        take_branch(spare, now, int(branch))
        now, spare = spare, now
    assert ManualGame(now).events() == real.events()
    assert (now["winner"], *now["private_hash"]) == (
        real.table["winner"],
        *real.table["private_hash"],
    )


def test_a_deal_that_must_leave_a_first_card_has_the_chances_of_a_match():
    deck = Deck(
        colors=2,
        highest=1,
        zero=0,
        number=1,
        skip=0,
        reverse=0,
        draw_two=0,
        wild=2,
        wild_draw_four=1,
    )
    rules, rounds = Rules(deck=deck, hand_size=1, opening="number", voluntary_draw=True), 20_000
    stack, exact = new_tables(rules, 3, 0, 6, LOGS).view(SCRIPTED_TABLE), {}

    def visit(depth, branch, faces, chance):
        take_branch(stack[depth + 1], stack[depth], branch)
        if len(faces) == 4:
            exact[faces] = chance
            return
        script = stack[depth + 1]["script"]
        for face in each_option(int(script["next_faces"])):
            visit(depth + 1, face, (*faces, face), chance * script["chances"][face])

    visit(0, DEAL, (), 1.0)
    table, dealt = new_tables(rules, 3, 1)[0], Counter()
    for number in range(rounds):
        start(table, number)
        dealt[(*table["hands"]["cards"]["counts"][:3].argmax(axis=1), table["top"])] += 1
    assert dealt.keys() == exact.keys()
    for faces, chance in exact.items():
        assert abs(dealt[faces] - rounds * chance) < 4.5 * (rounds * chance) ** 0.5
