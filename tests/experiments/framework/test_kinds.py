"""Kinds of experiment from installed packages. The one that works is the manual's example."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

import unolab
from unolab import extending
from unolab.experiments.framework import kinds

PAGE = (Path(__file__).parents[3] / "docs/how-to/add-an-experiment.md").read_text()
FILES = dict(re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```$', PAGE, re.MULTILINE | re.DOTALL))
EXAMPLE = FILES["first_seat.py"]
SEATS = {"experiment": "first-seat", "strategy": "gaur-2p", "rounds": 300}


@pytest.fixture
def install(here, monkeypatch):
    """Lays a package out as pip does. Without a source, it removes the package."""
    points = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"]
    ((kind, target),) = points[kinds.ENTRY_POINT_GROUP].items()

    def lay_out(source, module="first_seat", kind=kind):
        site = here / f"site-{module}"
        if source is None:
            shutil.rmtree(site)
        else:
            (info := site / f"{module}-1.0.dist-info").mkdir(parents=True)
            (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
            line = f"{kind} = {target.replace('first_seat', module)}"
            (info / "entry_points.txt").write_text(f"[{kinds.ENTRY_POINT_GROUP}]\n{line}\n")
            (site / f"{module}.py").write_text(source)
            monkeypatch.syspath_prepend(site)

    (here / "seats.yaml").write_text(FILES["seats.yaml"])
    yield lay_out
    sys.modules.pop("first_seat", None)


def test_the_example_runs_stores_resumes_and_loads(install, cli, here):
    install(EXAMPLE)
    assert "The first seat wins" in cli("run seats.yaml --rounds 100 --out seats").out
    assert "Going on from" in cli("run seats.yaml --rounds 300 --out seats --json").err
    assert "more than 100" in cli("run seats.yaml --rounds 100 --out seats").err
    assert unolab.load("seats").win_rate == unolab.run(SEATS, jobs=1).win_rate
    assert "The first seat wins" in (here / "seats/report.html").read_text()


def test_it_is_swept_and_in_the_schema(install, cli):
    install(EXAMPLE)
    sweep = unolab.run(SEATS | {"sweep": {"rules.hand_size": [2, 7]}})
    assert sweep.table["win_rate"][1] == unolab.run(SEATS).win_rate.estimate
    schema = jsonschema.Draft202012Validator(cli("schema").json)
    assert schema.is_valid(SEATS) and not schema.is_valid(SEATS | {"players": 3})


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_there", "No module named 'not_there'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("EXPERIMENT = 3", "it must be an Experiment"),
        (EXAMPLE.replace("def details", "def other"), "its result lacks details"),
        (EXAMPLE.replace("rounds: int", "rounds: partial"), "Pydantic"),
    ],
    ids=["import", "exit", "type", "result", "config"],
)
def test_a_broken_one_gets_a_message_and_stops_no_other(install, cli, source, cause):
    install(source)
    ran, schema = cli("run seats.yaml"), cli("schema")
    for said in (ran.err, schema.err):
        assert "first-seat = first_seat:EXPERIMENT is broken" in said and cause in said
    assert ran.status == 2 and "match" in schema.json["$defs"]
    assert cli("match random random --rounds 10").status == 0


def test_names_that_are_taken(install, cli):
    install("raise ValueError", "usurper", kind="match")
    assert cli("match random random --rounds 10").status == 0
    install(EXAMPLE)
    install(EXAMPLE, "rival")
    assert "keep only one installed" in cli("run seats.yaml").err


@pytest.mark.parametrize("sweep", [None, {"seed": [1, 2]}])
def test_a_folder_whose_kind_is_not_installed_says_so(install, cli, no_report, sweep):
    install(EXAMPLE)
    unolab.run(SEATS | {"sweep": sweep}, out="seats")
    install(None)
    match = "match random random --rounds 10 --out seats"
    for ran in (cli("report seats"), cli(match)):
        assert "no installed package provides the experiment 'first-seat'" in ran.err
        assert ran.status == 2 and "damaged" not in ran.err
    assert cli(match, "--overwrite").status == 0


def test_the_manual_has_every_public_name():
    names = re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (`.*?) \|", PAGE, re.MULTILINE)))
    assert sorted(names) == sorted(extending.__all__)
