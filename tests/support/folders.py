"""Looking at result folders, and leaving them half done."""

from itertools import count
from pathlib import Path

import pytest

import unolab


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def interrupted(config, out, label="", steps=2, **options):
    """Run until so many steps with this in their label are done."""
    done = count(1)

    def interrupt(doing, *_):
        if label in doing and next(done) == steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        unolab.run(config, out=out, jobs=1, progress=interrupt, **options)
