"""A bot is an ordinary object, is new for each seat in each game, and plays wherever others do."""

import dataclasses
import logging
import random
import shlex
import subprocess
import threading
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import unolab
from support.processes import start
from unolab import Action, Bot, Game, Heuristic, Strategy
from unolab.environment import UnoVectorEnv

EXAMPLES = Path(__file__).parents[3] / "examples" / "bots"
pytestmark = pytest.mark.usefixtures("no_report")


class Reads(Strategy):
    """With two players, it steers toward the colors that the other has drawn on."""

    weight: float = 5.0

    def score_card(self, view, card):
        return view.color_counts[card.color] + self.weight * view.seats[1].drew_on[card.color]


class Remembers(Bot):
    """The same, from its own memory. That is wrong at once if it has seen any other game."""

    def __init__(self, weight=5.0, drew_on=[False] * 5):
        self.weight, self.drew_on, self.told = weight, drew_on, 0

    def score_card(self, view, card):
        for event in view.history[self.told :]:
            if event.seat == 1 and event.action == Action.DRAW:
                self.drew_on[event.color] = True
            elif event.seat == 1 and event.action == Action.PLAY:
                self.drew_on[event.card.color] = False
        self.told = len(view.history)
        return view.color_counts[card.color] + self.weight * self.drew_on[card.color]


def outcome(result):
    return result.win_rates[0], result.mean_turns


def test_a_memory_scores_as_the_view_does_for_any_jobs_and_across_a_resume(here):
    expected = outcome(unolab.match(Reads, "gaur-2p", rounds=600))
    assert expected != outcome(unolab.match(Reads(0), "gaur-2p", rounds=600))
    assert outcome(unolab.match(Remembers, "gaur-2p", rounds=600, jobs=1)) == expected
    unolab.match(Remembers, "gaur-2p", rounds=200, jobs=2, out="out")
    assert outcome(unolab.match(Remembers, "gaur-2p", rounds=600, jobs=3, out="out")) == expected


@pytest.mark.slow
def test_it_does_so_on_processes_too(monkeypatch):
    monkeypatch.setattr("unolab.experiments.framework.execution.runner.WORTH_PROCESSES", 0)

    class Inherits(Remembers):
        def wants_to_bluff(self, view):
            return False

    played = (unolab.match(each, "random", rounds=400, jobs=2) for each in (Reads, Inherits))
    assert len(set(map(outcome, played))) == 1


@pytest.mark.parametrize("keys", [{}, {"until_settled": True, "rounds": 1100}])
def test_a_tournament_has_the_cells_of_the_pure_twin(keys):
    def matrix(kind):
        entries = ["random", {"name": kind, "grid": {"weight": [0, 5]}}, "gaur-2p"]
        return unolab.run({"strategies": entries, "rounds": 60} | keys).matrix().to_numpy()

    assert np.array_equal(matrix(Remembers), matrix(Reads))


class Counts(Bot):
    """Its choice depends on how often it has been asked, and it checks that it sits in one game."""

    seen: list = []  # noqa: RUF012

    def choose_card(self, view):
        assert not self.seen or view.turn > self.turn
        self.turn = view.turn
        self.seen.append(())
        return view.playable[len(self.seen) % len(view.playable)]


@pytest.mark.parametrize(
    "keys",
    [
        {"players": 3},
        {"players": 3, "tables": "all"},
        {"players": 4, "rules": {"teams": True}},
    ],
)
def test_each_cell_of_a_larger_table_is_the_match_of_its_seating(keys):
    result = unolab.run({"strategies": [Counts, "random", "gaur-2p"], "rounds": 24} | keys)
    table = {key: keys[key] for key in keys.keys() - {"tables"}}
    for row, column in [(Counts, "gaur-2p"), ("random", Counts)]:
        cell = result.matrix().loc[
            *("counts" if each is Counts else each for each in (row, column))
        ]
        assert cell == pytest.approx(
            unolab.match(row, column, rounds=24, **table).win_rates[0].estimate
        )
    assert Counts.seen == []


@pytest.mark.parametrize("players", [2, 3])
def test_seats_that_hold_the_same_bot_do_not_share_its_memory(players):
    alike = unolab.match(*[Remembers] * players, rounds=30, rotate=False)
    # Parameters that are spelled differently make other strategies, which play the same.
    others = (Remembers(drew_on=[False] * (5 + seat)) for seat in range(players))
    assert alike.mean_turns == unolab.match(*others, rounds=30, rotate=False).mean_turns


class Notebook:
    def __init__(self):
        self.pages = []


