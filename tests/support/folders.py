"""Looking at result folders, leaving them half done, and writing trained files for them."""

import json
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


def write_trained(path, strategy, parameters):
    """Write a trained file in the format that the manual gives."""
    content = {"unolab_strategy_format": 1, "strategy": strategy, "parameters": parameters}
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(content))
