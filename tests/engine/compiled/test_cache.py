"""Compiled code is built once, shared between processes, and never stale."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

import unolab
from support.processes import start
from unolab.engine.compiled import cache, jit
from unolab.engine.observation.snapshot import by_address

KERNELS = {
    "inner_kernels/piece.py": """
from unolab.engine.compiled.jit import inline
@inline
def number(): return {0}
""",
    "outer_kernels/piece.py": """
from unolab.engine.compiled.jit import kernel
from inner_kernels.piece import number
@kernel
def through_an_import(): return number()
""",
}


@pytest.fixture
def folder(here, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: here / "cache")
    return here / "cache"


def test_of_those_who_need_a_piece_at_once_one_builds_it(folder):
    all_waiting, built = threading.Barrier(4), []

    def build():
        built.append(1)
        threading.Event().wait(0.05)
        return "piece"

    def need(_):
        return cache.cached("name", build, before_waiting=all_waiting.wait)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(need, range(4))) == ["piece"] * 4
    assert built == [1]


@pytest.mark.parametrize("damage", [lambda was: was[:-3], lambda was: was.replace(b"old", b"odd")])
def test_a_damaged_piece_is_built_again(folder, damage):
    assert [cache.cached("name", lambda text=text: text) for text in ("old", "new")] == ["old"] * 2
    path = folder / "name.pickle"
    path.write_bytes(damage(path.read_bytes()))
    assert cache.cached("name", lambda: "new") == "new"


@pytest.mark.parametrize("can_write", [True, False])
def test_the_note_on_compiling_promises_a_cache_only_if_there_is_one(
    here, monkeypatch, caplog, can_write
):
    caplog.set_level("INFO")
    monkeypatch.setattr(jit, "cache_folder", lambda: here if can_write else None)
    jit._explain_the_wait.__wrapped__()
    assert ("Later runs" in caplog.text, "every run" in caplog.text) == (can_write, not can_write)


def test_a_piece_that_cannot_be_stored_is_used_and_noted(folder, caplog):
    caplog.set_level("INFO")
    (folder / "name.pickle").mkdir(parents=True)
    assert cache.cached("name", lambda: "piece") == "piece"
    assert "The next run must compile again" in caplog.text


def test_a_cache_whose_inner_folder_cannot_be_written_is_passed_over(here, monkeypatch):
    monkeypatch.setenv("UNOLAB_CACHE", str(here))
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "home"))
    (here / "inner").touch()
    assert cache._first_writable("inner") == here / "home/unolab/inner"


def test_a_kernel_follows_an_edit_of_its_callee_in_another_folder(here, folder, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for number in (1, 2):
        for name, source in KERNELS.items():
            (here / name).parent.mkdir(exist_ok=True)
            (here / name).write_text(source.format(number))
            sys.modules.pop(name.removesuffix(".py").replace("/", "."), None)
        cache.source_digest.cache_clear(), jit._folders_of.cache_clear()  # as in a new process
        assert import_module("outer_kernels.piece").through_an_import() == number


def test_a_wrapper_follows_an_edit_of_the_kernel_that_it_holds(here, folder, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for number in (1, 2):
        source = f"from unolab.engine.compiled.jit import inline\nheld = inline(lambda _: {number})"
        (here / "wrapped.py").write_text(source)
        sys.modules.pop("wrapped", None)
        cache.source_digest.cache_clear(), jit._folders_of.cache_clear()
        assert by_address(import_module("wrapped").held)(0) == number


@pytest.mark.slow
def test_processes_that_start_at_once_on_an_empty_cache_get_the_right_numbers(here):
    """An interpreted strategy plays on another type of table, and so with other code."""
    (here / "mine.py").write_text("import unolab\n@unolab.register\ndef mine(v, c): return c.rank")
    lines = ["gaur-2p random", "gaur-2p random", "mine random --plugin mine.py --interpret"]
    settings = os.environ | {"UNOLAB_CACHE": str(here / "cache")}
    running = [start("match", *f"{n} --rounds 200 --json".split(), env=settings) for n in lines]
    for line, process in zip(lines, running, strict=True):
        found, notes = process.communicate()
        assert process.returncode == 0, notes
        expected = unolab.match(*line.split()[:2], rounds=200, plugins="mine.py").summary
        assert json.loads(found)["win_rates"] == expected["win_rates"]


@pytest.mark.slow
def test_kernels_compile_although_numba_is_told_not_to(here):
    settings = os.environ | {"UNOLAB_CACHE": str(here / "cache"), "NUMBA_DISABLE_JIT": "1"}
    process = start("match", "search", "random", "--rounds", 20, "--json", env=settings)
    found, notes = process.communicate()
    assert process.returncode == 0, notes
    expected = unolab.match("search", "random", rounds=20).summary
    assert json.loads(found)["win_rates"] == expected["win_rates"]
