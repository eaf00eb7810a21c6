"""Gathers the commands, and turns their errors into messages and exit statuses."""

import logging

import click

import unolab
from unolab.cli import running, tools
from unolab.cli.output import Notes, say
from unolab.engine.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130  # These are exit statuses.

# `unolab --help` lists the commands under these headings, by what the user wants to do.
PURPOSES = {
    "Write a strategy": [tools.strategies, tools.new, tools.check, tools.replay, running.review],
    "Compare strategies": [running.match, running.run, running.compete, running.reproduce],
    "Work with results and configs": [running.report, running.export, tools.solve, running.schema],
    "Play Uno": [tools.play, tools.advise, tools.odds],
}


class ByPurpose(click.Group):
    """A group of commands whose help lists them by their purpose, and not by the alphabet."""

    def format_commands(self, _: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each command's first sentence. In a narrow terminal it is wrapped, not cut."""
        for heading, commands in PURPOSES.items():
            with formatter.section(heading):
                # The names are padded to one width, so that the sections line up.
                rows = [(f"{each.name:10}", each.get_short_help_str(100)) for each in commands]
                formatter.write_dl(rows)


@click.group(
    cls=ByPurpose,
    commands=[command for commands in PURPOSES.values() for command in commands],
    epilog="The manual is the folder docs/ of unolab's source. Begin with docs/tutorial.md.",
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
        if "unexpected extra argument" in error.message:
            say("A flag takes one value. Where it may have several, repeat the flag for each.")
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
