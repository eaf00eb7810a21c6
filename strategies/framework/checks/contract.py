"""What every strategy must keep to. `unolab check` and the test suite both run this."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.strategies.framework.base import Strategy, StrategyError, misfit
from unolab.strategies.framework.checks import comparison
from unolab.strategies.framework.checks.purity import check_purity
from unolab.strategies.framework.identity import digest_value
from unolab.strategies.framework.lineup import Lineup

POSITIONS = 3000
_ON: dict[str, Any] = {each.name: True for each in fields(Rules) if each.type is bool}
_WORDS: dict[str, Any] = {"wild_draw_four": "challenge", "stacking": "any", "last_card": "number"}
EVERY_OPTION = replace(Rules(**_ON | _WORDS), infinite_deck=False)
TABLES = (
    (Rules(), 2),
    (EVERY_OPTION, 4),
    (Rules(), 3),
    (replace(EVERY_OPTION, teams=False), 2),
)


class Clause(NamedTuple):
    name: str
    passed: bool
    detail: str


def check_contract(name: str, strategy: Strategy, positions: int = POSITIONS) -> list[Clause]:
    """Each clause in turn, up to the first that fails."""
    clauses = []
    for clause in _clauses(name, strategy, positions):
        clauses.append(clause)
        if not clause.passed:
            break
    return clauses


def varied_positions(
    count: int, tables: Sequence[tuple[Rules, int]] = TABLES
) -> list[comparison.Position]:
    """Decisions of every kind, from games of random moves. Always the same ones."""
    nobody = Lineup({}).deciders
    each = (
        comparison.positions_at(*table, nobody, [], -(-count // len(tables))) for table in tables
    )
    return [position for row in zip(*each, strict=False) for position in row]


def _tables_for(strategy: Strategy) -> Sequence[tuple[Rules, int]]:
    """A network fits only the size of table that it was trained for."""
    if not any(misfit(strategy, players, rules.multiples) for rules, players in TABLES):
        return TABLES
    return [
        (replace(rules, teams=False, multiples=multiples), players)
        for rules in (Rules(), EVERY_OPTION)
        for players in range(2, MAX_PLAYERS + 1)
        for multiples in (False, True)
        if not misfit(strategy, players, multiples)
    ]


def _clauses(name: str, strategy: Strategy, count: int) -> Iterator[Clause]:
    try:
        check_purity(type(strategy))
    except StrategyError as error:
        yield Clause("pure source", False, str(error))
    yield Clause("pure source", True, "it names no randomness and writes to nothing shared")

    before, positions = digest_value(strategy), varied_positions(count, _tables_for(strategy))
    positions = positions[: comparison.affordable(name, strategy, positions)]
    tried = f"{len(positions):,} positions, under the paper's rules and with every option"
    seen = (comparison.answers(name, strategy, position) for position in positions)
    failure = next((each for each in seen if isinstance(each, StrategyError)), None)
    yield Clause("finite scores", failure is None, str(failure or tried))

    repeats = comparison.repeats_itself(name, strategy, positions)
    detail = "the same position got the same scores" if repeats else "a position got two answers"
    yield Clause("deterministic", repeats, detail)

    unchanged = digest_value(strategy) == before
    detail = "its parameters and constants " + ("stayed as they were" if unchanged else "changed")
    yield Clause("no kept state", unchanged, detail)

    lineup = Lineup({name: strategy})
    if why := lineup.interpreted.get(name):
        yield Clause("compiled equals interpreted", True, f"interpreted: {why}")
    else:
        agrees = comparison.agrees(lineup, 0, positions)
        detail = "it compiled, and chose " + ("the same everywhere" if agrees else "differently")
        yield Clause("compiled equals interpreted", agrees, detail)
