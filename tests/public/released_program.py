"""A user's program that keeps to what the manual shows.

`released_numbers.json` is what it printed under the last release, and a seed must keep its rounds.
It prints no intervals and no names, which a release may improve.
"""

import json

import numpy as np

import unolab
from unolab import (
    COLORS,
    Action,
    Card,
    Cards,
    Color,
    Decision,
    Game,
    Heuristic,
    Learned,
    Policy,
    Rank,
    Rules,
    Seat,
    Strategy,
    View,
    odds,
    register,
)
from unolab.environment import env, gym_env, observation, vector_env


def stoppers(cards: Cards) -> int:
    return cards.count_rank(Rank.SKIP) + cards.count_rank(Rank.DRAW_TWO)


@register(name="wary", aliases=["careful"])
class Wary(Strategy):
    danger: int = 2

    def score_card(self, view: View, card: Card) -> float:
        rival: Seat = view.seats[1]
        if card.is_wild:
            return 50.0 if rival.hand_size <= self.danger else -50.0
        return view.color_counts[card.color] + stoppers(view.hand) * card.is_action

    def score_color(self, view: View, color: Color) -> float:
        return view.color_counts[color] + 0.5 * view.seats[1].drew_on[color] + 0.1 * view.random

    def score_swap(self, view: View, seat: int) -> float:
        return -view.seats[seat].hand_size

    def wants_to_bluff(self, view: View) -> bool:
        return view.next_hand_size == 1

    def wants_to_challenge(self, view: View) -> bool:
        return view.decision == Decision.ANSWER and view.previous_color == COLORS[0]

    def wants_to_keep(self, view: View, card: Card) -> bool:
        return card.is_wild

    def wants_to_stack(self, view: View, card: Card) -> bool:
        return view.penalty > 2 or not card.is_wild


class Observer(Strategy):
    def score_card(self, view: View, card: Card) -> float:
        return float(observation(view)[54 + card.face])


class Highest(Strategy):
    def choose_card(self, view: View) -> Card:
        return max(view.playable, key=lambda card: card.points)


def avoids_named_colors(view, card, weight=2):
    named = [event.color for event in view.history if event.action == Action.COLOR]
    return not card.is_wild, -weight * named.count(card.color)


def matches():
    house = {"preset": "official", "stacking": True, "seven_zero": True}
    start = {"hands": ["wild, +4", ""], "hand_sizes": [7, 3], "top": "red 3"}
    policy = Policy.from_layers([(np.arange(69 * 231).reshape(69, 231) % 17, np.zeros(69))])
    for strategies, keys in (
        ((Wary(danger=1), Heuristic(best_color=True)), {"rounds": 2000}),
        (("careful", "gaur-4p"), {"players": 3, "rounds": 900, "rules": house}),
        ((Learned(), "gaur-2p"), {"rounds": 100, "rules": {"target_score": 200}}),
        ((Observer, "random"), {"rounds": 20}),
        (("gaur-2p", "random"), {"until_decided": True}),
        ((Highest, avoids_named_colors), {"rounds": 40, "interpret": True}),
        ((policy, "random"), {"rounds": 200, "start": start, "rotate": False}),
        (("gaur-4p", "random"), {"players": 4, "rounds": 200, "rules": Rules(teams=True)}),
    ):
        result = unolab.match(*strategies, seed=5, jobs=1, **keys)
        intervals = [*result.win_rates, *result.seat_win_rates, result.mean_turns]
        yield [each.estimate for each in intervals]


def tournaments():
    entrants = ["random", "gaur-2p", {"name": "wary", "grid": {"danger": [0, 3]}}]
    result = unolab.run({"strategies": entrants}, rounds=2000, out="race", jobs=1)
    for each in (result, unolab.load("race"), unolab.report("race")):
        yield list(each.equilibrium.values()), each.payoffs.to_numpy().tolist()
    config = {"strategies": ["gaur-2p", "random"], "rounds": 600}
    yield unolab.run(config | {"players": 3}, tables="all", jobs=1).payoff_tensor.tolist()
    yield unolab.run(config, until_settled=True, jobs=1).payoffs.to_numpy().tolist()
    swept = unolab.run(config | {"sweep": {"rules.hand_size": [3, 12]}}, jobs=1)
    yield swept.runs["rules.hand_size=12"].win_rate("gaur-2p", against="random").estimate


def episodes():
    table = env(3, rules={"preset": "official", "seven_zero": True}, opponents={1: "gaur-4p"})
    table.reset(seed=1)
    for step, agent in enumerate(table.agent_iter()):
        seen, reward, ended, cut, _ = table.last()
        legal = seen["action_mask"].nonzero()[0].tolist()
        yield f"{agent} {seen['observation'].sum():.0f} {legal} {reward}"
        table.step(None if ended or cut else legal[-1 if step % 9 == 0 else 0])


def gymnasium_totals():
    one, many = gym_env(opponents=["gaur-2p"]), vector_env(4, opponents=["gaur-4p"], players=3)
    one.reset(seed=2, options={"deal": 7})
    many.reset(seed=2)
    yield sum(float(one.step(one.action_masks().argmax())[0].sum()) for _ in range(3))
    yield sum(float(many.step(many.action_masks().argmax(axis=1))[0].sum()) for _ in range(60))


def by_hand():
    game = Game(players=3, rules="official", seed=4, deal=2)
    yield game.options, game.choice_of("gaur-2p")
    game.apply(game.options[0])
    for each in (game.copy(), Game.from_view(game.view(), 0.5)):
        yield each.play_out("gaur-2p"), each.turns


def numbers():
    replay = unolab.replay("wary", "random", seed=2, versus="gaur-2p")
    rounds, events, cards = unolab.record("gaur-2p", "random", rounds=10, jobs=1)
    solved = unolab.solve([[0.5, 0.6, 0.2], [0.4, 0.5, 0.7], [0.8, 0.3, 0.5]])
    return {
        "matches": list(matches()),
        "tournaments": list(tournaments()),
        "episodes": list(episodes()),
        "gymnasium": list(gymnasium_totals()),
        "by hand": list(by_hand()),
        "records": [rounds.turns.tolist(), len(events), len(cards)],
        "replay": [replay.deal, replay.winner, replay.turns],
        "solve": [round(share, 9) for share in solved.equilibrium.values()],
        "odds": [float(odds.draws(top="red 1").mean), float(odds.ticket_to_ride(3).at_least_one)],
    }


if __name__ == "__main__":
    print(json.dumps(numbers()))
