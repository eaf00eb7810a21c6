from typing import Annotated

from typer import Argument, Exit

import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_text, working
from unolab.cli.status import FAILED


@app.command()
def check(
    strategy: Annotated[str, Argument(metavar="FILE_OR_NAME", help="A Python file, or a name.")],
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    jobs: options.Jobs = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Test a strategy against the contract, and see how it fares. Exits with 1 if it fails."""
    from unolab.experiments.tools.check import measurements

    changes = options.settings(assignments, seed=seed, rounds=rounds)
    with working():
        checkups = unolab.check(
            strategy, settings=changes, plugins=plugins or (), jobs=jobs, interpret=interpret
        )
    passed = all(checkup.passed for checkup in checkups)
    if as_json:
        print_json({"passed": passed, "strategies": [checkup.summary for checkup in checkups]})
    for checkup in () if as_json else checkups:
        print_text(checkup.name, "bold")
        for clause in checkup.clauses:
            mark, style = ("ok    ", "") if clause.passed else ("FAILED", "red")
            print_text(f"  {mark} {clause.name}: {clause.detail}", style)
        for sentence in measurements(checkup):
            print_text(f"  {sentence}")
    if not passed:
        raise Exit(FAILED)
