"""A user's program, written against the first release. It uses every name that was public there.

`released_numbers.json` is what it printed under that release. Neither file may change.
Intervals are left out, since those of small samples have been corrected.
"""

import json

import unolab
from unolab import (
    COLORS,
    Card,
    Cards,
    Color,
    Decision,
    Heuristic,
    InputError,
    Interval,
    Learned,
    Rank,
    Result,
    Seat,
    Strategy,
    StrategyError,
    View,
    odds,
    register,
)
from unolab.environment import (
    ACTIONS,
    CHALLENGE,
    DECLINE,
    FIRST_COLOR,
    FIRST_SWAP,
    env,
    observation,
)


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


class Broken(Strategy):
    def score_card(self, view: View, card: Card) -> float:
        return 1 / (view.hand_size - 5)


def estimates(intervals: list[Interval]) -> list[float]:
    assert all(isinstance(each, Interval) and each.low <= each.high for each in intervals)
    return [each.estimate for each in intervals]


def matches():
    house = {"preset": "official", "stacking": True, "seven_zero": True}
    for strategies, keys in (
        ((Wary(danger=1), Heuristic(best_color=True)), {"rounds": 2000}),
        (("careful", "gaur-4p"), {"players": 3, "rounds": 900, "rules": house}),
        ((Learned(), "gaur-2p"), {"rounds": 100, "rules": {"target_score": 200}}),
        ((Observer, "random"), {"rounds": 20}),
        (("gaur-2p", "random"), {"until_decided": True}),
    ):
        result = unolab.match(*strategies, seed=5, jobs=1, **keys)
        yield estimates([*result.win_rates, *result.seat_win_rates, result.mean_turns])


def tournament():
    entrants = ["random", "gaur-2p", {"name": "wary", "grid": {"danger": [0, 3]}}]
    result = unolab.run({"strategies": entrants}, rounds=2000, out="race", jobs=1)
    assert isinstance(result, Result)
    for each in (result, unolab.load("race"), unolab.report("race")):
        yield dict(each.equilibrium), list(each.payoffs.index), each.payoffs.to_numpy().tolist()


def episodes():
    table = env(3, rules={"preset": "official", "seven_zero": True}, opponents={1: "gaur-4p"})
    for seed in range(3):
        table.reset(seed=seed)
        for step, agent in enumerate(table.agent_iter()):
            seen, reward, ended, cut, _ = table.last()
            legal = seen["action_mask"].nonzero()[0].tolist()
            action = None if ended or cut else legal[-1 if step % 9 == 0 else 0]
            yield f"{agent} {seen['observation'].sum():.0f} {legal} {reward}"
            table.step(action)


def refusals():
    for rival in ("nobody", Broken):
        try:
            unolab.match(rival, "random", rounds=100, jobs=1)
        except InputError as error:
            yield isinstance(error, StrategyError)


def numbers():
    replay = unolab.replay("wary", "random", seed=2, versus="gaur-2p")
    advice = unolab.advise("r1 r7 b5 wild", top="r5", others=3, rounds=64, seed=4)
    [checkup] = unolab.check(Wary, settings={"rounds": 1000}, jobs=1)
    solved = unolab.solve([[0.5, 0.6, 0.2], [0.4, 0.5, 0.7], [0.8, 0.3, 0.5]])
    small = {"rounds": 200, "strategies": ["random", "gaur-2p"]}
    claim = unolab.reproduce("equilibrium", settings=small, jobs=1)
    law, blind = odds.draws(top="red 1"), odds.ticket_to_ride(3)
    assert isinstance(law, odds.DrawLaw) and isinstance(blind, odds.BlindDraws)
    return {
        "matches": list(matches()),
        "tournament": list(tournament()),
        "episodes": list(episodes()),
        "refusals": list(refusals()),
        "actions": [ACTIONS, CHALLENGE, DECLINE, FIRST_COLOR, FIRST_SWAP],
        "replay": [replay.deal, replay.winner, replay.turns],
        "advice": {each.name: each.win_chance.estimate for each in advice.options},
        "check": [checkup.passed, estimates(list(checkup.win_rates.values()))],
        "solve": [round(share, 9) for share in solved.equilibrium.values()],
        "reproduce": claim.table["measured"].tolist(),
        "odds": [float(law.mean), float(blind.at_least_one)],
        "listed": [each["aliases"] for each in unolab.list_strategies() if each["name"] == "wary"],
    }


if __name__ == "__main__":
    print(json.dumps(numbers(), indent=1))
