"""The architecture, held by its imports."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import unolab

ROOT = Path(__file__).parents[1]
LAYERS = ("configs", "engine", "strategies", "experiments", "unolab")
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def nodes(path):
    return ast.walk(ast.parse((ROOT / path).read_text()))


def imports(path):
    """Those inside functions and under TYPE_CHECKING too."""
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(path):
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    return name if path.parts[0] == "unolab" else f"unolab.{name}"


FILES = {module_of(path): path for path in SOURCES}
PUBLIC = {f"unolab.{name.rpartition('.')[2]}": name for name in imports(FILES["unolab"])}


def file_of(name, importer):
    # A strategy is written as a user's is, with public names, which load from their own modules.
    if importer.parts[0] == "strategies" and importer.parts[1] != "framework":
        name = PUBLIC.get(name, name)
    while name and name not in FILES:
        name = name.rpartition(".")[0]
    return FILES.get(name)


LINKS = {(path, to) for path in SOURCES for name in imports(path) if (to := file_of(name, path))}


def links(source, target):
    """From the files under one folder to those under another."""
    return {(a, b) for a, b in LINKS if a.is_relative_to(source) and b.is_relative_to(target)}


def test_the_children_of_a_folder_import_each_other_in_no_circle():
    graph = defaultdict(set)
    for pair in LINKS:
        # The two children of the last folder that the files share.
        steps = zip(*([*reversed(path.parents), path] for path in pair), strict=False)
        for child, other in [step for step in steps if step[0] != step[1]][:1]:
            graph[child].add(other)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(map(str, reversed(error.args[1]))))


def test_imports_point_one_way():
    for a, b in LINKS:
        assert LAYERS.index(a.parts[0]) >= LAYERS.index(b.parts[0]), (a, b)


@pytest.mark.parametrize(
    ("folder", "allowed"), [("analysis", {"analysis"}), ("framework", {"analysis", "framework"})]
)
def test_what_experiments_share_knows_no_experiment(folder, allowed):
    for a, b in links(f"experiments/{folder}", "experiments"):
        assert b.parts[1] in allowed, (a, b)


def test_analysis_is_only_mathematics():
    assert not links("experiments/analysis", "strategies")
    for path in (path for path in SOURCES if path.is_relative_to("experiments/analysis")):
        libraries = {name.split(".")[0] for name in imports(path)}
        assert not libraries & {"csv", "io", "json", "os", "pathlib", "pydantic"}, path
        assert not any(getattr(node, "id", None) == "open" for node in nodes(path)), path


def test_no_experiment_uses_a_tool():
    for a, b in links("experiments", "experiments/tools"):
        assert a.parts[1] == "tools", (a, b)


def test_the_tests_mirror_the_layout():
    """Those of the front door are in `public/`."""
    for test in (ROOT / "tests").rglob("test_*.py"):
        folder = test.parent.relative_to(ROOT / "tests")
        homes = folder, "unolab" / folder
        assert folder.name == "public" or any((ROOT / home).is_dir() for home in homes), test


def test_only_the_command_line_prints():
    for path in (path for path in SOURCES if path.parts[:2] != ("unolab", "cli")):
        prints = any(getattr(node, "id", None) == "print" for node in nodes(path))
        assert not prints or path.parts[:2] == ("unolab", "environment"), path  # render_mode human
        assert not any(name.split(".")[0] in ("rich", "click") for name in imports(path)), path


def test_matplotlib_is_loaded_only_to_draw():
    heavy = re.compile(r"^(from|import) (matplotlib|\S+\.drawing\.(?!marks|style))", re.MULTILINE)
    for path in SOURCES:
        if path.parent.name != "drawing" or path.stem in ("marks", "style"):
            assert not heavy.search((ROOT / path).read_text()), path


def test_every_public_name_loads_and_is_in_the_reference():
    reference = (ROOT / "docs/reference/python.md").read_text()
    for name in unolab.__all__:
        assert getattr(unolab, name) is not None
        assert f"`{name}" in reference or f"`unolab.{name}" in reference, name
