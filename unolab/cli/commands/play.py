import secrets
from functools import partial
from typing import Annotated

from typer import Argument

from unolab.cli import options
from unolab.cli.app import app
from unolab.cli.output import print_text


@app.command()
def play(
    opponents: Annotated[list[str] | None, Argument(help="Strategies.  [default: gaur-2p]")] = None,
    players: options.Players = None,
    seed: options.Seed = None,
    advisor: options.Advisor = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
) -> None:
    """Play against strategies yourself. Without --seed, every game is a new one."""
    from unolab.cli.terminal_game import Left, TerminalGame, show_hint
    from unolab.experiments.match.experiment import plan_table
    from unolab.experiments.tools.position import Advisors
    from unolab.experiments.tools.replay.run import deal_for_show

    # The first name holds the person's place. Where each names a team, it is the partner too.
    named = opponents or ["gaur-2p"]
    seats = [named[-1], *named]
    changes = options.settings(assignments, seed=seed, players=players, interpret=interpret or None)
    config, catalog = plan_table(seats, {"seed": secrets.randbelow(10**6)}, changes, plugins or ())
    rivals = [(config.naming.short(name), catalog[name]) for name in config.seating[1:]]
    advisors = Advisors.parse({"advisor": advisor} if advisor else {}, catalog).entrants(catalog)
    hint = partial(show_hint, config.rules, advisors, config.interpret)
    try:
        TerminalGame(deal_for_show(config, 0), rivals, hint).play()
    except Left:
        print_text("\nYou left the table.")
    print_text(f"For the same cards again, use --seed {config.seed}.", "dim")
