import json
import shlex
import subprocess
import sys

import pytest


def odds(cli, line):
    ran = cli("odds", *shlex.split(line))
    return ran.status, ran.out, ran.err


def test_draws_from_counts_and_from_a_situation_agree(cli):
    _, counted, _ = odds(cli, "draws --cards 111 --matches 36 --at-least 7 --json")
    _, typed, _ = odds(cli, "draws --top 'red 1' --deck 112 --no-action-cards --json")
    answer = json.loads(counted)
    assert answer == json.loads(typed)
    assert (round(answer["mean"], 2), round(answer["probability"], 4)) == (3.03, 0.0889)


def test_cards_may_be_given_in_several_flags(cli):
    _, out, _ = odds(cli, "draws --top +4 --colour red --hand 'b1 b2' --hand g3 --seen r1,r2")
    assert "30 matches among 102 cards" in out


def test_ticket_to_ride(cli):
    answer = json.loads(odds(cli, "ticket-to-ride --useful-colors 4 --json")[1])
    assert round(answer["expected_useful"], 4) == 1.1619
    assert [round(p, 4) for p in answer["probabilities"]] == [0.1733, 0.4916, 0.3352]
    assert "breaks even at 4 useful colors" in odds(cli, "ticket-to-ride")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("draws --cards 10 --matches 0", "no match"),
        ("draws --cards 10 --matches 2 --at-least 0", "at_least must be from 1"),
        ("draws --top 'pink 1'", "is not a card"),
        ("ticket-to-ride --useful-colors 9", "from 0 to 8"),
    ],
)
def test_bad_input_exits_with_one_message(cli, line, message):
    status, out, error = odds(cli, line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_the_kernel_is_not_loaded():
    script = """
import sys
from unolab.cli.app import invoke
assert invoke(["odds", "draws", "--top", "r1"]) == invoke(["odds", "ticket-to-ride"]) == 0
assert not {"numba", "matplotlib", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
