"""Random tables for Hypothesis: any rule set, with players that it can be dealt to."""

from itertools import combinations, product
from random import Random

from hypothesis import HealthCheck, assume, settings, strategies as st

from support.positions import NO_CARDS
from unolab import Rank, Rules
from unolab.engine.rules import CHOICES, Deck

OPTIONS = {name: values for name, values in CHOICES.items() if name != "infinite_deck"}


def every_combination(*names):
    rows = product(*(OPTIONS[name] for name in names))
    return [dict(zip(names, row, strict=True)) for row in rows]


def _covering(strength):
    """Few combinations of all options, in which any values of `strength` of them meet."""
    candidates, chosen, met = every_combination(*OPTIONS), [], set()
    Random(0).shuffle(candidates)
    for least_new in (40, 20, 10, 5, 1):
        for options in candidates[: 400 if least_new > 1 else None]:
            if len(new := set(combinations(options.items(), strength)) - met) >= least_new:
                chosen.append(options)
                met |= new
    return chosen


COMBINATIONS = _covering(3)

seeds = st.integers(0, 2**63 - 1)
_copies = {kind: st.integers(0, 8 if "wild" in kind else 2) for kind in NO_CARDS}
_copies |= {"colors": st.sampled_from([4, 2, 3]), "highest": st.sampled_from([9, 1, 2, 3, 7])}
_decks = st.one_of(
    st.just(Deck()),
    st.builds(Deck, **_copies | {"number": st.integers(1, 3)}),
    # Small decks of action cards run dry, and stack high.
    st.builds(Deck, **_copies | {"number": st.just(0), "draw_two": st.integers(1, 4)}),
)
_effect = st.fixed_dictionaries(
    {},
    optional={
        "draw": st.sampled_from([2, 1, 3, 4, 6, 12]),
        "skip": st.sampled_from([1, 2, 3, "all"]),
        "reverse": st.booleans(),
        "discard": st.booleans(),
        "hands": st.sampled_from(["swap", "pass", "shuffle"]),
    },
)
# These ranks come up in the smallest decks too.
_ranks = st.sampled_from([Rank(rank) for rank in (10, 11, 12, 13, 14, 0, 1, 2, 7)])
_effects = st.just({}) | st.dictionaries(_ranks, _effect, min_size=1).map(
    lambda entries: {
        rank: entry | {"discard": False} if rank >= Rank.WILD else entry
        for rank, entry in entries.items()
    }
)


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def possible(options, deck):
    """The options, less those that this deck cannot be played under."""
    needs_numbers = [name for name, value in options.items() if value == "number"]
    return options | dict.fromkeys(needs_numbers * (not deck.zero + deck.number), "any")


@st.composite
def tables(draw):
    """Rules, and a number of players."""
    deck, infinite_deck = draw(_decks), draw(st.sampled_from([False, False, False, True]))
    assume(deck.size > 2)
    players = draw(st.integers(2, min(10, deck.size - 1)))
    options = possible({name: draw(st.sampled_from(OPTIONS[name])) for name in OPTIONS}, deck)
    options["teams"] &= players in (4, 6, 8, 10)
    largest = 40 if infinite_deck else (deck.size - 1) // players
    rules = Rules(
        hand_size=draw(
            st.integers(1, min(7, largest)) | st.sampled_from([min(3, largest), largest])
        ),
        infinite_deck=infinite_deck,
        deck=deck,
        effects=draw(_effects),
        target_score=draw(st.none() | st.integers(1, 300)),
        max_turns=draw(st.sampled_from([150, 300]) | st.integers(1, 60)),
        **options,
    )
    return rules, players
