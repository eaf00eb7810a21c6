"""Try strategies on sample positions, to see that they keep to their contract.

The contract is that a strategy gives finite scores, and always the same ones for the same position.
Its compiled form must also choose as its Python does. `checked_lineup` tries this briefly before
every run, under the run's own rules, and returns its *lineup*: the strategies, made ready to play.
`check_contract` is the longer trial of `unolab check`.

The positions, and how many are tried, never depend on the clock, so every run has the same verdict.

A bot cannot be asked about a position outside its own game. It gets a *dry run* instead, in which
it plays a few whole deals twice. That decides only whether it gets a note, and whether stored
counts are played again.
"""

import contextlib
import logging
import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.decisions import Decision
from unolab.engine.drivers.deciders import DECIDER, FAILED, READS, Deciders, Reads, preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.positions import sample_positions
from unolab.engine.drivers.single import play_tables
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.engine.observation.view import View
from unolab.engine.rules import Rules
from unolab.strategies.framework.base import (
    USE_A_BOT,
    SizedStrategy,
    Strategy,
    StrategyError,
    misfit,
)
from unolab.strategies.framework.bot import BotFactory
from unolab.strategies.framework.checks.purity import check_purity
from unolab.strategies.framework.deliberation import Deliberation, deliberate, pass_on_quit
from unolab.strategies.framework.identity import digest_value
from unolab.strategies.framework.interpreter import always_seeded, decide_in_python, may_be_slow
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.lineup import DEBUGGED, Lineup, Row, rows_of
from unolab.strategies.framework.reach import reach
from unolab.strategies.framework.source import place_of

POSITIONS = 3000  # This many are sampled, and `unolab check` tries them all.
# A run compares compiled with interpreted play on FIRST positions for a class's first instance, and
# on OTHERS for each other one. It also asks the first instance twice at REPEATED positions.
FIRST, OTHERS, REPEATED = 600, 200, 150
# A strategy that runs more lines than this for a decision is tried on fewer, down to FEWEST.
LINES_PER_POSITION, FEWEST = 1500, 20
# A bot plays up to so many deals twice, for up to so many turns each, but no further one after so
# many seconds.
DRY_RUN_DEALS, DRY_RUN_TURNS, DRY_RUN_SECONDS = 12, 100, 0.5
OFTEN = 0.2  # A note tells if compiled code leaves more than this share of decisions to Python.
DIFFERS = "its compiled form chooses differently. That is a fault of unolab's: please report it"

# These rules switch on every option, so that every kind of decision comes up.
_ON: dict[str, Any] = {each.name: True for each in fields(Rules) if each.type is bool}
_ON |= {"wild_draw_four": "challenge", "stacking": "any", "last_card": "number"}
EVERY_OPTION = replace(Rules(**_ON), infinite_deck=False)
# `unolab check` plays under these rules, with this many players.
TABLES = (Rules(), 2), (EVERY_OPTION, 4), (Rules(), 3), (replace(EVERY_OPTION, teams=False), 2)
AT_ALL_TABLES = "under the paper's rules and with every option"

log = logging.getLogger(__name__)


class Position(ManualGame):
    """A game that stands at a sampled decision."""

    @cached_property
    def seen(self) -> View:
        """The view of the player who must decide."""
        return self.view()


class Clause(NamedTuple):
    """The verdict on one part of the contract."""

    name: str
    passed: bool
    detail: str


def require_fit(entrants: Mapping[str, Strategy], rules: Rules, players: int) -> None:
    """Refuse a strategy that cannot play at such a table, as the solution of another game."""
    for name, strategy in rows_of(entrants):
        if why := misfit(strategy, players, rules):
            raise StrategyError(f"{name}: {why}")


def checked_lineup(
    entrants: Mapping[str, Strategy], rules: Rules, players: int, interpret: bool = False
) -> Lineup:
    """Return the lineup for a run, after checking every strategy in it that is not built in.

    A class whose compiled form chooses differently is interpreted, and so are all the user's
    classes under `interpret`. A broken contract raises StrategyError.
    """
    require_fit(entrants, rules, players)
    users: dict[type[Strategy], dict[int, Row]] = {}
    for index, (name, strategy) in enumerate(rows_of(entrants)):
        if not is_built_in(type(strategy)):
            users.setdefault(type(strategy), {})[index] = name, strategy
    reasons = {kind: check_source(*rows.values()) for kind, rows in users.items()}
    plain = [name for k in users if interpret or reasons[k] for name, _ in users[k].values()]
    lineup = Lineup(entrants, plain)
    for name, reads in zip(entrants, lineup.deciders[:, READS], strict=True):
        if reads & Reads.SURELY and not rules.keeps_history:
            raise StrategyError(f"{name} reads view.history or view.received, but {HISTORY_LIMIT}")
    pure = []
    for kind, rows in users.items():
        members = list(rows)
        if why := reasons[kind]:
            lineup.cannot_repeat(members, why)
        elif not issubclass(kind, BotFactory):
            pure.append(members)
        elif not any(name in lineup.unrepeatable for name, _ in rows.values()):
            with contextlib.suppress(StrategyError):  # The run itself may never meet that position.
                for index in members:
                    _dry_run(lineup, index, rules, players)
    if pure:
        movers = [index for index, name in enumerate(entrants) if name not in lineup.interpreted]
        positions = positions_at(rules, players, lineup.deciders, movers, FIRST)
        lineup.interpreter.pass_on_interrupt()
        for members in pure:
            _check_class(lineup, members, positions)
    lineup.link()
    return lineup


