import gc
import json
import os
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from unolab.cli.app import invoke

# As the command does: BLAS threads would only spin beside the other tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Compilers leave millions of objects behind, which the collector would walk again and again.
gc.set_threshold(50_000, 20, 20)

PLUGIN_HEADER = "from unolab import Card, Color, Heuristic, Rank, Strategy, View, match, register\n"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def no_report(monkeypatch):
    """Figures take most of a small run's time, and are tested elsewhere."""
    monkeypatch.setattr("unolab.Result._report_files", lambda *_: [])


@pytest.fixture
def own_registry():
    """Afterwards, forget the strategies that the test registers. Call it to forget them sooner."""
    from unolab.strategies.framework.catalog.registry import ENTRIES, load_installed

    load_installed()
    before = list(ENTRIES)

    def forget():
        ENTRIES[:] = before

    yield forget
    forget()


@pytest.fixture
def clean_imports(here, monkeypatch, own_registry):
    """Afterwards, forget the working folder's modules and the strategies that they register."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name, module in list(sys.modules.items()):
        if str(here) in repr(getattr(module, "__spec__", None)):
            del sys.modules[name]


@pytest.fixture
def cli(here, capsys):
    """Runs `unolab` in this process. One string is split at spaces."""

    def run(line, *more):
        capsys.readouterr()
        status = invoke([*line.split(), *map(str, more)])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def plugin(here):
    """Writes a plug-in file, whose line 1 is the import and whose line 2 is the first given."""

    def write(source, name="mine.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(PLUGIN_HEADER + textwrap.dedent(source).lstrip("\n"))
        return name

    return write
