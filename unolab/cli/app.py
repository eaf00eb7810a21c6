"""The entry point: finds the commands, and turns errors into messages and exit statuses."""

import gc
import io
import logging
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

import unolab
from unolab.cli.status import BAD_INPUT, INTERRUPTED
from unolab.engine.errors import InputError

app = typer.Typer(
    help="Study Uno as a game. Start with `unolab reproduce` or `unolab run quick`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": lambda token: token.replace("colour", "color"),
    },
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"unolab {unolab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def invoke(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    from unolab.cli.output import Notes, say

    commands = import_module("unolab.cli.commands")
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)
    log, notes = logging.getLogger("unolab"), Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        app(arguments, prog_name="unolab")
    except InputError as error:
        say(f"Error: {error}")
        return BAD_INPUT
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # as in `| head`
            return 0
        if leaving.code == INTERRUPTED:
            say("Interrupted. What a result folder had finished is kept; the same command goes on.")
        return int(leaving.code or 0)
    finally:
        log.removeHandler(notes)
    return 0


def run_process() -> int:
    """Set this process up for one command, and run the one that it was started with."""
    # Small matrices gain nothing from BLAS threads, which would only spin beside the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Spares pydantic a search of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    # Imports make many objects and little garbage; searching them would take a fifth of a match.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        return invoke(sys.argv[1:])
    finally:
        gc.freeze()
