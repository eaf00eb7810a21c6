"""The list of what compiles. Each entry gives CPython's value and type, on a hundred calls."""

import pytest
from llvmlite import ir

from support.differential import compare
from unolab.strategies.framework.compiler import writer
from unolab.strategies.framework.compiler.statements import Translator

ARITHMETIC = [
    "(card.rank - 7) // (view.hand_size % 5 or 1) + (card.rank - 7) % 3",
    "view.random * 10 % 0.3 + card.points / view.hand_size",
    "2 ** -view.hand_size + view.hand_size**3 + 0.9**view.turn + pow(card.rank, 0.5)",
    "-1000 >> card.face",
    "(1 << card.face) ^ card.points & 6 | card.is_wild",
    "~card.is_wild + -card.is_action + abs(-card.rank)",
    "card.is_wild & card.is_action | False",
    "(-math.inf if card.is_action else 2) + card.rank",
    "round(card.rank / 2) + int(-card.rank / 4)",
    "math.floor(-view.random) + math.ceil(view.random)",
    "float(card.is_wild) + int(card.is_action) + divmod(card.face, 5)[1]",
    "math.sqrt(card.face) + math.log(card.face + 1, 3)",
    "math.exp(-view.random) + math.tanh(card.rank)",
    "math.comb(view.stock_size, card.color)",
    "math.prod(range(1, card.color))",
    "math.isfinite(card.rank)",
    "1 < card.rank <= view.hand_size != 7",
    "card.color and card.rank / 2 or -1",
    "INTS[card.rank] * 2 + FLOATS[card.rank] + 3 * FLAGS[card.rank] + GRID[card.color, -card.rank]",
    "sum(FLAGS[held.rank] for held in view.hand)",
]
SEQUENCES = [
    "MIXED[card.color] + ROWS[card.color][card.rank]",
    "self.weights[-card.color] + self.squares[card.rank]",
    "(card.rank, view.turn, 0.5)[view.hand_size % 3]",
    "sum(view.color_counts[card.color:]) + view.color_counts[::-1][0] + len(view.playable[1:-1])",
    "sum(0.1 * held.points for held in view.hand) + sum((0.1, 0.2, view.random), 1e16)",
    "max(view.color_counts) - min(held.rank for held in view.hand)",
    "max(card.rank, 2.5, view.turn)",
    "min((held.face for held in view.hand if held.color == card.color), default=-1)",
    "max(view.hand, key=lambda held: (held.is_wild, -held.points)).face",
    "any(seat.hand_size < 7 for seat in view.others) + all(view.color_counts[:4])",
    "(card.rank in KEEPERS) + (card.rank in [0, 1])",
    "(card.rank in self.ranks) + (card in view.hand)",
    "view.color_counts.index(max(view.color_counts)) + (1, card.rank, 1).count(1)",
    "sorted([c.face for c in view.hand], key=lambda face: face % 13 >= 10)[view.hand_size // 2]",
    "sorted(view.hand, key=lambda held: held.color, reverse=True)[0].face",
    "sum(place * held.rank for place, held in enumerate(reversed(view.hand.distinct), 1))",
    "sum(a * b for a, b in zip(view.color_counts, Color))",
    "sum(map(abs, filter(None, range(-card.rank, 9, 4))))",
    "next((held.rank for held in view.hand if held.is_action), -1)",
    "len([*view.playable, card] * card.color + [card]) + len(view.color_counts + (card,))",
    "(view.color_counts > (1, 2)) + ([card.rank] == [3]) + (card == FAVORITE) + (card < view.top)",
    "sum(worths(view))",
    "(view.color_counts if card.is_wild else view.seats[1].could_hold)[card.color]",
    "len((view.others if card.is_wild else view.seats[1].drew_on)[:card.color])",
    "(view.others[0].drew_on if card.is_action else view.others[0].could_hold)[card.color]",
    "max(*card) + next(reversed(Rank)) + sum(of_color(view, card.color))",
    "countdown(card.color)",
    "len(range(9, card.rank, -2)) + sum(reversed(range(card.rank, -4, -3)))",
    "MIXED[::-1][card.color] + len(MIXED[card.color : -1] + [0])",
    "sum(a * b for a, b in zip(reversed(FLOATS), INTS, strict=True))",
]
MAPPINGS = [
    "{view.color_counts: 1}.get(view.others[0].could_hold, 0)",
    "BY_RANK.get(card.rank, 0) + BY_CARD.get(card, 0) + (card in BY_CARD) + sum(BY_RANK.values())",
    "BY_NAME[card.color.name.lower()] + loaded()['wild']",
    "{Color.RED: 1, card.color: view.turn}[Color.RED]",
    "max({held.color: held.rank for held in view.hand}.items(), key=lambda pair: pair[1])[0]",
    "Counter(held.rank for held in view.hand)[card.rank] + Counter(view.hand).total()",
    "Counter(held.color for held in view.hand).most_common(1)[0][0]",
    "unseen_in(view)[card] + sum(i * c.face for i, c in enumerate(unseen_in(view)))",
    "sum(i * n for i, n in enumerate((Counter(view.color_counts) + STOCK).values(), card.rank))",
    "sum(key * n for key, n in (Counter([card.color]) - STOCK).items()) + STOCK.copy()[card.rank]",
    "{1.0: 1, 65: 2, math.inf: 3, (1, 0.0): 4}.get((True, 0) if card.is_wild else card.rank, 0)",
    "len({held.rank for held in view.hand}) + len(set(view.color_counts)) + len({1, card.rank})",
    "max({held.color for held in view.hand}, key=lambda color: view.color_counts[color])",
    "sorted({held.rank for held in view.hand})[-1] + len(dict.fromkeys(view.color_counts))",
]
OBJECTS = [
    "Taste(card.rank).TABLE[card.rank]",
    "(self.score_color if card.is_wild else self.score_swap)(view, 1)",
    "sum(e.count + e.seat for e in reversed(view.history[-9:])) + view.history[0].card.face",
    "self.count * self.weight + self.whole + self.flag + self.doubled",
    "self.danger",
    "self.usual() + type(self).count",
    "(self.mood is Mood.WILD) + self.mood.value",
    "(self.style == 'bold') + (card.color is self.color)",
    "(view.hand_size <= self.count) + (self.weight < view.random)",
    "super().score_card(view, card) + Heuristic.score_color(self, view, card.color)",
    "self.rival.score_card(view, card) + RIVAL.score_card(view, view.top)",
    "Taste(view.turn, color=card.color).of(view.top) + Card(Color.RED, Rank(card.rank)).points",
    "scaled(card.rank) + scaled(view.turn, 3, 4, 5, plus=0.5) + scaled(*card)",
    "sum(share * rival.score_card(view, card) for rival, share in SHARES.items())",
    "view.seats[-1].could_hold[card.color]",
    "view.others[0].drew_on[card.color] + view.rules.max_turns",
    "view.deck.count_rank(card.rank)",
    "view.discards.count_color(card.color) + view.hand.count(card)",
]
STATEMENTS = [
    """
    worth = [0] * 5
    for held in view.hand:
        worth[held.color] += 0.5 if held.is_action else 1
    return worth[card.color]
    """,
    """
    seen = [False] * 5
    for held in view.hand:
        seen[held.color] += held.is_action
    return seen[card.color]
    """,
    """
    x = view.hand_size
    x **= -1
    return x
    """,
    """
    best, top = None, -math.inf
    for held in view.hand:
        if held.is_wild:
            continue
        if best is None or held.rank > top:
            best, top = held, held.rank
        if top == 9:
            break
    else:
        return -1
    return best.face
    """,
    """
    rest, alias = list(view.hand), []
    rest.append(card)
    rest.remove(card)
    rest.sort(key=lambda held: held.rank)
    rest.reverse()
    noted(alias, 0.5)
    alias += alias
    return rest.pop().face + len(rest) + sum(alias)
    """,
    """
    groups, ranks = defaultdict(list), set()
    for held in view.hand:
        groups[held.color].append(held.rank)
        ranks.add(held.rank)
    ranks.discard(card.rank)
    return len(groups[card.color]) + len(groups) + len(ranks)
    """,
    """
    match card.rank:
        case Rank.SKIP | 0:
            return 1
        case _ if card.rank > 5:
            return 2
    return n
    """,
    """
    def twice(number):
        return number * 2 + late
    late, steps = 3, 0
    while (steps := steps + 1) < card.rank:
        late += 1
    assert steps
    return math.floor(twice(steps))
    """,
    """
    table = None
    for held in view.hand:
        table = (ROWS[4] if table else ROWS[0]) if held.is_action else table
    return 100 if table is None else (table[card.rank] > 14) + table[card.rank]
    """,
    """
    first, last = view.color_counts[:2]
    counts = Counter(view.color_counts)
    counts.update([first])
    try:
        return counts[last]
    except KeyError:
        return 0
    """,
    """
    seen, ranks = defaultdict(lambda: 0.5), {1}
    for held in view.hand:
        seen[held.rank] += 1
        ranks.update([held.rank])
    before = dict(seen)
    seen.pop(card.rank, None)
    seen[99] = 1
    seen.pop(99)
    ranks.remove(1)
    worth = MIXED[:]
    worth.pop(0)
    return len(before) * 100 + sum(seen.values()) + len(ranks) + worth[0]
    """,
    """
    groups, ranks = {}, [card.rank]
    for held in view.hand:
        groups.setdefault(held.color, []).append(held.rank)
    before = ranks.copy()
    ranks.clear()
    return len(groups.get(card.color, ranks)) + sum(groups.keys()) + before[0]
    """,
    """
    advisers = (lambda c: c.points, lambda c: (c.is_wild, -view.hand.count(c)))
    return sum(adviser(card) > adviser(c) for adviser in advisers for c in view.hand)
    """,
    """
    lazy = (factor * held.rank for held in view.hand)
    factor = 2
    return sum(lazy)
    """,
    """
    left, worth = Counter(64 * held.rank for held in view.hand), BY_RANK.copy()
    left.subtract([64 * card.rank, 0])
    left.pop(64 * view.top.rank, None)
    worth.pop(Rank.SKIP)
    return sum(place * left[64 * place] for place in range(15)) + worth[3] + len(BY_RANK)
    """,
]
# Each begins with work that is the same for every card, and so is done only for the first.
REUSED = [
    """
    groups = defaultdict(list)
    for held in view.hand:
        groups[held.color].append(held.rank)
    alias = groups
    groups[card.color].append(card.rank)
    return sum(sum(ranks) for ranks in alias.values())
    """,
    """
    if card.is_wild:
        return 0
    total, best = sum(held.points for held in view.hand), None
    for held in view.hand:
        best = held if held.is_action else best
    total += card.rank
    return total if best is None else total + best.face
    """,
    """
    padding = [0] * card.face
    ranks = [held.rank for held in view.hand]
    padding.extend(ranks)
    ranks.append(card.rank)
    return sum(ranks) + sum(padding)
    """,
    """
    large = list(range(5000 + view.turn))
    large[0] += card.face
    return large[0] + large[-1]
    """,
    """
    lazy = (2 * rank for rank in sorted(held.rank for held in view.hand))
    return card.rank + sum(lazy)
    """,
    """
    total = 0
    for held in view.playable:
        rest = list(view.hand)
        rest.remove(held)
        total += len(rest) * card.rank
    return total
    """,
]


