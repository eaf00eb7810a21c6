"""The files beside a plug-in that it needs, as far as its text tells. Nothing is run."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path, PurePath

from unolab.strategies.framework.source import source_of

IMPORTERS = ("import_module", "__import__")


def companions(plugin: Path) -> list[Path]:
    """The modules that it imports, and the files that it or they name in quotes."""
    root, found = plugin.parent, [plugin]
    for module in found:  # which grows
        try:
            tree = ast.parse(source_of(module.read_bytes()) if module.suffix == ".py" else "")
        except (OSError, SyntaxError, ValueError):  # it cannot have been imported either
            continue
        for path in (*_modules(tree, module, root), *_named(tree, {module.parent, root})):
            if path not in found and path.is_relative_to(root) and os.path.isfile(path):  # noqa: PTH113
                found.append(path)
    return found[1:]


def _modules(tree: ast.AST, module: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        folder, names = root, []
        match node:
            case ast.Import(aliases):
                names = [alias.name for alias in aliases]
            case ast.ImportFrom(package, aliases, level):
                folder = module.parents[:level][-1] if level else root
                names = [f"{package or ''}.{alias.name}" for alias in aliases]
            case ast.Call(ast.Name(word) | ast.Attribute(_, word), [ast.Constant(str(name)), *_]):
                names = [name] * (word in IMPORTERS)
        for name in names:
            path = folder
            for part in filter(str.isidentifier, name.split(".")):
                path /= part
                yield from (path.with_suffix(".py"), path / "__init__.py")


def _named(tree: ast.AST, folders: set[Path]) -> Iterator[Path]:
    """Also in a folder that is named apart, as by `here / "data" / "weights.npy"`. None hidden."""
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    paths = {PurePath(text) for text in texts if isinstance(text, str)}
    names = sorted(
        path
        for path in paths
        if path.parts and not path.anchor and not any(part.startswith(".") for part in path.parts)
    )
    inner = {folder / name for folder in folders for name in names}
    for folder in sorted(folders | set(filter(os.path.isdir, inner))):
        yield from (folder / name for name in names)