@pytest.mark.parametrize(
    ("memory", "pages_of"),
    [(Notebook(), lambda held: held.pages), (([], []), lambda held: held[0])],
    ids=["a helper object", "a tuple of lists"],
)
def test_memory_within_a_class_attribute_is_not_shared(memory, pages_of):
    class Keeps(Bot):
        held = memory

        def choose_card(self, view):
            pages_of(self.held).append(())
            return view.playable[len(pages_of(self.held)) % len(view.playable)]

    played = (unolab.match(each, each, rounds=20) for each in (Keeps, Counts))
    assert len(set(map(outcome, played))) == 1 and pages_of(memory) == []


def test_what_cannot_be_copied_is_shared_and_the_rest_is_not():
    client = Notebook()
    client.lock = threading.Lock()

    class Connected(Counts):
        spare = client

        def __init__(self, given=None):
            assert given is self.spare is client

    played = (unolab.match(each, "random", rounds=20) for each in (Connected(client), Counts))
    assert len(set(map(outcome, played))) == 1


def test_a_bot_lasts_through_the_rounds_of_a_game():
    scores = []

    class Lasts(Bot):
        def __init__(self):
            scores.append(self.__dict__.setdefault("seen", set()))

        def choose_card(self, view):
            self.seen.add(tuple(seat.score for seat in view.seats))
            return view.playable[0]

    unolab.match(Lasts, "random", rounds=2, rules={"target_score": 500})
    assert len(scores[-1]) > 2


def test_replays_records_and_games_agree_with_a_match():
    turns = list(unolab.record(Counts, Counts, rounds=10, rotate=False).rounds.turns)
    assert [unolab.replay(Counts, Counts, deal=deal).turns for deal in range(10)] == turns
    for deal in range(10):
        game = Game(deal=deal)
        while game.turns < 8:
            game.apply(game.choice_of(Counts))
        game.play_out(Counts)
        assert game.turns == turns[deal]


def test_copies_of_a_game_have_bots_of_their_own():
    game = Game(start={"hands": ["r1 r2 r3", ""], "hand_sizes": [3, 7], "top": "r9"})
    first = game.choice_of(Counts)
    assert [game.copy().choice_of(Counts) for _ in range(5)] == [first] * 5


def test_tables_in_step_have_bots_of_their_own():
    seen = []
    for opponent in (Reads, Remembers):
        env = UnoVectorEnv(8, opponents=opponent)
        env.reset(seed=1)
        seen.append([env.step(env.action_masks().argmax(axis=1))[0] for _ in range(60)])
    assert np.array_equal(*seen)


def test_advice_and_check_take_a_bot():
    options = [
        unolab.advise("r1, b5, g5", "r5", advisor=each, against=each, rounds=40).options
        for each in (Reads, Remembers)
    ]
    assert options[0] == options[1]
    [checkup] = unolab.check(Remembers, settings={"rounds": 20})
    assert checkup.passed and not checkup.compiled and len(checkup.win_rates) == 2


@pytest.mark.slow
def test_training_tunes_a_bot_as_it_does_the_twin():
    def trained(kind):
        keys = {"experiment": "train", "strategy": kind, "parameters": ["weight"], "rounds": 40}
        return unolab.run(keys | {"generations": 2, "test_rounds": 40}).parameters["weight"]

    assert trained(Remembers) == trained(Reads) != 5


class Fields(Bot):
    danger: int = 2
    seen: list = dataclasses.field(default_factory=list)

    def score_card(self, view, card):
        self.seen.append(card)
        return len(self.seen) % self.danger


@dataclasses.dataclass
class Decorated(Fields):
    danger: int = 3


class Mixed(Bot, Heuristic):
    hold_wilds = True

    def score_card(self, view, card):
        self.last = card
        return super().score_card(view, card)


class Needs(Bot):
    def __init__(self, rule, depth=None):
        self.rule, self.depth = rule, depth

    def choose_card(self, view):
        return self.rule(view.playable)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (Remembers(2), "remembers:weight=2"),
        (Remembers(weight=5), "remembers"),
        (Fields(danger=4), "fields:danger=4"),
        (Decorated(2), "decorated:danger=2"),
        (Mixed(steer=3), "mixed:steer=3"),
        ({"name": Needs(max), "with": {"depth": "3"}}, ":depth=3"),
    ],
)
def test_the_arguments_of_init_are_the_parameters(given, name):
    assert unolab.run({"strategies": [given, "random"], "rounds": 4}).strategies[0].endswith(name)


def test_a_bot_may_build_on_a_built_in():
    played = (unolab.match(each, "random", rounds=100) for each in (Mixed, Heuristic(True)))
    assert len(set(map(outcome, played))) == 1
    with pytest.raises(unolab.StrategyError, match="Bot as the first"):
        type("Backwards", (Heuristic, Bot), {})


def test_what_an_instance_has_learned_is_not_silently_dropped():
    bot = Remembers(drew_on=[False] * 5)
    bot.weight = 1
    with pytest.raises(unolab.InputError, match="has changed since it was made"):
        unolab.match(bot, "random", rounds=2)


