"""Plays a competition, and decides who is disqualified.

There are three stages: each entrant's trial, its play among its own copies, and all other pairings.
An entrant that fails in one stage is left out of the next.

A pairing's tally is filed under the identities that its entrants' trials gave. So a later run finds
the tallies of those that are unchanged, and plays the others. A failure is tried again in every
run, since it takes little time and may have come from a library that was missing. Only timeouts
are remembered, under a hash of the files and the time limit.
"""

import contextlib
import logging
import sys
import time
import warnings
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from unolab.engine.errors import InputError, brief
from unolab.experiments.competition.config import CompetitionConfig
from unolab.experiments.competition.pairing import LOADING, Entrant, Pairing, Passed
from unolab.experiments.competition.referee import Fault, Referee
from unolab.experiments.competition.result import CompetitionResult, disqualified, tally_key
from unolab.experiments.framework.execution.runner import Runner, Verifier
from unolab.experiments.framework.execution.staleness import identities_of
from unolab.experiments.framework.kinds import Experiment
from unolab.experiments.framework.storage.ledger import BLOCKS, Tally
from unolab.strategies.framework import shipping
from unolab.strategies.framework.identity import NOT_DATA, digest_value, stamp_of
from unolab.strategies.framework.importing import UserFiles

MAX_FILES = 200
TRIAL_DEALS, TRIAL_SHARE = 32, 16  # A trial plays so many deals, but at most 1/16 of a cell's.

Names = tuple[str, ...]  # The one or two entrants of a pairing.

log = logging.getLogger(__name__)


def play(config: CompetitionConfig, runner: Runner) -> None:
    """Bring the ledger up to date with the folder of entries."""
    if isinstance(runner, Verifier):  # The trials check the stored counts.
        return
    if runner.workers.cluster:
        raise InputError("a competition is played on this machine: leave out --scheduler")
    run, ledger = _Run(config, runner), runner.ledger
    if ledger.notes.get("time limit", 0) > config.time_limit:
        ledger.tallies.clear()  # They may hold decisions that would now be too slow.
    ledger.notes["time limit"] = config.time_limit
    with contextlib.closing(Referee(runner.workers.count)) as referee:
        run.stage(referee, "Loading the entries", combinations(run.entrants, 1), is_trial=True)
        run.stage(referee, "Playing each alone", combinations(run.remaining(), 1))
        run.stage(referee, "Playing the competition", combinations(run.remaining(), 2))
    names = run.remaining()
    faults = [f for f in run.verdicts() if f.deal != LOADING or f.entry not in run.imported]
    lines = [f"{each['entry']}: {each['reason']}" for each in disqualified(config, faults)]
    if len(names) < 2:
        problem = (
            f"a competition needs two entrants that play, and has {len(names)}. "
            f"An entry is a .py file directly in {config.entries}."
        )
        raise InputError("\n".join([problem, *lines]))
    for line in lines:
        log.warning(line, extra={"heading": "Disqualified"})
    ledger.tallies = {key: ledger[key] for key in sorted(run.used)}
    ledger.notes |= {"entrants": {name: run.identities[name] for name in names}, "faults": faults}
    ledger.notes["unrepeatable"] = [name for name in names if name in run.unrepeatable]


