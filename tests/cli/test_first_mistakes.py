"""The mistakes of a first day, each of which gets a message that says what to do."""

from pathlib import Path

import pytest

import unolab
from unolab.experiments.framework.loading import plan

pytestmark = pytest.mark.usefixtures("no_report")

UNTYPED = """
    @register
    class Mine(Strategy):
        pair = 1.0

        def score_card(self, view, card):
            return self.pair * card.points
"""
FILES = {
    "tiny.yaml": "experiment: exact\nrules: {deck: {colors: 3, highest: 2}}",
    "keyed.yaml": "strategies:\n  - point-dumper: {panic_at: 3}",
    "named.yaml": "name: My league\nstrategies: random",
    "tuned.json": '{"unolab_strategy_format": 1, "strategy": "rank-bridge", "parameters": {}}',
}


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("solve tiny.yaml", "is a config, which is for `unolab run`"),
        ("replay tiny.yaml", "--set rules=FILE"),
        ("run tiny.yaml", "Its deck has 41 cards, and about a dozen"),
        ("reproduce two-player", "Choose from equilibrium, four-player,"),
        ("run keyed.yaml", "write {name: point-dumper, with: {"),
        ("run named.yaml", "unknown key 'name'. Choose from experiment, seed,"),
        ("match tuned.json random", "needs the plug-in that defines it"),
        ("match zzz random", "No known name is like it. `unolab strategies` lists them."),
        ("compete . --strategies gaur-2p random", "repeat the flag"),
        ("compete . --strategies gaur-2p,random", "repeat a flag"),
    ],
)
def test_a_refusal_says_what_to_do(cli, command, advice):
    for name, text in FILES.items():
        Path(name).write_text(text)
    ran = cli(command)
    assert ran.status == 2 and advice in ran.err


def test_a_number_without_a_type_is_said_to_be_no_parameter(cli, plugin):
    advice = "no type, so it is a constant. To make it a parameter, write `pair: float = 1.0`"
    plugin(UNTYPED)
    assert advice in cli("match mine:pair=2 random --plugin mine.py").err
    Path("tune.yaml").write_text("experiment: train\nstrategy: mine\nplugins: mine.py")
    assert advice in cli("run tune.yaml").err
    assert "unknown parameter 'par'" in cli("match mine:par=2 random --plugin mine.py").err


def test_check_takes_a_file_that_registers_nothing(cli, plugin):
    entry = UNTYPED.replace("@register", "")
    assert cli("check --rounds 2 --interpret", plugin(entry, "class/cho.py")).status == 0
    broken = cli("check", plugin(entry.replace("card.points", "card.pints"), "class/dev.py"))
    assert broken.status == 1 and "pints" in broken.out


def test_an_unplayed_pair_may_get_a_percentage(cli):
    Path("pairs.csv").write_text("a,b,win_rate\nant,bee,0.6\nbee,cat,0.7")
    share, percent = (cli("solve pairs.csv --json --unplayed", rate) for rate in ("0.6", "60%"))
    assert share.json == percent.json


def test_a_share_may_be_a_percentage():
    settling = {"strategies": "random", "until_settled": True, "tolerance": "0.2%"}
    assert plan(settling).config.tolerance == 0.002
    match = {"experiment": "match", "strategies": ["bluffer:bluff=70%", "noisy:random@10 %"]}
    config = plan(match | {"until_decided": True, "margin": "1%"}).config
    assert (config.margin, config.strategies) == (0.01, ["bluffer:bluff=0.7", "noisy:random@0.1"])
    with pytest.raises(unolab.InputError, match="expected a number"):
        plan(match | {"rounds": "100%"})


def test_a_tolerance_that_lacks_its_percent_sign_gets_a_warning(here, caplog):
    config = {"strategies": "random", "until_settled": True, "rounds": 20}
    unolab.run(config, tolerance="0.2%")
    assert "percent sign" not in caplog.text
    unolab.run(config, tolerance=0.2)
    assert "is 20% of all rounds" in caplog.text


def test_the_command_for_a_failed_deal_has_the_names_that_were_typed(cli, plugin):
    plugin(UNTYPED.replace("self.pair * card.points", "1 / (view.hand_size - 17)"))
    assert "unolab replay mine random " in (
        cli("match mine random --plugin mine.py --no-rotate --interpret --rounds 20000").err
    )


def test_the_help_points_to_the_manual_and_random_is_said_to_be_random(cli):
    assert "docs/tutorial.md" in cli("--help").out
    assert "Plays a random card" in cli("strategies").out


@pytest.mark.parametrize(
    "line", ["solve {}.csv", "run {}.yaml", "report {}", "compete {}", "match {}.json random"]
)
def test_a_missing_file_that_begins_with_a_tilde_gets_a_message(cli, line):
    ran = cli(line.format("~$club"))
    assert ran.status == 2 and "~$club" in ran.err