@pytest.mark.parametrize("expression", [*ARITHMETIC, *SEQUENCES, *MAPPINGS, *OBJECTS])
def test_an_expression_compiles_and_agrees(expression):
    test_statements_compile_and_agree(f"return {expression}")


@pytest.mark.parametrize("body", STATEMENTS + REUSED, ids=range(len(STATEMENTS + REUSED)))
def test_statements_compile_and_agree(body):
    verdict = compare(body)
    assert (verdict.refusal, verdict.raised, verdict.doubted) == (None, 0, 0)


def test_work_that_is_the_same_for_every_card_is_done_once(monkeypatch):
    monkeypatch.setattr(writer, "FUEL", 1500)  # This is too little to run the loop for both cards.
    verdict = compare("total = sum(i * view.turn for i in range(1000))\nreturn total + card.rank")
    assert verdict.agreed == 108


def test_no_layer_of_the_translator_hides_an_instruction():
    layers = Translator.__mro__[: Translator.__mro__.index(ir.IRBuilder)]
    names = {name for layer in layers for name in vars(layer) if not name.startswith("__")}
    assert names and not names & set(dir(ir.IRBuilder))


@pytest.mark.parametrize(
    "body",
    [
        "return math.floor(math.inf * card.is_wild)",
        "return 1 << card.color - 1",
        "return 8 >> card.color - 1",
        "return view.random % card.color",
        "return len(list(zip(view.color_counts, range(card.rank), strict=True)))",
        "return 1 / card.color + 1 % card.rank",
        "return math.log(card.color)",
        "return 10.0 ** (100 * card.color)",
        "return view.color_counts[card.rank]",
        "return BY_RANK[card.rank]",
        "return view.hand.count(Face(card.color * 10**9))",
        "return max(held.rank for held in view.hand if held.is_wild)",
        "return (None if card.is_wild else 1) + 1",
        "if card.is_wild: x = 1\nreturn x",
        "d = {0: 0}\nfor key in d: d[card.color] = 1\nreturn 0",
    ],
)
def test_it_fails_exactly_where_python_raises(body):
    verdict = compare(body)
    assert verdict.raised and verdict.agreed + verdict.raised == 108


