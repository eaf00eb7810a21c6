"""Gathers the commands, and turns their errors into messages and exit statuses."""

import logging
from typing import Annotated

import typer

import unolab
from unolab.cli import running, tools
from unolab.cli.output import Notes, say
from unolab.engine.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130  # Exit statuses. Typer itself turns Ctrl-C into the second.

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
app.add_typer(running.commands)
app.add_typer(tools.commands)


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
    """Declare the flags that come before a command."""


def invoke(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    log, notes = logging.getLogger("unolab"), Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        app(arguments, prog_name="unolab")
    except InputError as error:
        say(f"Error: {error}")
        return BAD_INPUT
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # the reader has left, as `head` does
            return 0
        if leaving.code == INTERRUPTED:
            say("Interrupted. What a result folder had finished is kept; the same command goes on.")
        return int(leaving.code or 0)
    finally:
        log.removeHandler(notes)
    return 0
