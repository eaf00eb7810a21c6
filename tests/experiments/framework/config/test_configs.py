"""Configs as people save and type them, and the message for each mistake."""

import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

import unolab
from unolab.configs import BUNDLED, FOLDER
from unolab.experiments.framework.loading import plan

CLEAN = """\
rounds: 80000
rules:
  hand_size: 5
  stacking: true
strategies:
  - {name: heuristic, with: {best_color: true}}
"""


def load(here, content):
    path = here / "my config é.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return plan(path).config


@pytest.mark.parametrize(
    "variant",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32")),
        ("# café\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.upper(),
        CLEAN.replace("_", "-"),
        CLEAN.replace("color", "colour"),
        CLEAN.replace("true", "yes"),
        CLEAN.replace("  - {", "  {"),
        f"---\n{CLEAN}...\n",
        *(
            CLEAN.replace("80000", n)
            for n in ("8e4", "80,000", "80_000", "80 000", "'80000'", "80000.0")
        ),
        CLEAN.replace("  hand_size: 5", "  <<: {hand_size: 5}"),
        CLEAN.replace("{name: heuristic, with: {best_color: true}}", "heuristic:best_color=true"),
    ],
    ids=lambda variant: ascii(variant)[:30],
)
def test_a_variant_gives_the_clean_config(here, variant):
    assert load(here, variant).document() == load(here, CLEAN).document()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- random", "key: value"),
        ("seed: 1\nround: 5", "line 2: round: unknown key 'round'. Did you mean rounds?"),
        ("rounds: 5\nRounds: 6", "line 2: duplicate key 'rounds', first set on line 1"),
        ("rules:\n\thand_size: 5", "line 2: indent with spaces"),
        ("seed: 1\nstrategies: [random", "line 2: not YAML"),
        (
            "strategies:\n- random\n- gaur2",
            "line 3: strategies: unknown strategy 'gaur2'. Did you mean gaur-2p",
        ),
        ("strategies: random\nplayers: 11", "line 2: players: must be at most 10, not 11"),
        ("strategies: random\nrounds: 0", "line 2: rounds: must be at least 1, not 0"),
        ("strategies: random\nrounds: 80.000", "'80.000' is unclear"),
        ("strategies: random\nrounds: 2.5", "whole number"),
        (
            "strategies: random\nplayers: 8\nrules:\n  hand_size: 14",
            "line 4: rules.hand_size: 8 hands of 14 need 112 cards, but this deck",
        ),
        ("strategies: random\nrules: oficial", "Did you mean official?"),
        (
            "strategies: random\nrules:\n  deck:\n    wilds: 8",
            "line 4: rules.deck.wilds: unknown key",
        ),
        ("strategies: random\nrules: {stacking: maybe}", "Choose from false, true, same, upward"),
        ("strategies: random\nrules: {seven_zero: maybe}", "true or false"),
        (
            "strategies:\n- name: heuristic\n  with:\n    stear: 1",
            "line 4: strategies.with.stear: unknown parameter 'stear'. Did you mean steer?",
        ),
        (
            "strategies:\n- name: heuristic\n  grid: {steer: [1, x]}",
            "line 3: strategies.grid.steer: expected a number",
        ),
        (
            "strategies: random\nmargin: 0.1",
            "without `experiment:` is a tournament",
        ),
        ("experiment: length", "Did you mean lengths?"),
        ("seed: 1", "strategies: this key is required"),
        ("plugins: [gone.py]", "line 1: plugins: cannot read the plug-in"),
        (
            "strategies: random\nsweep: {rules.hand_size: [5, 99]}",
            "line 2: rules.hand_size: 2 hands of 99",
        ),
        ("seed: !!python/object/apply:os.getcwd []", "tags such as"),
        ("#" * 300_000, "limit of 200,000 bytes"),
        ("a: " + "[" * 5000, "limit of 20 levels"),
        (
            "a0: &a0 [1, 1]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "limit of 20,000 values",
        ),
        (
            f"strategies: {{name: heuristic, grid: {{steer: &n {list(range(99))}, actions: *n}}}}",
            "9,801 strategies",
        ),
        ("strategies: random\nrules: {infinite_deck: yes, hand_size: 1e12}", "50,000,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_gets_its_line_and_cause_and_writes_nothing(cli, here, text, message):
    (here / "bad.yaml").write_text(text)
    ran = cli("run bad.yaml")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert "bad.yaml" in ran.err
    assert message in ran.err
    assert not (here / "results").exists()


def test_entries_expand_and_a_repeat_plays_once():
    entries = [
        "random",
        "heuristic",
        {"name": "heuristic", "with": {"best_color": True}, "grid": {"attack_at": [0, 1]}},
    ]
    assert plan({"strategies": entries}).config.strategies == [
        "loose-neutral-random-calm-drift",
        "loose-neutral-best-calm-drift",
        "heuristic:best_color=true:attack_at=1",
    ]


def test_settings_replace_keys_and_keep_a_preset():
    rules = plan(
        {"strategies": "random", "rules": "official"}, {"Rules.Hand-Size": "12"}
    ).config.rules
    assert (rules.hand_size, rules.wild_draw_four) == (12, "challenge")


def test_a_sweep_equals_its_runs_and_its_stored_config_repeats_it(here):
    base = {"experiment": "match", "strategies": ["gaur-2p", "random"], "rounds": 500}
    sweep = {"rules.preset": ["paper", "official"], "rules.hand_size": [3, 5]}
    result = unolab.run(base | {"sweep": sweep}, out="swept")
    alone = unolab.run(base | {"rules": {"hand_size": 5}})
    assert result.runs["rules.preset=paper, rules.hand_size=5"].win_rates == alone.win_rates
    assert len(result.table) == len(list(Path("swept/runs").glob("*/report.html"))) == 4
    assert unolab.load("swept").summary == result.summary
    again = unolab.run("swept/config.yaml")
    assert [run.config for run in again.runs.values()] == [
        run.config for run in result.runs.values()
    ]


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_configs_load_and_meet_the_schema(cli, name):
    assert plan(name).config.seed >= 0
    jsonschema.validate(YAML(typ="safe").load(BUNDLED[name]), cli("schema").json)


def test_the_published_schema_is_current_and_refuses_unknown_keys(cli):
    published = Path(__file__).parents[4] / "docs/reference/config.schema.json"
    assert json.loads(published.read_text()) == cli("schema").json, "run: make docs"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"strategies": "random", "rules": {"stack": True}}, cli("schema").json)


