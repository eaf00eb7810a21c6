"""The YAML experiments that ship with unolab."""

from pathlib import Path

FOLDER = Path(__file__).parent
BUNDLED = {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}
