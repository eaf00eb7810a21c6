"""What depends on the process, the processor and the operating system."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.processes import HEAR_CTRL_C
from unolab.experiments.framework.replay_command import command_line

# As some libraries do, this finder would turn the interruption into another error.
INTERRUPTING = """
import runpy, sys
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException as error:
                raise ImportError(name) from error
sys.meta_path.insert(0, Finder())
runpy.run_module("unolab", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["click", "numpy", "numba"])
def test_ctrl_c_during_an_import_exits_quietly(here, module):
    script = HEAR_CTRL_C + INTERRUPTING.format(module=module)
    command = [sys.executable, "-c", script, "match", "random", "gaur-2p"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "")


def test_each_processor_has_its_own_cache(here):
    script = "from unolab.engine.compiled.cache import *; print(cache_folder())"
    folders = set()
    for processor in ({}, {"NUMBA_CPU_NAME": "other"}, {"NUMBA_CPU_FEATURES": "+other"}):
        settings = os.environ | {"UNOLAB_CACHE": str(here)} | processor
        folder = subprocess.check_output([sys.executable, "-c", script], env=settings, text=True)
        folders.add(Path(folder.strip()).relative_to(here))
    assert len(folders) == 3


@pytest.mark.parametrize(
    ("system", "line"),
    [
        ("linux", r"a:b=1 w=1,2 'C:\x.py' 'my folder\'"),
        ("win32", r'a:b=1 "w=1,2" C:\x.py "my folder\\"'),
    ],
)
def test_printed_commands_are_quoted_for_the_system(monkeypatch, system, line):
    monkeypatch.setattr(sys, "platform", system)
    assert command_line(["a:b=1", "w=1,2", r"C:\x.py", "my folder\\"]) == line
