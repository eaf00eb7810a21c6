"""Small random programs, from what compiles and from just outside it.

In a rule, <name> stands for a draw from that rule. The first of each rule's entries have none, and
end the recursion. Factors and counts are kept small, so that Python finishes whatever is drawn.
"""

import re
import textwrap

from hypothesis import strategies as st

START = "a, b, c, i = 0, 1.5, view.top, 2\nxs, d, s = [1, 2], {1: 2}, {1}\n"
# These do not read `card`, so what they make is kept from one card to the next.
STEADY = [
    "t = Counter()",
    "t = STOCK + Counter(view.color_counts) - Counter(x.color for x in view.hand)",
    "t = Counter(held.rank for held in view.hand)",
    "t = Counter(64 * x.color for x in view.discards)\nxs = [x.rank for x in view.hand]",
    "t = Counter(view.color_counts)\nfor held in view.hand:\n    d[held.rank] = a = view.random",
]

RULES = {
    "small": """
        0; 1; 2; 3; -1; -2; 5; True; card.color; card.is_wild; view.players; self.count
        view.direction; view.next_hand_size - 4; view.color_counts[card.color]; n""",
    "atom": """
        <small>; card.rank; card.points; card.face; view.turn; view.hand_size; view.stock_size
        0.1; 0.5; 2.5; -0.75; 1e18; 1e308; math.inf; view.random; self.weight; self.whole
        2**31; 2**53; 2**62; -(2**63); 9007199254740993; 4_000_000_000; self.doubled; self.danger
        self.weights[card.color]; MIXED[card.color]; INTS[card.rank]; FLOATS[card.rank]""",
    "int": """
        <small>; i; card.rank; card.points; c.face; view.turn; view.hand_size; 1000; 2**62
        self.usual(); self.squares[card.rank]; ROWS[card.color][c.rank]; view.rules.hand_size
        (<int> + <int>); (<int> - <int>); (<int> * <small>); (<int> * 3_000_000_000)
        (<int> // <int>); (<int> % <int>); (<int> <bitwise> <int>); (<int> >> <int>)
        (<int> << <shift>); (-<int>); (~<int>); (+<bool>); abs(<int>); int(<num>); round(<num>)
        math.floor(<num>); math.ceil(<num>); len(<nums>); len(<cards>); <bool>; <card>.points
        <card>.face; <card>.rank; <card>.color; <seat>.hand_size; <seat>.could_hold[<index>]
        <seat>.drawn_since[<index>]; view.hand.count(<card>); view.deck.count_rank(<int>)
        view.discards.count_color(<index>); list(<nums>).index(<num>); tuple(<nums>).count(<num>)
        math.comb(<shift>, <small>); divmod(<int>, <int>)[<small>]; Color(<index>).value
        view.history[<index>].<told>; sum(e.<told> for e in view.history[<slice>] if <test>)
        len(<dict>); len(<set>); GRID[<index>, c.rank]; max(<int>, <int>); noted(xs, <num>)
        <pile>.get(<card>, 0); sum(i * c.face for i, c in enumerate(<pile>))
        sum(i * b for i, b in enumerate(<counter>.values())); <counter>[<int>]
        (<int> if <test> else <int>); BY_NAME[<card>.color.name.lower()]""",
    "num": """
        <atom>; a; b; i; <int>; <int>; <int>; (<num> + <num>); (<num> - <num>); (<num> * <atom>)
        (<num> / <num>); (<num> % <num>); ((<atom>) ** <small>); (-<num>)
        (<small> ** <shift>); (abs(<atom>) ** 0.5); pow(<atom>, <small>); abs(<num>); float(<num>)
        math.<function>(<num>); math.log(<num>, <num>); math.pow(<num>, <small>)
        <extreme>(<num>, <num>); <extreme>(<num>, <num>, <num>); <extreme>(<items>)
        <extreme>(<items>, default=<num>); <extreme>(<items>, key=lambda i: <key>); sum(<items>)
        sum(<items>, <num>); math.prod(<atom> for i in range(3)); <nums>[<index>]
        (<num> if <test> else <num>); (<num> or <num>); (<num> and <num>); (b := <num>)
        <dict>.get(<key>, <num>); <dict>[<int>]; Counter(<items>)[<num>]; <odd>
        next(iter(<items>), <num>); scaled(<num>); scaled(<num>, by=<small>, plus=<num>)
        Taste(<num>, color=<small>).of(<card>); super().score_card(view, <card>)
        self.rival.score_card(view, <card>); (lambda i: <num>)(<int>)
        Counter(<items>).most_common(<small>)[<small>][<small>]; (<num>, <num>)[<small>]
        sum([<atom>, 0.1, <atom>, 0.7, <atom>]); countdown(<small>); guarded(<num>)
        <extreme>(*<card>); sum((0.1 * i for i in <range>), <atom>)""",
    "odd": """
        a; a; a; b; b; u; None; FLAGS[card.rank]; FLAGS[c.rank]; BYTES[card.rank]; 2**70; math.nan
        float(Fraction(1, 3)); countdown(2); np.float32(0.1); loaded()["wild"]; 1j
        doubled(card, 1); statistics.mean(xs)""",
    "bool": """
        True; False; card.is_wild; c.is_action; self.flag; view.rules.stacking; FLAGS[c.rank]
        (<num> <compare> <num>); (<int> <compare> self.count); (self.weight <compare> <num>)
        (<num> <compare> <num> <compare> <num>); (<key> <compare> <key>); (<card> == <card>)
        (<nums> <compare> <nums>); (not <test>); (<bool> <bitwise> <bool>); bool(<test>)
        (<num> in <items>); (<num> not in <set>); (<key> in <dict>); (<card> in <cards>)
        (<card>.rank in KEEPERS); (<num> in {1, 2.0, Rank.SKIP}); any(<items>); all(<items>)
        (<card>.color is Color.RED); (<bool> is True); (a is None); <seat>.drew_on[<index>]
        (self.mood is Mood.WILD); (("x" if <test> else self.style) == "bold")
        math.isfinite(<num>)""",
    "test": "<bool>; <bool>; <bool>; <num>; <nums>; (<test> and <test>); (<test> or <test>)",
    "key": "i; <num>; <int>; <int> % 3; <bool>; (<bool>, <num>); (<int>, <int>, <num>)",
    "index": "0; -1; card.color; c.color; i; <small>; <small>; <int>",
    "shift": "1; 31; 62; 64; -1; card.rank; view.turn; view.hand_size",
    "card": """
        card; c; view.top; FAVORITE; Card(<index>, <small>); view.playable[<index>]
        <extreme>(<cards>, key=lambda c: <key>); sorted(<cards>, key=lambda c: <key>)[<index>]
        (<card> if <test> else <card>); <extreme>(<cards>, default=card)""",
    "seat": """
        view.others[0]; view.seats[-1]; view.seats[<index>]
        <extreme>(view.others, key=lambda seat: seat.hand_size)""",
    "cards": """
        view.hand; view.playable; view.hand.distinct; view.discards.distinct; (card, c)
        [c for c in <cards> if <test>]; sorted(<cards>, reverse=<bool>); list(<cards>)[<slice>]""",
    "nums": """
        xs; xs; view.color_counts; self.weights; MIXED; COLORS; self.ranks; []; ()
        [<num>, <num>]; (<num>, <num>, <num>); [<num>] * <small>; list(<items>); tuple(<items>)
        <nums>[<slice>]; (list(<nums>) + list(<nums>)); ((<num>,) + tuple(<nums>))
        sorted(<items>); sorted(<items>, key=lambda i: <key>, reverse=<bool>); sorted(<set>)
        [<num> for c in <cards>]; [<num> for i in <range> if <test>]; <seat>.could_hold
        [*<items>, <num>]""",
    "items": """
        of_color(view, <index>); (<nums> if <test> else <nums>); <set>
        xs; <nums>; <nums>; <range>; worths(view); FLOATS; (<num> for c in <cards> if <test>)
        (<num> for i in <range> for c in view.playable); reversed(<nums>); <dict>; <dict>.values()
        (i * a for i, a in enumerate(<items>, <small>)); (a - b for a, b in zip(<items>, <nums>))
        map(abs, <items>); filter(None, <items>); {c.color for c in <cards>}
        (b for a, b in <dict>.items() if <test>)""",
    "range": "range(3); range(<small>); range(<small>, <small>); range(4, <small>, <small>); Color",
    "slice": ":; 1:; :<small>; <small>:<small>; ::-1; -2:; ::<small>",
    "dict": """
        d; d; BY_RANK; {<key>: <num>, <int>: <num>}; {c.rank: <num> for c in <cards>}
        Counter(c.color for c in <cards>); dict.fromkeys(<range>, <num>)
        Counter(<dict>); <counter>; <counter>; <dict>.copy(); dict(<dict>)""",
    "counter": """
        t; STOCK; Counter(view.color_counts); Counter(<items>); Counter(<dict>); t.copy()
        (<counter> + <counter>); (<counter> - <counter>); Counter(<key> for i in <range>)""",
    "pile": """
        Counter(view.hand); Counter(view.discards); unseen_in(view); BY_CARD; Counter(<cards>)
        (Counter(<cards>) - Counter(<cards>)); (Counter(view.hand) + Counter(<cards>))""",
    "set": "s; KEEPERS; {<num>, <int>}; set(<items>)",
    "told": "turn; seat; action; card.face; color; count; hand_size; other",
    "compare": "==; !=; <; <=; >; >=",
    "bitwise": "&; |; ^",
    "extreme": "max; min",
    "function": "sqrt; exp; log; log2; log10; log1p; tanh; sin; atan; acos; fabs; trunc",
    "change": "+=; +=; -=; /=; %=",
    "variable": "a; b",
}
STATEMENTS = [
    "<variable> = <num>",
    "<variable> <change> <num>",
    "if abs(a) < 1e30:\n    a *= <atom>",
    "<variable> = <atom>\n<variable> = <small>\nb = view.hand_size\nb **= <small>",
    "i = <int>",
    "c = <card>",
    "u = <num>",
    "a, b = <num>, <num>",
    "a, b = <nums>",
    "xs = list(<items>)[:9]",
    "xs = [False] * 5\nxs[card.color] += <num>",
    "xs[<index>] = <num>",
    "xs[<index>] <change> <num>",
    "alias = xs\nalias += [<num>]",
    "a = xs.pop(<index>)",
    "xs.remove(<num>)",
    "xs.sort(key=lambda i: <key>)",
    "d[<key>] = <num>",
    "d = defaultdict(int)\nd[<int>] += <num>",
    "t[<key>] <change> <num>",
    "t.subtract(<nums>)",
    "t.update(<nums>)",
    "t = t - <counter>",
    "t = <counter> + t",
    "s.add(<num>)",
    "s.update(<set>)",
    "s = {c.color for c in <cards>}\ns.add(card.color)",
    "a = d.setdefault(<int>, <num>)",
    "t.pop(<int>, 0)\nt[<int>] += 1",
    "s.discard(<num>)",
    "s = {c.color for c in <cards>}\ns.discard(c.color)\ns.discard(view.color)\ns.add(card.color)",
    "a = d.pop(<int>, <num>)",
    "d.pop(<small>)",
    "xs = [a for a, i in zip(<items>, <range>)][:9]",
    "g = (<num> for i in <range>)\ni = <int>\na = sum(g)",
    "g = (i for i in <range>)\na = sum(g) + sum(g)",
    "assert <test>",
]
BLOCKS = [
    "if <test>:\n<block>",
    "if <test>:\n<block>\nelif <test>:\n<block>\nelse:\n<block>",
    "if <test>:\n    return <num>",
    "try:\n<block>\nexcept Exception:\n<block>",
    "for c in <cards>:\n<block>",
    "for i in <range>:\n<block>\n    if <test>:\n        break\nelse:\n<block>",
    "for b in tuple(<items>)[:6]:\n    if <test>:\n        continue\n<block>",
    "for b in xs:\n    if len(xs) > 20:\n        break\n<block>",
    "k = 0\nwhile k < 3 and <test>:\n    k += 1\n    <variable> <change> <num>",
    "match <int>:\n    case 0 | Rank.SKIP:\n        a = <num>\n    case _ if <bool>:\n        a=i",
    "def local(i):\n    return <num>\na = local(<int>)\nb = local(1)",
    "a = None\nfor c in <cards>:\n    if a is None or <num> > a:\n        a = c.points",
]
CHOICES = {name: re.split(r"\s*[;\n]\s*", text.strip()) for name, text in RULES.items()}
SLOT = re.compile(r"<([a-z]+)>")
ENDINGS = {
    name: [each for each in choices if not SLOT.search(each)] or choices[:3]
    for name, choices in CHOICES.items()
}


@st.composite
def programs(draw):
    random = draw(st.randoms(use_true_random=False))

    def filled(template, depth, nesting=0):
        def slot(found):
            if found[1] == "block":
                return textwrap.indent(block(nesting + 1), "    ")
            choices = CHOICES if depth > 0 and random.random() < 0.75 else ENDINGS
            return filled(random.choice(choices[found[1]]), depth - 1)

        return SLOT.sub(slot, template)

    def block(nesting):
        count = random.randint(nesting > 0, 2 if nesting else 3)
        kinds = [
            BLOCKS if nesting < 2 and random.random() < 0.4 else STATEMENTS for _ in range(count)
        ]
        return "\n".join(filled(random.choice(kind), 2, nesting) for kind in kinds)

    ending = random.choice(["<num>", "<num>", "a + b + sum(xs) + <num>", "a", "<int>", "<bool>"])
    ending += random.choice(["", " + sum(i * b for i, b in enumerate(t.values(), 1))"])
    return f"{START}{random.choice(STEADY)}\n{block(0)}\nreturn {filled(ending, 3)}"
