"""Fits the constants of `search` to rounds of `learned` against itself.

python benchmarks/search_constants.py [ROUNDS] [SEED]
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize

from unolab.engine.cards import CARDS, FACES
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.observation.outline import tables_from
from unolab.engine.observation.sampling import sample_hidden_cards
from unolab.engine.rules import Rules
from unolab.experiments.analysis.intervals import Interval, critical_t
from unolab.strategies.learned import Learned, features
from unolab.strategies.learned.features import output
from unolab.strategies.networks.arithmetic import logistic
from unolab.strategies.search import rollouts as search
from unolab.strategies.search.rollouts import ODDS, Odds, Player, leanings_at, odds_in, play_on

BLOCKS = 16  # of rounds, for the intervals
DEALS = 8  # sampled for each option, and for each hand
LEARNED = Player(Learned().senses(), np.array(Learned().policy), np.array(Learned().critic))
KINDS = np.array([(card.is_wild, card.is_action and not card.is_wild) for card in CARDS], int)
EVEN = np.ones((2, FACES))
IN_USE = {name: getattr(search, name) for name in ("PER_SCORE", "PER_GUESS", "DOUBT", "NOISE")}
IN_USE |= ODDS._asdict()


def observe(rounds: int, seed: int) -> tuple[Any, Any]:
    """A row for each close option, and one for the rival's hand at each decision."""
    keys, options, hands = np.random.default_rng(seed), [], []
    for deal in range(rounds):
        game, block = ManualGame.dealt(Rules(), 2, seed, deal), deal % BLOCKS
        while not game.is_over:
            choice = game.options[0]
            if len(game.options) > 1:
                described = features.describe(LEARNED.senses, game.view(), game.options)
                inputs = dict(zip(game.options, described, strict=True))
                scores = {option: output(LEARNED.policy, inputs[option]) for option in inputs}
                best = [option for option in scores if scores[option] == max(scores.values())]
                tables, drawn = tables_from(game.address), keys.integers(2**62, size=(2, DEALS))
                options += [(block, *row) for row in close(tables, inputs, best, drawn[0])]
                hands.append((block, *hidden_hand(game, tables, drawn[1])))
                choice = game.break_tie(sum(1 << option for option in best))
            game.step(choice)
    return np.array(options), np.array(hands)


def close(tables: Any, inputs: dict[int, Any], best: list[int], keys: Any) -> Iterator[Any]:
    """Each option that `search` would weigh: its score, guess and rollouts, less the favorite's."""
    known, table, _ = tables
    leanings, last_turn = leanings_at(known), int(known["turn"]) + search.HORIZON

    def values(option: int) -> Iterator[float]:
        yield output(LEARNED.policy, inputs[option])
        yield logistic(output(LEARNED.critic, inputs[option]))

    def rollouts(option: int) -> Iterator[float]:
        for key in keys:
            sample_hidden_cards(table, known, key, leanings)
            yield play_on(LEARNED, table, option, last_turn)

    favorite = None
    for option in sorted(inputs.keys() - best):
        score, guess = np.subtract([*values(option)], [*values(best[0])])
        prior = search.PER_SCORE * score + search.PER_GUESS * guess
        if search.MARGIN - prior <= search.SURE * search.DOUBT:
            favorite = favorite or [*rollouts(best[0])]
            yield score, guess, *np.subtract([*rollouts(option)], favorite)


def hidden_hand(game: ManualGame, tables: Any, keys: Any) -> Iterator[int]:
    """Its size, whether it is open, and the wilds and stoppers in it and in evenly sampled ones."""
    (known, table, _), rival = tables, game.view().seats[1]
    yield from (rival.hand_size, min(rival.could_hold) == rival.hand_size)
    yield from game.table["hands"]["cards"]["counts"][1 - game.mover] @ KINDS
    sampled = table["hands"]["cards"]["counts"][1]
    for key in keys:
        sample_hidden_cards(table, known, key, EVEN)
        yield from sampled @ KINDS


def fit_weighing(rows: Any) -> list[float]:
    """Least squares. What the fit misses, beyond the noise of the rollouts, is the doubt."""
    opinions, differences = rows[:, :2], rows[:, 2:]
    gains = differences.mean(axis=1)
    slopes = np.linalg.lstsq(opinions, gains)[0]
    missed = np.mean((gains - opinions @ slopes) ** 2)
    noise = differences.var(axis=1, ddof=1).mean() / DEALS
    return [*slopes, np.sqrt(max(0, missed - noise)), np.sqrt(np.mean(differences**2))]


def fit_odds(rows: Any) -> list[float]:
    """Conditional logit: the odds that best tell each real hand from those sampled beside it."""
    cases, case_of = np.unique(rows[:, :2], axis=0, return_inverse=True)
    wilds, stoppers = (rows[:, real + 2 :: 2].T - rows[:, real] for real in (2, 3))

    def loss(numbers: Any) -> float:
        wild, stopper = np.log([odds_in(Odds(*numbers), *c) for c in cases])[case_of.ravel()].T
        return float(np.log1p(np.exp(wild * wilds + stopper * stoppers).sum(axis=0)).mean())

    ones = np.ones(len(ODDS))
    return list(minimize(loss, ones, bounds=[(0.01, 100)] * len(ODDS), method="SLSQP", tol=1e-10).x)


def fit(rounds: int, seed: int) -> dict[str, Interval]:
    """The intervals are the jackknife's, which leaves out one block at a time."""
    options, hands = observe(rounds, seed)

    def without(block: int) -> list[float]:
        kept = [rows[rows[:, 0] != block, 1:] for rows in (options, hands)]
        return fit_weighing(kept[0]) + fit_odds(kept[1])

    errors = np.std([without(block) for block in range(BLOCKS)], axis=0) * np.sqrt(BLOCKS - 1)
    found = zip(IN_USE, without(-1), errors, strict=True)
    t = critical_t(BLOCKS)
    return {name: Interval(x, x - t * error, x + t * error, error) for name, x, error in found}


def main(rounds: int = 4000, seed: int = 0) -> None:
    print(f"{'constant':<20}{'in use':<8}fitted (95% interval)")
    for name, interval in fit(rounds, seed).items():
        print(f"{name:<20}{IN_USE[name]:<8}{interval:#.3g}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