def check_source(*rows: Row) -> str | None:
    """Refuse some named instances of one class if its source is impure, and prepare for a debugger.

    Return why they are not to play any deal twice, if the source shows a reason.
    """
    names, instances = zip(*rows, strict=True)
    reason, kind = check_purity(*instances), type(instances[0])
    if reach(kind, instances).words.isdisjoint({"breakpoint", "set_trace"}):
        return reason
    may_be_slow.update(names)
    always_seeded.update(names)
    # The command line takes its progress bar down at this note.
    note = f"{place_of(kind)} has a breakpoint, so it runs as plain Python, one game at a time."
    log.info(note, extra={"needs_terminal": True})
    return DEBUGGED


def check_contract(
    name: str, strategy: Strategy, positions: int = POSITIONS, own: tuple[Rules, int] = TABLES[0]
) -> list[Clause]:
    """Check each clause of the contract in turn, up to the first that fails.

    A strategy that fits none of the usual tables, such as an exact solution, is tried under `own`,
    which is some rules and a number of players.
    """
    if isinstance(strategy, BotFactory):
        return [_bot_clause(name, strategy)]
    tables = [(rules, players) for rules, players in TABLES if not misfit(strategy, players, rules)]
    clauses = []
    for clause in _clauses(name, strategy, varied_positions(positions, tables or [own])):
        clauses.append(clause)
        if not clause.passed:
            break
    return clauses


def positions_at(
    rules: Rules, players: int, deciders: Deciders, movers: list[int], most: int
) -> list[Position]:
    """Return up to `most` positions, from games among some strategies of a lineup.

    `movers` are the indexes of those strategies. If there are none, the moves are random.

    The sample is ranked in several ways, and the rankings take turns. So even the first few
    positions have late turns, large and small hands, and each kind of decision.
    """
    tables = sample_positions(rules, players, deciders, movers, max(most, POSITIONS))
    held = tables["hands"]["cards"]["size"][np.arange(len(tables)), tables["mover"]]
    mixed = np.random.default_rng(0).permutation(len(tables))
    extremes = (-tables["turn"], -held, held, tables["stock_size"], -tables["scores"].max(axis=1))
    rankings: list[Any] = [
        range(len(tables))[-1:],  # If a strategy failed, it did so at the last position.
        *(mixed[np.argsort(extreme[mixed], kind="stable")] for extreme in extremes),
        *(mixed[tables["decision"][mixed] == kind] for kind in Decision),
        *np.array_split(mixed, 4),  # Four of the rankings are plain random samples.
    ]
    rows = zip_longest(*(ranking[:most] for ranking in rankings))
    chosen = dict.fromkeys(int(index) for row in rows for index in row if index is not None)
    return [Position(tables[index]) for index in list(chosen)[:most]]


def varied_positions(count: int, tables: Sequence[tuple[Rules, int]] = TABLES) -> list[Position]:
    """Return decisions of every kind, from games of random moves at several tables."""
    nobody = Lineup({}).deciders
    each = (positions_at(*table, nobody, [], math.ceil(count / len(tables))) for table in tables)
    return [position for row in zip(*each, strict=False) for position in row]