@pytest.mark.parametrize(
    "body", ["def __init__(self): self.n = 0", "def wants_to_bluff(self, view): self.n = 0"]
)
def test_a_strategy_with_state_is_told_the_word_to_change(cli, plugin, body):
    source = f"@register\nclass Mine(Strategy):\n    {body}\n    def score_card(s, v, c): return 0"
    command = "match mine random --rounds 2 --plugin mine.py"
    plugin(source)
    assert "extend Bot in place of Strategy" in cli(command).err
    plugin("from unolab import Bot\n" + source.replace("Strategy", "Bot"))
    assert cli(command).status == 0


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ("1 / 0", "raised ZeroDivisionError at {}, line 9: division by zero"),
        ("None", "must return one of view.playable"),
    ],
)
def test_a_failure_that_needs_the_memory_is_explained_and_replayed(
    cli, plugin, here, third, message
):
    plugin(f"""
        from unolab import Bot
        @register
        class Mine(Bot):
            def __init__(self, at=3):
                self.left = at
            def choose_card(self, view):
                self.left -= 1
                return view.playable[0] if self.left else {third}
    """)
    ran = cli("match random mine:at=9 --rounds 200 --plugin mine.py")
    assert ran.status == 2 and message.format(here / "mine.py") in ran.err
    replayed = cli("", *shlex.split(ran.err.partition("To see that deal: unolab ")[2]))
    assert message.format(here / "mine.py") in replayed.out + replayed.err


def test_a_score_that_is_no_number_is_shown():
    class Forgets(Bot):
        def score_card(self, view, card):
            pass

    with pytest.raises(unolab.StrategyError, match=r"returned None .* must return a finite number"):
        unolab.match(Forgets, "random", rounds=2)


def test_an_edit_to_init_makes_counts_stale(cli, plugin):
    source = """
        from unolab import Bot
        @register
        class Mine(Bot):
            def __init__(self): self.unused = {}
            def choose_card(self, view): return view.playable[0]
    """
    command = "match mine random --out out --plugin mine.py --rounds"
    plugin(source.format(1))
    assert cli(command, 10).status == cli(command, 20).status == 0
    plugin(source.format(2))
    assert "the source of mine has changed" in cli(command, 30).err


@pytest.mark.parametrize(
    "line",
    [
        "CALLS.append(view.turn)",
        "CACHE[view.turn] = 1",
        "global ASKED; ASKED += 1",
        "global ASKED; ASKED = ASKED + 1",
        "Mine.asked += 1",
        "type(self).calls.append(1)",
    ],
)
def test_what_a_bot_writes_outside_itself_is_no_edit(here, line):
    Path("script.py").write_text(f"""
import unolab
CALLS, CACHE, ASKED, PROMPT = [], {{}}, 0, ["play well"]
class Mine(unolab.Bot):
    repeatable, asked, calls = False, 0, []
    def __init__(self):
        PROMPT = []
        PROMPT.append("a local variable")
    def choose_card(self, view):
        {line}
        return view.playable[len(PROMPT) % 2]
""")
    script = {"__name__": "__main__"}
    exec(compile(Path("script.py").read_text(), str(here / "script.py"), "exec"), script)
    for rounds in (2, 4):
        assert unolab.match(script["Mine"], "random", rounds=rounds, out="out").rounds == rounds
    script["PROMPT"].append("and fast")
    with pytest.raises(unolab.InputError, match="the source of mine has changed"):
        unolab.match(script["Mine"], "random", rounds=6, out="out")


def test_an_error_in_a_compiled_library_is_traced_to_the_users_line():
    class Draws(Bot):
        def choose_card(self, view):
            return np.random.choice([])

    with pytest.raises(unolab.StrategyError, match=r"ValueError at \S*test_bot.py, line"):
        unolab.match(Draws, "random", rounds=2)


# Bots that cannot be repeated


@pytest.fixture
def oracle(tmp_path):
    """It plays at random, and writes a line for each question. `asked` counts the lines."""
    file = tmp_path / "questions.txt"
    file.touch()

    class Oracle(Bot):
        repeatable = False

        def __init__(self, limit=0):
            self.limit = limit

        def score_options(self, view, options):
            with file.open("a") as lines:
                lines.write(f"{view.turn}\n")
            if self.limit and len(file.read_text().split()) >= self.limit:
                raise OSError("out of credit")
            return [random.SystemRandom().random() if self.limit < 0 else -n for n in options]

    return Oracle, lambda: len(file.read_text().split())


