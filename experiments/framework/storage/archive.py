"""One run's config and ledger in a single file: a folder's `store.npz` or `checkpoint.npz`.

The file is a NumPy archive of integer arrays. Its entry `manifest` holds everything else as JSON,
and names the array of each count. It holds no pickles, so opening a stranger's file runs no code.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from unolab.engine.errors import InputError
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.storage.ledger import Ledger, Tally, held_as
from unolab.experiments.framework.storage.migrate import FORMAT_VERSION, Stored, migrate

# What reading a file that is cut short, or is no archive of ours, can raise.
_DAMAGE = (
    *(AttributeError, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError),
    *(zipfile.BadZipFile, zlib.error),
)


@dataclass
class Archive:
    """Everything that is needed to show a run's result, or to go on with the run."""

    config: dict[str, Any]
    ledger: Ledger = field(default_factory=Ledger)
    rules_version: int = 0
    sources: dict[str, str] = field(default_factory=dict)  # A hash of each user's strategy.
    files: list[str] = field(default_factory=list)  # The files in the folder that unolab wrote.

    def write(self, file: IO[bytes]) -> None:
        """Write the archive in the current format, each array in the narrowest type that fits."""
        arrays: dict[str, Any] = {}

        def put(array: np.ndarray[Any, Any]) -> str:
            if array.size and array.min() >= 0:
                array = array.astype(np.min_scalar_type(array.max()), copy=False)
            name = f"a{len(arrays)}"
            arrays[name] = array
            return name

        def describe(ledger: Ledger) -> dict[str, Any]:
            tallies = {
                key: {"deals": put(t.deals), "counts": {n: put(a) for n, a in t.counts.items()}}
                for key, t in ledger.tallies.items()
            }
            parts = {name: describe(part) for name, part in ledger.parts.items()}
            rest = {"notes": ledger.notes, "seconds": ledger.seconds, "digests": ledger.digests}
            return {"tallies": tallies, "parts": parts, **jsonable(rest)}

        manifest = vars(self) | {"format_version": FORMAT_VERSION, "ledger": describe(self.ledger)}
        np.savez(file, manifest=np.frombuffer(json.dumps(manifest).encode(), np.uint8), **arrays)

    @classmethod
    def read(cls, path: Path) -> "Archive":
        """Read a file of the current format, or of any earlier one."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                run = json.loads(arrays["manifest"].tobytes())
                version = run.pop("format_version")
                if version <= FORMAT_VERSION:
                    _load_arrays(run["ledger"], arrays)
                    migrate(run, version)
                    return cls(**run | {"ledger": _ledger(run["ledger"])})
        except PermissionError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except _DAMAGE:
            raise damaged(path) from None
        raise InputError(
            f"{path} has format {version}, from a newer unolab; this one reads up to "
            f"{FORMAT_VERSION}. It is left as it is: upgrade unolab to use it"
        )


def damaged(path: Path) -> InputError:
    """Return the error for a store or a checkpoint that cannot be understood."""
    return InputError(f"{path} is damaged, and is left as it is. Move it away or use another --out")


def _load_arrays(ledger: Stored, arrays: Mapping[str, Any]) -> None:
    """Replace the name of each array in a stored ledger with the array."""

    def load(name: str) -> Any:
        array = arrays[name]
        return array.astype(held_as(array.size, array), copy=False)

    for tally in ledger["tallies"].values():
        tally["deals"] = load(tally["deals"])
        tally["counts"] = {count: load(name) for count, name in tally["counts"].items()}
    for part in ledger["parts"].values():
        _load_arrays(part, arrays)


def _ledger(stored: Stored) -> Ledger:
    tallies = {
        key: Tally(tally["deals"], tally["counts"], checked=not tally["counts"])
        for key, tally in stored["tallies"].items()
    }
    parts = {name: _ledger(part) for name, part in stored["parts"].items()}
    digests = {
        table: {name: (deals, digest) for name, (deals, digest) in found.items()}
        for table, found in stored["digests"].items()
    }
    return Ledger(tallies, stored["notes"], parts, stored["seconds"], digests)
