import unolab
from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_json, print_table, print_text, working


@app.command()
def strategies(plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """List the strategies, with their aliases and parameters."""
    from unolab.experiments.framework.report.parts import Table
    from unolab.experiments.tools.listing import name_of, parameters_of

    with working():
        listed = unolab.list_strategies(plugins=plugins or ())
    if as_json:
        print_json({"strategies": listed})
        return
    for family in dict.fromkeys(entry["family"] for entry in listed if entry["family"]):
        members = [entry for entry in listed if entry["family"] == family]
        print_text(f"The family {family} ({len(members)})", "bold")
        print_table(
            Table(("name", "description"), [(name_of(e), e["description"]) for e in members])
        )
        print()
    rows = [(name_of(e), parameters_of(e), e["description"]) for e in listed if not e["family"]]
    print_text("Strategies, written NAME or NAME:param=value", "bold")
    print_table(Table(("name", "parameters", "description"), rows))