OWN = "experiment: match\nstrategies: [random, random]\nrounds: 10\n"


@pytest.mark.parametrize(
    ("typed", "file"),
    [
        ("quick", "quick.yaml"),
        ("quick.yaml", "quick.yml"),
        ("Paper", "paper.YAML"),
        ("four-player", "four_player.yml"),
    ],
)
def test_a_file_in_the_working_folder_comes_before_a_bundled_config(
    cli, here, no_report, typed, file
):
    (here / file).write_text(OWN)
    assert plan(typed).config.experiment == "match"
    ran = cli("run --json", typed)
    assert ran.json["rounds"] == unolab.run(typed).rounds == 10
    assert f"Note: Running your {file}" in ran.err and str(FOLDER) in ran.err


def test_a_config_needs_no_suffix_unless_two_files_fit(cli, here, no_report):
    (here / "mine.yaml").write_text(OWN)
    assert cli("run mine").status == 0 and not cli("run mine --overwrite --seed 2").err
    (here / "mine.yml").write_text(OWN)
    ran = cli("run mine")
    assert ran.status == 2 and "mine.yaml and mine.yml" in ran.err
    assert plan("mine.yml").config.rounds == 10


def test_reproduce_keeps_to_the_bundled_configs(here):
    def measure():
        return unolab.reproduce("draw-odds", settings={"rounds": 200}).summary["claims"]

    expected = measure()
    for name in BUNDLED:
        (here / name).write_text(OWN)
        (here / f"{name}.yaml").write_text(OWN)
    assert measure() == expected


@pytest.mark.parametrize(
    ("effects", "is_valid"),
    [
        ({"skip": {"skip": "all"}, "0": {"draw": 1, "reverse": True, "discard": True}}, True),
        ({"wild": {"hands": "swap", "skip": 0}, "reverse": {}}, True),
        ({"skip": {"skips": 1}}, False),
        ({"skip": {"draw": 0}}, False),
        ({"joker": {}}, False),
    ],
)
def test_the_schema_knows_the_parts_of_an_effect(cli, effects, is_valid):
    config = {"strategies": "random", "rules": {"effects": effects}}
    assert jsonschema.Draft202012Validator(cli("schema").json).is_valid(config) == is_valid


def test_paths_that_were_saved_on_windows_are_found(here, plugin):
    plugin("register(Heuristic(steer=5), name='mine')", "bots/mine.py")
    (here / "bots/taste.txt").touch()
    (here / "saved.yaml").write_text(
        "experiment: match\nstrategies: [random, random]\nrounds: 2\n"
        "plugins: [bots\\mine.py]\ndata_files: [.\\bots\\taste.txt]\n"
    )
    config = unolab.run("saved.yaml").config
    found = map(Path, config.plugins + config.data_files)
    assert [path.parts[-2:] for path in found] == [("bots", "mine.py"), ("bots", "taste.txt")]


@pytest.mark.parametrize("key", ["plugins", "data_files"])
def test_a_path_that_is_too_long_is_refused(key):
    with pytest.raises(unolab.InputError, match=key):
        unolab.run({"strategies": "random", key: "a" * 5000})