def _check_class(lineup: Lineup, members: list[int], positions: list[Position]) -> None:
    """Try the instances of one class, which have these indexes in the lineup."""
    name, strategy = lineup.rows[members[0]]
    place, tried = place_of(type(strategy)), _affordable(name, strategy, positions)
    if not _repeats_itself(name, strategy, tried[:REPEATED]):
        raise StrategyError(
            f"{place} answered the same position in two ways, so it keeps state or has hidden "
            f"randomness. {USE_A_BOT}"
        )
    fewer = tried[: max(FEWEST, len(tried) * OTHERS // FIRST)]
    compiled = [i for i in members if lineup.row_deciders[i, DECIDER] != lineup.interpreter.address]
    if not all(_agrees(lineup, i, tried if i == compiled[0] else fewer) for i in compiled):
        lineup.interpret(members, f"{place}: {DIFFERS}")


def _dry_run(lineup: Lineup, index: int, rules: Rules, players: int) -> None:
    """Let a bot play itself, and note in the lineup if a deal ends differently the second time."""
    rules = replace(rules, max_turns=min(rules.max_turns or DRY_RUN_TURNS, DRY_RUN_TURNS))
    deadline, seatings = time.perf_counter() + DRY_RUN_SECONDS, [[index] * players] * 2
    for deal in range(DRY_RUN_DEALS):
        with lineup.playing():
            twice = play_tables(rules, 0, range(deal, deal + 1), lineup.row_deciders, seatings)
        if twice[0, 0] != twice[0, 1]:
            lineup.cannot_repeat([index], "it played one deal in two ways")
            return
        if time.perf_counter() > deadline:
            return


def _bot_clause(name: str, factory: Strategy) -> Clause:
    """Return the verdict on a bot, which need only give legal answers."""
    try:
        for table in TABLES:
            if not (lineup := checked_lineup({name: factory}, *table)).allows_dry_runs:
                return Clause("legal answers", True, "tried only in the matches")
            _dry_run(lineup, 0, *table)
    except StrategyError as error:
        return Clause("legal answers", False, str(error))
    return Clause("legal answers", True, AT_ALL_TABLES)


def _clauses(name: str, strategy: Strategy, positions: list[Position]) -> Iterator[Clause]:
    """Yield the verdict on each clause. The caller stops at the first that fails."""
    try:
        check_source((name, strategy))
    except StrategyError as error:
        yield Clause("pure source", False, str(error))
    yield Clause("pure source", True, "it has no hidden randomness and writes to nothing shared")

    before = digest_value(strategy)
    positions = _affordable(name, strategy, positions)
    tried = f"{len(positions):,} positions"
    if not isinstance(strategy, SizedStrategy):
        tried += f", {AT_ALL_TABLES}"
    seen = (_answers(name, strategy, position) for position in positions)
    failure = next((each for each in seen if isinstance(each, str)), None)
    yield Clause("finite scores", failure is None, failure or tried)

    repeats = _repeats_itself(name, strategy, positions)
    detail = "the same position got the same scores" if repeats else "a position got two answers"
    yield Clause("deterministic", repeats, detail)

    unchanged = digest_value(strategy) == before
    detail = "its parameters and constants " + ("stayed as they were" if unchanged else "changed")
    yield Clause("no kept state", unchanged, detail)

    lineup = Lineup({name: strategy})
    if why := lineup.interpreted.get(name):
        yield Clause("compiled equals interpreted", True, f"interpreted: {why}")
    else:
        agrees = _agrees(lineup, 0, positions)
        detail = "it compiled, and chose " + ("the same everywhere" if agrees else "differently")
        yield Clause("compiled equals interpreted", agrees, detail)


def _affordable(name: str, strategy: Strategy, positions: list[Position]) -> list[Position]:
    """Return the positions that there is time to try, which are fewer for a slow strategy.

    Time would differ from run to run, so it counts the lines of Python that five decisions take.
    """
    lines, first = 0, positions[:5]

    def count(*_: Any) -> Any:
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    try:
        for tracer in (before, count):  # The first pass loads whatever is loaded on first use.
            sys.settrace(tracer)
            for position in first:
                _choice(name, strategy, position)
    finally:
        sys.settrace(before)
    share = LINES_PER_POSITION * len(first) / max(lines, 1)
    return positions[: max(FEWEST, int(len(positions) * share))]


def _agrees(lineup: Lineup, index: int, positions: list[Position]) -> bool:
    """Return whether a compiled strategy chooses, and fails, exactly as its Python does.

    A *doubt* is a decision that the compiled code could not be sure of, and handed to Python.
    """
    (name, strategy), doubts = lineup.rows[index], 0
    for position in positions:
        before = lineup.interpreter.decisions
        compiled = preference(lineup.row_deciders, index, position.table)
        lineup.interpreter.pass_on_interrupt()
        if compiled != _choice(name, strategy, position):
            return False
        if compiled != FAILED and lineup.interpreter.decisions > before:
            doubts += 1
    if doubts > OFTEN * len(positions):
        _note_doubts(place_of(type(strategy)))
    return True


def _repeats_itself(name: str, strategy: Strategy, positions: list[Position]) -> bool:
    """Return whether some positions get the same answers when met again in reverse order."""
    first = [_answers(name, strategy, position) for position in positions]
    return all(_answers(name, strategy, each) == first.pop() for each in reversed(positions))


def _choice(name: str, strategy: Strategy, position: Position) -> int:
    """Return the best options according to Python, or FAILED."""
    try:
        return int(decide_in_python(name, strategy, position.seen, position.option_mask))
    except (Exception, SystemExit) as error:
        pass_on_quit(error)
        return FAILED


def _answers(name: str, strategy: Strategy, position: Position) -> Deliberation | str:
    """Return all that a strategy answers at a position, or else the message of its failure."""
    try:
        return deliberate(name, strategy, position.seen, position.option_mask)
    except StrategyError as error:
        return str(error)


@lru_cache(maxsize=16)
def _note_doubts(place: str) -> None:
    """Tell, once for each class, that compiled code often hands over to Python."""
    log.info(
        f"{place} is compiled, but leaves many decisions to Python, which is slower. A caught "
        "exception does that, as do deep recursion, integers past 64 bits and very long lists."
    )
