"""`--interpret`: users' classes run as plain Python, and nothing else changes."""

from pathlib import Path

import pytest

import unolab
from unolab.experiments.tools import replay
from unolab.extending import Runner

SOURCE = """
@register
class Mine(Strategy):
    def score_card(self, view, card):
        return card.points
"""
SMALL = "--plugin mine.py --rounds 20"


@pytest.fixture
def lineups(monkeypatch, plugin, no_report):
    """Every lineup that a runner or a replay makes."""
    made = []

    def noting(make):
        return lambda *arguments: made.append(make(*arguments)) or made[-1]

    plugin(SOURCE)
    monkeypatch.setattr(Runner, "lineup", noting(Runner.lineup))
    monkeypatch.setattr(replay, "checked_lineup", noting(replay.checked_lineup))
    return made


@pytest.mark.parametrize(
    "command",
    [
        f"match mine random {SMALL} --records rounds.csv --interpret",
        f"match mine random {SMALL} --set interpret=yes",
        f"run quick --set strategies=[mine] {SMALL} --interpret",
        f"run lengths --set strategies=[mine] {SMALL} --interpret",
        "replay mine random --versus gaur-2p --plugin mine.py --interpret",
        "check mine.py --rounds 20 --interpret",
    ],
)
def test_only_the_users_classes_are_interpreted(cli, lineups, command):
    assert cli(command).status == 0
    assert {tuple(lineup.interpreted) for lineup in lineups} == {("mine",)}


@pytest.mark.parametrize("sweep", [{}, {"sweep": {"seed": [1, 2]}}], ids=["run", "sweep"])
def test_the_folder_is_the_same(lineups, sweep):
    config = {"experiment": "match", "strategies": ["mine", "random"], "plugins": "mine.py"} | sweep
    unolab.run(config | {"interpret": True}, rounds=100, out="out")
    assert lineups[-1].interpreted
    assert "\ninterpret" not in Path("out/config.yaml").read_text()
    extended = unolab.run(config, rounds=200, out="out")
    assert not lineups[-1].interpreted
    assert extended.table.equals(unolab.run(config, rounds=200, interpret=True).table)
    assert lineups[-1].interpreted
