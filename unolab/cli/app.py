"""Gathers the commands, and turns their errors into messages and exit statuses."""

import logging

import click

import unolab
from unolab.cli import running, tools
from unolab.cli.output import Notes, say
from unolab.engine.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130  # These are exit statuses.


@click.group(
    commands={**running.group.commands, **tools.group.commands},
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "token_normalize_func": lambda token: token.replace("colour", "color"),
    },
)
@click.version_option(unolab.__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Study Uno as a game. Start with `unolab reproduce` or `unolab run quick`."""


def invoke(arguments: list[str]) -> int:
    """Run one command line, and return its exit status. That is what the command returns, or 0."""
    log, notes = logging.getLogger("unolab"), Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        return app.main(arguments, "unolab", standalone_mode=False) or 0
    except InputError as error:
        say(f"Error: {error}")
        return BAD_INPUT
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:  # This is how click reports Ctrl-C.
        say("Interrupted. What a result folder had finished is kept; the same command goes on.")
        return INTERRUPTED
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # The reader has left, as `head` does.
            return 0
        raise
    finally:
        log.removeHandler(notes)