@pytest.mark.parametrize(
    "expression",
    [
        "card.face * 4_000_000_000 * 4_000_000_000 % 7",
        "(1 << 2 * card.face) % 11",
        "3**card.face % 11",
        "(2**53 + card.rank) / 3",
        "(2**53 - 9 if card.is_action else 0.5) + card.rank",
        "countdown(card.rank)",
        "guarded(card.color)",
        "refilled(view.color, card.color)",
        "(card.rank - 7) // (view.hand_size % 5 - 2 or 1)",
        "(view.random - 0.5) % 0.3",
        "1000 >> view.turn * 3",
        "5 / (math.inf if card.is_action else 2) ** 3",
    ],
)
def test_what_compiled_code_cannot_be_sure_of_is_left_to_python(expression):
    verdict = compare(f"return {expression}")
    assert verdict.doubted and verdict.agreed


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return BYTES[card.rank] + BYTES[0]", "make it int64"),
        ("return FLAGS[card.rank] + FLAGS[0]", "use int()"),
        ("return ~FLAGS[card.rank]", "use bool()"),
        ("return round(view.random, 1)", "for `round`"),
        ("return view.random // 0.1", "use int()"),
        ("return sum(view.color_counts[::2])", "[::-1]"),
        ("return next(reversed(view.hand)).face", "a tuple or a list"),
        ("return scaled(number=card.rank)", "for `scaled`"),
        ("def local(number): return number\nreturn local()", "these arguments"),
        ("import math\nreturn math.pi", "an import within a function"),
        ("first, *rest = view.color_counts\nreturn first", "assigning to"),
        ("return len((1, *view.color_counts))", "only in a list"),
        ("return (lambda by=2: by * card.rank)()", "a default"),
        ("match card.rank:\n case n: return n", "write `if`"),
        ("return len({card.rank} - KEEPERS)", "`-`"),
        ("s = {1}\ns |= {card.rank}\nreturn len(s)", "`|=`"),
        ("return len(Counter(view.deck) & Counter(view.hand))", "`&`"),
        ("return len(Counter(view.deck) - BY_CARD)", "`-`"),
        ("t = Counter(view.deck)\nt -= Counter(view.hand)\nreturn 0", "write `a = a - b`"),
        ("return len({[card.rank]: 1})", "list"),
        ("return card.rank in BY_RANK.keys()", "`in`"),
        ("return max(view.hand, key=operator.attrgetter('rank')).face", "use a lambda"),
        ("return sum(itertools.islice(view.color_counts, 2))", "`islice(...)`"),
        ("g = (c.rank for c in view.hand)\nreturn sum(g) + sum(g)", "make it a list"),
        ("g = iter(view.hand)\nreturn sum(next(g).rank for _ in range(card.color))", "a list"),
        ("return list({c.rank for c in view.hand})[0]", "sorted(...)"),
        ("return max(view.color_counts, key=jitted)", "numba's decorator"),
        ("t = 0\nfor c in view.hand: t = (t, t)\nreturn 0", "use a list"),
        ("return INTS[card.rank] != None", "`is None`"),
        ("return 0.01 ** INTS[card.rank]", "float() first"),
        ("return FLOATS[card.rank] ** 0.3", "float() first"),
        ("return pow(FLOATS[card.rank], card.color)", "float() first"),
        ("return doubled(card, view.turn)", "take off its cache"),
        ("return doubled(FAVORITE, 2)", "take off its cache"),
        ("return sum(c.value for c in {Color.RED, card.color, card.rank})", "sorted"),
        ("print(card)", "unolab replay"),
        ("return np.zeros(card.color)[0]", "use a list"),
        ("return statistics.mean([view.random])", "write sum"),
        ("return card.points is view.turn", "write `==`"),
        ("return [None, lambda: 0][card.is_wild] is None", "`is`"),
        ("try: return card.rank\nfinally: return 0", "`finally`"),
        ("MIXED.append(1)\nreturn 0", "`.append`"),
        ("return view._table.stock[0]", "`._table`"),
        ("return float(Fraction(card.rank))", "Fraction"),
    ],
)
def test_anything_else_is_refused_with_its_line(body, advice):
    refusal = compare(body).refusal
    assert advice in refusal
    assert ", line " in refusal