class _Run:
    """The entrants of one run, and what its stages have found so far."""

    def __init__(self, config: CompetitionConfig, runner: Runner) -> None:
        """Gather the house players, and read the entries' files without running them."""
        self.config, self.runner = config, runner
        self.entrants: dict[str, Entrant] = {}
        self.hashes: dict[str, str] = {}  # A hash of all that is known of each before it is loaded.
        self.identities: dict[str, str] = {}  # Each entrant gets one from its trial.
        self.faults: dict[Names, Fault | None] = {}
        self.unrepeatable: set[str] = set()
        self.used: set[str] = set()  # The keys of the tallies that this run has asked for.
        catalog, naming, files = runner.catalog, config.naming, UserFiles()
        sources, helpers = identities_of(catalog), set[Path]()
        for canonical in config.strategies:
            name = naming.name(canonical)
            self.entrants[name] = Entrant(name, canonical, shipping.pack(catalog[canonical]))
            self.hashes[name] = digest_value([name, canonical, sources.get(canonical)])
        named = {}
        for file in _files_in(Path(config.entries)):
            # An entry keeps its suffix if a house player has its name, or if that needs escapes.
            is_free = (
                file.stem.isprintable() and naming.canonical(file.stem) not in naming.parameters
            )
            name = named[file.resolve()] = file.stem if is_free else repr(file.name)[1:-1]
            with warnings.catch_warnings(action="ignore"):  # Python warns of odd syntax.
                modules = files.modules_of(file.resolve())
            source = {each: files.contents[each] for each in modules if each in files.contents}
            self.entrants[name] = Entrant(name, file.name, source, config.interpret)
            data = [
                f for f in files.data_of(modules, modules[0].parent) if f.suffix not in NOT_DATA
            ]
            self.hashes[name] = digest_value([name, *source.values(), *map(stamp_of, data)])
            helpers.update(each for each in modules[1:] if each.stem not in sys.stdlib_module_names)
        # A file that another one imports is only a helper, unless it loads as an entry.
        self.imported = {named.get(file) for file in helpers}

    def stage(
        self, referee: Referee, label: str, pairs: Iterable[Names], is_trial: bool = False
    ) -> None:
        """Have these pairings played, as far as the ledger lacks their counts or a timeout."""
        config, runner, ledger = self.config, self.runner, self.runner.ledger
        timeouts, deals = ledger.notes.setdefault("timeouts", {}), config.tournament([""]).deals
        # The size of a trial stays as it first was, or more rounds would change the identities.
        trial_deals = ledger.notes.setdefault("trial", min(TRIAL_DEALS, 1 + deals // TRIAL_SHARE))
        waiting = []
        for names in pairs:
            known = [self.identities.get(name, self.hashes[name]) for name in names]
            timeout_key = digest_value([known, config.time_limit])
            tally, missing = Tally(), [range(trial_deals)]
            if not is_trial:
                self.used.add(key := tally_key(names, self.identities))
                tally = ledger.tallies.setdefault(key, tally)
                missing = [tally.missing(block, deals) for block in range(BLOCKS)]
            self.faults[names] = Fault(*timeouts[timeout_key]) if timeout_key in timeouts else None
            if any(missing) and timeout_key not in timeouts:
                entrants = [self.entrants[name] for name in names]
                waiting.append(
                    (names, timeout_key, tally, Pairing(config, entrants, missing, is_trial))
                )
        pairings = [pairing for *_, pairing in waiting]
        done, total = 0, sum(len(part) for each in pairings for part in each.deals)
        started = time.perf_counter() - ledger.seconds
        for index, message in referee.play(pairings):
            names, timeout_key, tally, _ = waiting[index]
            with runner.recording():
                match message:
                    case Fault():
                        self.faults[names] = message
                        if message.is_timeout:
                            timeouts[timeout_key] = message
                        done += trial_deals if is_trial else tally.lacks(deals)
                    case Passed():
                        (name,) = names
                        self.identities[name] = digest_value([self.hashes[name], message.identity])
                        self.entrants[name] = self.entrants[name]._replace(
                            interpret=message.interpret
                        )
                        if not message.is_repeatable:
                            self.unrepeatable.add(name)
                        done += trial_deals
                    case (chunk, counts):
                        tally.add(chunk, counts)
                        done += len(chunk)
                ledger.seconds = time.perf_counter() - started
            runner.advance(label, done, total)

    def verdicts(self) -> list[Fault]:
        """Return the fault for which each disqualified entrant is out, sorted by their names.

        A fault counts only against an opponent that stays in, since it would not have happened
        without that one. So those against an opponent with no fault are judged first, and each
        verdict voids the other pairings of its entrant. Only a ring of faults leaves no such order.
        """
        faults, verdicts = {names: fault for names, fault in self.faults.items() if fault}, []
        while faults:
            suspects = {fault.entry for fault in faults.values()}
            fault = faults[min(faults, key=lambda names: len(suspects & set(names)))]
            verdicts.append(fault)
            faults = {names: each for names, each in faults.items() if fault.entry not in names}
        return sorted(verdicts)

    def remaining(self) -> list[str]:
        """Return the entrants that are not disqualified so far."""
        out = {fault.entry for fault in self.verdicts()}
        return [name for name in self.entrants if name not in out]


def _files_in(folder: Path) -> list[Path]:
    """Return the Python files of a folder, without hidden ones and such as `__init__.py`."""
    try:
        files = sorted(each for each in folder.iterdir() if each.suffix in (".py", ".PY"))
    except OSError as error:
        raise InputError(
            f"cannot read the entries in {brief(str(folder))}: {error.strerror}"
        ) from None
    if len(files) > MAX_FILES:
        raise InputError(f"{folder} has {len(files):,} Python files; the limit is {MAX_FILES}")
    return [file for file in files if file.is_file() and not file.name.startswith((".", "__"))]


def salvage(config: CompetitionConfig, earlier: CompetitionConfig, *_: object) -> bool:
    """Keep a whole ledger if only the place of the entries or a house player has changed."""
    return not config.conflict(earlier.model_copy(update={"entries": config.entries}))


EXPERIMENT = Experiment(CompetitionConfig, play, CompetitionResult, salvage)
