"""Bringing a stored run from an older format up to the current one.

This is the only module that knows what earlier releases wrote. `Archive.read` passes every store
and checkpoint through `migrate`, so all other code sees the current format alone. The file on the
disk stays as it is until a run or a report writes it again.

A step changes a *stored run* in place. That is plain data, so that a step does not depend on
classes which later releases may change:

    config         the run's config, as JSON
    rules_version  the version of the rules under which it was played
    sources        a hash for each strategy that a user wrote, by name
    files          the files in the folder that unolab wrote
    ledger         tallies  for each key, the names of its arrays: `deals`, and `counts` by name
                   notes    whatever else the result needs, as JSON
                   digests  how each strategy played, by table and name
                   seconds  the time spent playing
                   parts    a ledger for each run within this one, by name

To change the format, raise `FORMAT_VERSION`, call the new steps from `migrate`, and add folders
that the last release wrote to the tests.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FORMAT_VERSION = 3  # It covers everything in a result folder.

Stored = dict[str, Any]

# This finds a hashed parameter in a strategy's name: `ndarray-3fa9c1` in `mine:w=ndarray-3fa9c1`.
_HASHED = re.compile(r"(?<==)\w+-[0-9a-f]{6}\b")


def migrate(run: Stored, version: int, folder: Path, config: object = None) -> Stored:
    """Return a stored run of the format `version`, from this result folder, in the current format.

    `config` is the stored form of the config that may go on with the run, if there is one.
    """
    for ledger in _ledgers(run["ledger"]):
        if version < 2:
            ledger["digests"] = {}
            _gather_aliases(ledger["notes"])
        if version < 3:
            _note_parameters(ledger["notes"])
    if version < 3:
        # Earlier releases hashed the source in another way, so each identity is marked as unknown.
        # The folder's copies of the source, and the deals that are played again, show an edit.
        run["sources"] = dict.fromkeys(run["sources"], "")
        _note_recorded_files(run, folder)
        _note_earlier_search(run)
        _number_sweeps_runs(run)
    # A report may have written an old run in the current format, without a config to go by.
    return _with_names_of(config, run) if "" in run["sources"].values() else run


def _ledgers(ledger: Stored) -> Iterator[Stored]:
    """Yield a ledger and those of all the runs within it."""
    yield ledger
    for part in ledger["parts"].values():
        yield from _ledgers(part)


def _gather_aliases(notes: Stored) -> None:
    """Collect the aliases, which each kind of experiment kept in a note of its own in format 1."""
    found = {name: profile.get("alias") for name, profile in notes.get("profiles", {}).items()}
    found |= notes.get("aliases", {}) | notes.get("labels", {})
    aliases = {name: [alias] for name, alias in found.items() if alias not in (None, name)}
    notes["naming"] = {"aliases": aliases}


def _note_recorded_files(run: Stored, folder: Path) -> None:
    """Move the marks of a match's files of rounds from a journal of their own into the ledger.

    They get no layout, since their rows had other names and types. So the match recognizes such a
    file as its own, and writes it again from the first deal.
    """
    notes, journal = run["ledger"]["notes"], ".recorded.json"
    ours = notes.pop("run", None)
    with contextlib.suppress(OSError, ValueError):
        marks = json.loads((folder / journal).read_bytes())["marks"]
        notes["files"] = [
            (file, frame, "", deals, size, checksum)
            for owner, frame, _, deals, size, checksum, file in marks
            if file and owner == ours
        ]
        run["files"].append(journal)


def _note_parameters(notes: Stored) -> None:
    """Copy a tournament's parameters into its naming, which now resolves spelled-out defaults."""
    if profiles := notes.get("profiles"):
        notes["naming"]["parameters"] = {
            name: [f"{key}={text}" for key, text in profile["parameters"].items()]
            for name, profile in profiles.items()
        }


def _with_names_of(config: object, run: Stored) -> Stored:
    """Return an old run with its strategies named as this config names them.

    A parameter that is an array, a function or another object shows in a strategy's name as its
    type and a hash, and up to format 2 that hash was made another way. It cannot be worked out from
    a folder, so the old hashes of each type are paired with the config's new ones, in order.
    """
    old, new = (dict.fromkeys(_HASHED.findall(repr(each))) for each in (run["config"], config))
    text = json.dumps(run, ensure_ascii=False)
    for mark in old:
        # Without its last six characters, the hash, a mark is the name of its type.
        heirs = [other for other in new if other[:-6] == mark[:-6] and other not in text]
        if heirs and mark not in new:
            text = text.replace(mark, heirs[0])
    return dict(json.loads(text))


def _number_sweeps_runs(run: Stored) -> None:
    """File the runs of a sweep under their numbers, in place of the text of their settings."""
    config, ledger = run["config"], run["ledger"]
    if config["experiment"] == "sweep":
        numbers = {text: str(number) for number, text in enumerate(config["runs"], 1)}
        for holder, key in ((config, "runs"), (config, "points"), (ledger, "parts")):
            holder[key] = {numbers[text]: value for text, value in holder[key].items()}


def _note_earlier_search(run: Stored) -> None:
    """Mark a run of the built-in `search`, which had other constants, as one that cannot go on.

    It differs in few rounds, so the deals that are played again might not show the change.
    """
    # Since format 2, which has digests, a user's own strategy may take the plain name.
    has_digests = any(ledger["digests"] for ledger in _ledgers(run["ledger"]))
    prefix = r"builtin\." if has_digests and "search" in run["sources"] else r"(builtin\.)?"
    # This finds the name in the config's JSON, as `"search"` or as `"search:...`.
    if re.search(rf'"{prefix}search[":]', json.dumps(run["config"])):
        run["ledger"]["notes"]["outdated"] = "`search` played with other constants in that release"