@pytest.mark.parametrize(
    "body",
    [
        "total = Summed(0)\ntotal += (card.rank,)\nreturn total[0]",
        "return ((card.rank,) + Reflected(card.points))[0]",
        "return Lenient(card.rank).anything",
        "return Shadowed(card.rank).face",
        "step = Step(card.is_wild + 0)\nstep += card.rank\nreturn step",
        "gear = Gear.LOW\ngear += 1\nreturn gear",
        "return Flipped(card.is_wild + 0) + 0",
    ],
)
def test_a_class_that_changes_how_its_base_acts_is_refused_or_agrees(body):
    verdict = compare(body)
    assert verdict.refusal or verdict.agreed == 108


@pytest.mark.parametrize(
    "items",
    [
        "[card.rank, -1.0 * card.rank, *tenths]",
        "tuple([card.color, 0.0, *tenths])",
        "[0.0, *tenths, view.top.rank, *tenths]",
        "[Color.RED if card.is_wild else 0, 0.0, *tenths]",
        "[0.0, *tenths], False",
        "[0.0, *tenths], Color.RED",
        "[0.0, *tenths, FLOATS[0], *tenths]",
    ],
)
def test_a_sum_rounds_as_this_python_does_whatever_its_items(items):
    verdict = compare(f"tenths = [0.1 * held.points for held in view.hand]\nreturn sum({items})")
    assert verdict.agreed and not verdict.refusal


@pytest.mark.parametrize(
    "call",
    [
        "statistics.stdev(view.color_counts)",
        "heapq.nlargest(2, view.color_counts)",
        "max([view.color_counts], key=statistics.variance)",
    ],
)
def test_a_refusal_within_a_library_quotes_the_users_line(call):
    refusal = compare(f"return {call}").refusal
    assert refusal.startswith("/tried_")
    assert f"return {call}"[:25] in refusal