def questions_in(rounds):
    """The lowest option, which the oracle takes too, is asked for so often in a match."""

    def lowest(self, view, options):
        return [-n for n in options]

    twin = type("Twin", (Strategy,), {"score_options": lowest})
    seatings = [(twin, "random"), ("random", twin)]
    return sum(
        move.seat == seat and len(move.options) > 1
        for deal in range(rounds // 2)
        for seat in (0, 1)
        for move in unolab.replay(*seatings[seat], deal=deal).moves
    )


@pytest.mark.parametrize("files", [{}, {"events": "events.csv", "records": "rounds.csv"}])
def test_only_the_questions_that_count_are_asked(oracle, here, caplog, files):
    kind, asked = oracle
    for rounds in (2, 8, 8):
        caplog.clear()
        before = asked()
        unolab.match(kind, "random", rounds=rounds, out="out", **files)
        assert asked() == questions_in(rounds)
        assert caplog.text.count("cannot be repeated") == (asked() > before)


def test_its_files_are_those_of_the_rounds_that_were_counted(here, cli):
    import pandas as pd

    plugin = EXAMPLES / "language_model.py"
    command = "match chatter random --json --out out --records rounds.csv --plugin"
    for rounds in (150, 400):
        assert cli(command, plugin, "--rounds", rounds).status == 0
    result, rows = unolab.load("out"), pd.read_csv("rounds.csv")
    assert (rows.winner == "chatter").mean() == pytest.approx(result.win_rates[0].estimate)
    assert rows.turns.mean() == pytest.approx(result.mean_turns.estimate)
    late = cli(command, plugin, "--rounds", 400, "--events", "events.csv")
    assert late.status == 2 and "cannot play a deal again" in late.err


def test_nothing_is_asked_after_a_failure(oracle):
    kind, asked = oracle
    with pytest.raises(unolab.StrategyError, match="out of credit"):
        unolab.match(kind(limit=30), "random", rounds=100, jobs=1)
    assert asked() == 30


def test_a_record_is_played_once(oracle):
    kind, asked = oracle
    unolab.record(kind, "random", rounds=4)
    assert asked() == questions_in(4)


@pytest.mark.parametrize("how", ["a generator", "a counter", "a set"])
def test_a_bot_that_does_not_say_so_plays_with_one_note(here, caplog, how):
    numbers = count()

    class Unseeded(Bot):
        def choose_card(self, view):
            return random.Random().choice(view.playable)

    class Shares(Bot):
        def __init__(self):
            self.number = next(numbers)

        def choose_card(self, view):
            return view.playable[self.number % len(view.playable)]

    class Unordered(Bot):
        def choose_card(self, view):
            name = max({str(card) for card in view.playable}, key=len)
            return next(card for card in view.playable if str(card) == name)

    kind = {"a generator": Unseeded, "a counter": Shares, "a set": Unordered}[how]
    with caplog.at_level(logging.WARNING):
        unolab.match(kind, "random", rounds=20, out="out")
    assert ["cannot be repeated" in each for each in caplog.messages if "folder" not in each] == [
        True
    ]
    if kind is not Shares:  # Its counter is a part of its identity.
        assert unolab.match(kind, "random", rounds=40, out="out").rounds == 40


def test_the_oldest_card_that_fits_wins_as_an_independent_program_found():
    """That gave 48.9%, with a standard error of 0.08 points."""

    class Oldest(Bot):
        def choose_card(self, view):
            return next(card for card in view.received if card in view.playable)

        def score_color(self, view, color):
            return 0

    class Pure(Strategy):
        choose_card, score_color = Oldest.choose_card, Oldest.score_color

    small = {outcome(unolab.match(each, "random", rounds=500)) for each in (Oldest, Pure)}
    rate = unolab.match(Pure, "random", rounds=400_000).win_rates[0].estimate
    assert len(small) == 1 and rate == pytest.approx(0.489, abs=4 * np.hypot(0.0008, 0.0008))


def test_rlcards_rule_agent_plays_the_same_for_any_jobs():
    pytest.importorskip("rlcard")
    plugin = EXAMPLES / "rlcard_agent.py"
    played = [
        unolab.match("rlcard-agent", "random", rounds=1000, jobs=jobs, plugins=plugin)
        for jobs in (1, 2)
    ]
    assert outcome(played[0]) == outcome(played[1]) and played[0].win_rates[0].low > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("command", ["match mine random", "replay mine random", "check mine"])
def test_one_q_at_a_breakpoint_ends_the_run(plugin, command):
    file = plugin("""
        @register
        class Mine(Strategy):
            def score_card(self, view, card):
                secret = 6 * 7
                breakpoint()
                return card.points
    """)
    process = start(*command.split(), "--plugin", file, stdin=subprocess.PIPE)
    printed = "".join(process.communicate("p secret + 1\nq\n", timeout=120))
    assert process.returncode == 130 and "Traceback" not in printed
    assert "(Pdb) 43" in printed and printed.count("(Pdb)") == 2
