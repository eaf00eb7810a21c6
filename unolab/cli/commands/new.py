from typing import Annotated

from typer import Argument, Option

from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_text


@app.command()
def new(
    name: Annotated[str, Argument(help="Such as my-strategy, or the path of the file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write a working strategy file to edit."""
    from unolab.experiments.framework.shell import command_line
    from unolab.strategies.framework.catalog.template import write_strategy_file

    name, path = write_strategy_file(name, overwrite)
    if as_json:
        print_json({"name": name, "file": str(path)})
        return
    file = command_line([str(path)])
    print_text(f"Wrote {path}. Edit it, then:")
    print_text(f"  unolab check {file}")
    print_text(f"  unolab match {name} gaur-2p --plugin {file} --until-decided")
