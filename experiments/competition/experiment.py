"""Plays a competition, and decides who is disqualified.

There are three stages: each entrant's trial, its play among its own copies, and all other pairings.
An entrant that fails in one stage is left out of the next.

A pairing's tally is filed under its entrants' identities, joined by a space. So a later run finds
the tallies of those that are unchanged, and plays the others. A failure is tried again in every
run, since it takes little time and may have come from a library that was missing. Only timeouts
are remembered, under the identities and the time limit.
"""

import contextlib
import logging
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from unolab.engine.errors import InputError
from unolab.experiments.competition.config import CompetitionConfig
from unolab.experiments.competition.pairing import LOADING, Entrant, Pairing
from unolab.experiments.competition.referee import Fault, Referee
from unolab.experiments.competition.result import CompetitionResult, disqualified
from unolab.experiments.framework.execution.runner import Runner, Verifier
from unolab.experiments.framework.execution.staleness import identities_of
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import Tally
from unolab.experiments.framework.text import listed
from unolab.strategies.framework import shipping
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.identity import NOT_DATA, digest_value, stamp_of
from unolab.strategies.framework.importing import UserFiles

MAX_FILES = 200
TRIAL_DEALS, TRIAL_SHARE = 32, 16  # A trial plays so many deals, but at most 1/16 of a cell's.
TRIALS = "Loading the entries"
STAGES = {TRIALS: 1, "Playing each alone": 1, "Playing the competition": 2}  # Entrants to a pairing

Names = tuple[str, ...]  # The one or two entrants of a pairing.
Entrants = dict[str, Entrant]  # By their names.

log = logging.getLogger(__name__)


def play(config: CompetitionConfig, runner: Runner) -> None:
    """Bring the ledger up to date with the folder of entries."""
    if isinstance(runner, Verifier):  # The trials check the stored counts.
        return
    if runner.workers.cluster:
        raise InputError("a competition is played on this machine: leave out --scheduler")
    entrants, imported = _entrants(config, runner.catalog)
    ledger, names, faults = runner.ledger, list(entrants), []
    if ledger.notes.get("time limit", 0) > config.time_limit:
        ledger.tallies.clear()  # They may hold decisions that would now be too slow.
    ledger.notes["time limit"] = config.time_limit
    with contextlib.closing(Referee(runner.workers.count)) as referee:
        for label, size in STAGES.items():
            found = _play_stage(config, runner, referee, entrants, label, combinations(names, size))
            for fault in _verdicts(found):
                names.remove(fault.entry)
                # A file that another one imports is only a helper, unless it loads as an entry.
                if fault.deal != LOADING or fault.entry not in imported:
                    faults.append(fault)
    faults.sort()
    lines = [f"{each['entry']}: {each['reason']}" for each in disqualified(config, faults)]
    if len(names) < 2:
        problem = (
            f"a competition needs two entrants that play, and has {len(names)}. "
            f"An entry is a .py file directly in {config.entries}."
        )
        raise InputError("\n".join([problem, *lines]))
    for line in lines:
        log.warning(line, extra={"heading": "Disqualified"})
    if earlier := ledger.notes.get("entrants"):
        changed = [name for name in names if earlier.get(name) != entrants[name].identity]
        log.info(f"New or changed since the last run, and so played: {listed(changed) or 'none'}.")
    present = {each.identity for each in entrants.values()}
    ledger.tallies = {k: tally for k, tally in ledger.tallies.items() if present >= set(k.split())}
    ledger.notes |= {
        "entrants": {name: entrants[name].identity for name in names},
        "unrepeatable": [name for name in names if not entrants[name].is_repeatable],
        "faults": faults,
    }


