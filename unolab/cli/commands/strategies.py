import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_section, working


@app.command()
def strategies(plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """List the strategies, with their aliases and parameters."""
    from unolab.experiments.tools.listing import sections_of

    with working():
        listed = unolab.list_strategies(plugins=plugins or ())
    if as_json:
        print_json({"strategies": listed})
        return
    alone, *families = sections_of(listed)
    for section in (*families, alone):  # the last stays on screen
        print_section(section)
