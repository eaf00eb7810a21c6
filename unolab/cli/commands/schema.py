from unolab.cli.app import app
from unolab.cli.output import print_json


@app.command()
def schema() -> None:
    """Print the JSON Schema of config files, for editors."""
    from unolab.experiments.framework.schema import config_schema

    print_json(config_schema())