def _entrants(config: CompetitionConfig, catalog: Catalog) -> tuple[Entrants, set[str | None]]:
    """Gather the house players, and read the entries' files without running them.

    Also return the names of the entries whose file another one imports.
    """
    naming, files, sources = config.naming, UserFiles(), identities_of(catalog)
    entrants, named, helpers = {}, {}, set[Path]()
    for canonical in config.strategies:
        name = naming.name(canonical)
        identity = digest_value([name, canonical, sources.get(canonical)])
        entrants[name] = Entrant(name, canonical, shipping.pack(catalog[canonical]), identity)
    for file in _files_in(Path(config.entries)):
        # An entry keeps its suffix if a house player has its name, or if that needs escapes.
        is_free = file.stem.isprintable() and naming.canonical(file.stem) not in naming.parameters
        name = named[file.resolve()] = file.stem if is_free else repr(file.name)[1:-1]
        with warnings.catch_warnings(action="ignore"):  # Python warns of odd syntax.
            modules = files.modules_of(file.resolve())
        source = {each: files.contents[each] for each in modules if each in files.contents}
        data = [f for f in files.data_of(modules, modules[0].parent) if f.suffix not in NOT_DATA]
        identity = digest_value([name, *source.values(), *map(stamp_of, data)])
        entrants[name] = Entrant(name, file.name, source, identity, config.interpret)
        helpers.update(each for each in modules[1:] if each.stem not in sys.stdlib_module_names)
    return entrants, set(map(named.get, helpers))


def _play_stage(
    config: CompetitionConfig,
    runner: Runner,
    referee: Referee,
    entrants: Entrants,
    label: str,
    pairs: Iterable[Names],
) -> dict[Names, Fault]:
    """Have these pairings played, unless the ledger has their counts or a timeout.

    Return their faults. An entrant that passes its trial is brought up to date in `entrants`.
    """
    ledger, is_trial = runner.ledger, label == TRIALS
    timeouts, deals = ledger.notes.setdefault("timeouts", {}), config.tournament([""]).deals
    if is_trial:  # Its size stays as it first was, or more rounds would change the identities.
        deals = ledger.notes.setdefault("trial", min(TRIAL_DEALS, 1 + deals // TRIAL_SHARE))
    faults, waiting, pairings = {}, [], []
    for names in pairs:
        members = [entrants[name] for name in names]
        key = " ".join(each.identity for each in members)
        tally = Tally() if is_trial else ledger.tallies.setdefault(key, Tally())
        if (timeout_key := f"{key} {config.time_limit}") in timeouts:
            faults[names] = Fault(*timeouts[timeout_key])
        elif tally.lacks(deals):
            waiting.append((names, timeout_key, tally))
            pairings.append(Pairing(config, members, tally.missing(deals), is_trial))
    done, total = 0, sum(tally.lacks(deals) for *_, tally in waiting)
    started = time.perf_counter() - ledger.seconds
    for index, message in referee.play(pairings):
        names, timeout_key, tally = waiting[index]
        with runner.recording():
            match message:
                case Fault():
                    faults[names] = message
                    if message.is_timeout:
                        timeouts[timeout_key] = message
                    done += tally.lacks(deals)
                case Entrant():
                    entrants[message.name] = message
                    done += deals
                case (chunk, counts):
                    tally.add(chunk, counts)
                    done += len(chunk)
            ledger.seconds = time.perf_counter() - started
        runner.advance(label, done, total)
    return faults


def _verdicts(faults: dict[Names, Fault]) -> Iterator[Fault]:
    """Yield the fault for which each disqualified entrant is out.

    A fault counts only against an opponent that stays in, since it would not have happened without
    that one. So those against an opponent with no fault are judged first, and each verdict voids
    the other pairings of its entrant. Only a ring of faults leaves no such order.
    """
    while faults:
        suspects = {fault.entry for fault in faults.values()}
        fault = faults[min(sorted(faults), key=lambda names: len(suspects & set(names)))]
        yield fault
        faults = {names: each for names, each in faults.items() if fault.entry not in names}


def _files_in(folder: Path) -> list[Path]:
    """Return the Python files of a folder, without hidden ones and such as `__init__.py`."""
    try:
        files = sorted(each for each in folder.iterdir() if each.suffix in (".py", ".PY"))
    except OSError as error:
        raise InputError(f"cannot read the entries in {folder}: {error.strerror}") from None
    if len(files) > MAX_FILES:
        raise InputError(f"{folder} has {len(files):,} Python files; the limit is {MAX_FILES}")
    return [file for file in files if file.is_file() and not file.name.startswith((".", "__"))]


def salvage(config: CompetitionConfig, earlier: CompetitionConfig, *_: object) -> bool:
    """Keep a whole ledger if only the place of the entries or a house player has changed."""
    return not config.conflict(earlier.model_copy(update={"entries": config.entries}))


EXPERIMENT = Experiment(CompetitionConfig, play, CompetitionResult, salvage)
