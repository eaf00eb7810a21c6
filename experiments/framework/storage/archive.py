"""A run's config and ledger in one file, which holds numbers and JSON, never code."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from unolab.engine.errors import InputError
from unolab.experiments.framework.storage.formats import FORMAT_VERSION, jsonable
from unolab.experiments.framework.storage.ledger import Ledger, Tally, held_as


@dataclass
class Archive:
    config: dict[str, Any]
    ledger: Ledger = field(default_factory=Ledger)
    rules_version: int = 0
    sources: dict[str, str] = field(default_factory=dict)  # a hash of each user's strategy
    files: list[str] = field(default_factory=list)  # in the folder, that are ours to replace

    def write(self, file: IO[bytes]) -> None:
        arrays: dict[str, Any] = {}

        def put(array: np.ndarray[Any, Any]) -> str:
            fits = array.size and array.min() >= 0
            arrays[f"a{len(arrays)}"] = (
                array.astype(np.min_scalar_type(array.max()), copy=False) if fits else array
            )
            return f"a{len(arrays) - 1}"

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
        def restore(described: dict[str, Any]) -> Ledger:
            tallies = {key: restore_tally(**tally) for key, tally in described["tallies"].items()}
            parts = {name: restore(part) for name, part in described["parts"].items()}
            digests = {
                table: {name: (deals, digest) for name, (deals, digest) in found.items()}
                for table, found in described.get("digests", {}).items()  # format 1 has none
            }
            return Ledger(tallies, described["notes"], parts, described["seconds"], digests)

        def restore_tally(deals: str, counts: dict[str, str]) -> Tally:
            arrays = {name: get(array) for name, array in counts.items()}
            return Tally(get(deals), arrays, checked=not arrays)

        def get(name: str) -> Any:
            array = arrays[name]
            return array.astype(held_as(array.size, array), copy=False)

        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                manifest = json.loads(arrays["manifest"].tobytes())
                found = manifest.pop("format_version")
                if found <= FORMAT_VERSION:
                    return cls(**manifest | {"ledger": restore(manifest["ledger"])})
        except PermissionError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except _DAMAGE:
            raise damaged(path) from None
        raise InputError(
            f"{path} has format {found}, from a newer unolab; this one reads up to "
            f"{FORMAT_VERSION}. It is left as it is: upgrade unolab to use it"
        )


_DAMAGE = (
    *(AttributeError, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError),
    *(zipfile.BadZipFile, zlib.error),
)


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, and is left as it is. Move it away or use another --out")
