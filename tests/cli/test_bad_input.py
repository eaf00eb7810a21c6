"""Bad configs, plug-ins and trained files each get one message, and leave nothing behind."""

import pytest


def refusal(cli, here, line):
    before = set(here.iterdir())
    ran = cli(line)
    assert (ran.status, ran.out) == (2, "") and "Traceback" not in ran.err
    assert {path for path in here.iterdir() if path.name != "__pycache__"} == before
    return " ".join(ran.err.split())


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("rounds: 10", "strategies: this key is required"),
        ("strategies: []", "needs at least 1, not 0"),
        ("strategies: [random, null]", "expected a strategy, not nothing"),
        ("strategies: [{name: keeper, wiht: {}}]", "Did you mean with?"),
        ("strategies: [{label: Nobody}]", "needs either `name` or `family`"),
        ("strategies: [{name: heuristic, with: [3]}]", "expected parameters and their values"),
        (
            "strategies: [{name: heuristic, with: {steer: 1}, grid: {steer: [2]}}]",
            "steer is in both `with` and `grid`",
        ),
        ("strategies: [random]\nbaseline: {family: gaur}", "expected one strategy, not 48"),
        ("strategies: [random]\n---\nrounds: 10", "a config has one"),
        ("strategies: [random]\nsweep: {experiment: [match]}", "this key cannot be swept"),
    ],
)
def test_a_config(cli, here, config, message):
    (here / "study.yaml").write_text(config)
    assert message in refusal(cli, here, "run study.yaml")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("register(Heuristic(steer=1))", "needs register(..., name=...)"),
        ("register(Heuristic(steer=1), name='a:b')", "without a colon, not 'a:b'"),
        (
            "@register\nclass Mine(Strategy):\n    danger: int\n    def score_card(s, v, c): ...",
            "danger of Mine needs a default",
        ),
    ],
)
def test_a_plug_in(cli, here, plugin, source, message):
    assert message in refusal(cli, here, f"match random random --plugin {plugin(source)}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"unolab_strategy_format": 1, ', "mine.json is not valid JSON"),
        ('{"unolab_strategy_format": 99}', "format 99, from a newer unolab"),
    ],
)
def test_a_trained_file(cli, here, text, message):
    (here / "mine.json").write_text(text)
    assert message in refusal(cli, here, "match mine.json random")
