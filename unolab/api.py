"""The public functions of `unolab`. Each command of the command line calls one of them.

They turn their arguments into config keys, and leave the work to `experiments/`. `advise`,
`check` and `solve` are defined beside their tools.

The functions share most of their keywords, so those are declared in the `TypedDict`s below. Editors
and type checkers read these, and `_with_keywords` enforces them and shows them to `help()`.
"""

from collections.abc import Mapping, Sequence
from functools import wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, cast, get_args, get_type_hints

from unolab.engine.errors import unknown
from unolab.experiments.framework import running
from unolab.experiments.framework.config.document import given
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.execution.runner import Progress
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import ConfigLike, PathLike, Paths, as_paths, plan
from unolab.experiments.match.experiment import plan_table
from unolab.experiments.match.files import record_files
from unolab.experiments.match.records import Records, record_match
from unolab.experiments.match.result import MatchResult
from unolab.experiments.tools.listing import listing_of
from unolab.experiments.tools.replay import Replay, replay_match
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike

if TYPE_CHECKING:  # Their modules load what a match does without, such as pandas.
    from unolab.experiments.competition.result import CompetitionResult
    from unolab.experiments.reproduce.experiment import Reproduction
    from unolab.experiments.review.result import ReviewResult

Function = TypeVar("Function")
Entries = Sequence[StrategyLike | Mapping[str, Any]]

# Every other keyword has the default None.
DEFAULTS = {
    "plugins": (),
    "data_files": (),
    "interpret": False,
    "overwrite": False,
    "rotate": True,
    "until_decided": False,
}


class _Common(TypedDict, total=False):
    seed: int | None
    settings: Mapping[str, Any] | None
    plugins: Paths
    interpret: bool


class _Table(_Common, total=False):
    players: int | None
    rules: RulesLike | None
    start: Mapping[str, Any] | None


class _LocalRun(_Common, total=False):
    out: PathLike | None
    data_files: Paths
    jobs: int | None
    overwrite: bool
    progress: Progress | None


class _Run(_LocalRun, total=False):
    scheduler: str | None


class _Rounds(_Table, _Run, total=False):
    rounds: int | None
    rotate: bool


class _Match(_Rounds, total=False):
    until_decided: bool
    margin: float | None
    records: PathLike | None
    events: PathLike | None
    cards: PathLike | None


class _AnyExperiment(_Run, total=False):
    rounds: int | None
    strategies: Entries | None
    tables: str | None
    until_settled: bool | None
    tolerance: float | None


class _Competition(_LocalRun, total=False):
    rounds: int | None
    rules: RulesLike | None
    players: int | None
    strategies: Entries | None
    time_limit: float | None


def _with_keywords(function: Function) -> Function:
    """List the keys of a function's `**options: Unpack[...]` in its signature; refuse others."""
    target: Any = function
    *parameters, options = signature(target).parameters.values()
    parameters += [
        Parameter(name, Parameter.KEYWORD_ONLY, default=DEFAULTS.get(name), annotation=kind)
        for name, kind in get_type_hints(*get_args(options.annotation)).items()
    ]
    target.__signature__ = signature(target).replace(parameters=parameters)
    names = [each.name for each in parameters if each.kind != Parameter.VAR_POSITIONAL]

    @wraps(target)
    def checked(*arguments: object, **keywords: object) -> Any:
        for name in keywords:
            if name not in names:
                raise TypeError(f"{target.__name__}() got an {unknown('keyword', name, names)}")
        return target(*arguments, **keywords)

    return cast(Function, checked)


@_with_keywords
def run(config: ConfigLike, **options: Unpack[_AnyExperiment]) -> Any:
    """Run an experiment of any kind, and return its `Result`, whose class depends on the config.

    Parameters
    ----------
    config
        A YAML file, the name of a bundled config, or a mapping with the same keys.
    out
        The result folder. What it already holds is not played again. Without it, nothing is
        written.
    seed, rounds, strategies
        Replace the config's own. A strategy is as in `match`, or a config's entry.
    tables
        For a tournament of three or more players: `"all"` plays every seating, and `"fields"` only
        seats each strategy alone among copies of another.
    until_settled
        For a tournament: play only the pairs of strategies that are in doubt, until the answer is
        certified. `rounds` is then the most that one pair may play.
    tolerance
        Certified means that, with 95% confidence, no listed strategy gains more than this by
        deviating. The default is 0.0005.
    settings
        Replaces any config keys, by dotted name: `{"rules.hand_size": 12}`. A key that is given
        both here and as an argument, such as `seed`, takes the value given here.
    plugins
        Python files of strategies to run first.
    data_files
        Data files of the plug-ins, to copy into `out`. Without this only source and trained files
        are copied.
    jobs
        How many cores to use; by default, all. The numbers do not depend on it.
    scheduler
        The address of a Dask scheduler, whose workers then play.
    overwrite
        Whether another run's results in `out` may be replaced.
    interpret
        Run every strategy that is not built in as plain Python. The numbers are the same.
    progress
        Called now and then with a label, the deals done and the deals in all.

    Examples
    --------
    >>> result = unolab.run({"strategies": ["gaur-2p", "random"], "rounds": 1000})
    >>> result.equilibrium
    {'gaur-2p': 1.0}
    """
    keys, (settings, *files), how = _split(options)
    return running.execute(plan(config, {**keys, **settings}, *files), *how)


@_with_keywords
def reproduce(*claims: str, **options: Unpack[_Run]) -> "Reproduction":
    """Measure published claims afresh, and compare.

    Parameters
    ----------
    *claims
        Names, as `unolab reproduce --help` lists them. The default is "equilibrium".
    settings
        Replaces config keys, by dotted name, in every experiment that the claims run.
    out, seed, plugins, data_files, jobs, scheduler, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> unolab.reproduce("ticket-to-ride").agrees
    True
    """
    settings = dict(options.pop("settings", None) or {})
    own = {key: settings.pop(key) for key in ("seed", "interpret") if key in settings}
    result = _run("reproduce", options, claims=claims or None, settings=settings, **own)
    return cast("Reproduction", result)


@_with_keywords
def compete(folder: PathLike, **options: Unpack[_Competition]) -> "CompetitionResult":
    """Play a tournament among the Python files of a folder, and disqualify those that fail.

    This is no sandbox: the entries run with your rights.

    Parameters
    ----------
    folder
        Each `.py` file in it that has one strategy is an entry, named after the file.
    rounds
        How many each plays against each other one. The default is 1,000.
    seed, rules, players
        As in `match`.
    strategies
        House players, who join in. Each is as in `run`.
    time_limit
        The seconds for one decision. The default is 1.
    out
        The result folder. Given again, only the entries that are new or changed are played.
    settings, plugins, data_files, jobs, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> import os
    >>> os.mkdir("entries")
    >>> unolab.compete("entries", strategies=["gaur-2p", "random"]).leaderboard["entry"][0]
    'gaur-2p'
    """
    return cast("CompetitionResult", _run("competition", options, entries=folder))


def load(folder: PathLike) -> Any:
    """Return the result that a folder stores. Nothing is played, and no plug-in is run.

    Parameters
    ----------
    folder
        The `out` of a finished run.

    Examples
    --------
    >>> played = unolab.match("gaur-2p", "random", rounds=1000, out="results/duel")
    >>> unolab.load("results/duel").win_rates == played.win_rates
    True
    """
    return running.load(folder)


def report(folder: PathLike) -> Any:
    """Load a folder's result, and write its report, tables and figures again from its counts.

    Parameters
    ----------
    folder
        The `out` of a finished run.

    Examples
    --------
    >>> _ = unolab.match("gaur-2p", "random", rounds=1000, out="results/duel")
    >>> unolab.report("results/duel").rounds
    1000
    """
    return running.load(folder, rewrite=True)


@_with_keywords
def match(*strategies: StrategyLike, **options: Unpack[_Match]) -> MatchResult:
    """Play one table, rotated through every seat.

    Parameters
    ----------
    *strategies
        Names, classes, instances or plain functions, seated in this order. Under `teams`, give one
        for each team or one for each seat. Without `players`, four, six or any larger even number
        of them is read as one for each seat.
    players
        The size of the table. The last strategy fills the remaining seats.
    rounds
        How many to play; with `until_decided`, the most.
    seed
        The same seed gives the same deals. The default is 1.
    rules
        A preset, such as "official", a mapping of rule options, or `Rules`.
    start
        A position in place of the usual deal: `hands` (each seat's known cards), `hand_sizes`,
        `top` and `color`. What it leaves open is dealt at random.
    rotate
        If false, each strategy stays in the seat given, and a deal is one round.
    until_decided
        Stop once the first strategy is surely better, worse or equal. See the result's `verdict`.
    margin
        Equal means a win rate within this of a fair share. The default is 0.005.
    records, events, cards
        Files to write, .csv or .parquet. They get the frames that `record` calls `rounds`, `events`
        and `cards`. The first has another name here because `rounds` is the number to play.
    out, settings, plugins, data_files, jobs, scheduler, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> result = unolab.match("gaur-2p", "random", rounds=10_000)
    >>> round(result.win_rates[0].estimate, 1)
    0.6
    """
    return cast(MatchResult, running.execute(*_match_arguments(strategies, options)))


@_with_keywords
def record(*strategies: StrategyLike, **options: Unpack[_Match]) -> Records:
    """Play the rounds of `match`, and return them as frames: `rounds`, `events` and `cards`.

    Frames that would take more than a third of this machine's memory are refused. For so many
    rounds, have `match` write `events` and `cards` to files.

    Parameters
    ----------
    *strategies, players, rounds, seed, rules, start, rotate, until_decided, margin
        As in `match`.
    records, events, cards, out, overwrite
        As in `match`: what to write as well.
    settings, plugins, data_files, jobs, scheduler, interpret, progress
        As in `run`.

    Examples
    --------
    >>> rounds, events, cards = unolab.record("gaur-2p", "random", rounds=100)
    >>> len(rounds), len(cards.query("source == 'dealt'"))
    (100, 1400)
    """
    return record_match(*_match_arguments(strategies, options))


@_with_keywords
def review(
    strategy: StrategyLike,
    *,
    against: StrategyLike | Sequence[StrategyLike] = (),
    advisor: StrategyLike | None = None,
    **options: Unpack[_Rounds],
) -> "ReviewResult":
    """Find where a strategy loses: split the gap to an advisor among kinds of decision.

    Parameters
    ----------
    strategy
        The one to review. It is seated as the first strategy of a `match`.
    against
        Its opponent, or a list of those that follow it in that match. The default is `gaur-2p`.
    advisor
        The stronger player to compare it with. The default is `expert`.
    rounds
        How many the strategy plays. The default is 20,000.
    players, seed, rules, start, rotate
        As in `match`, whose deals these are.
    out, settings, plugins, data_files, jobs, scheduler, overwrite, interpret, progress
        As in `run`.

    Examples
    --------
    >>> careless = "gaur-2p:best_color=false"
    >>> unolab.review(careless, advisor="gaur-2p").losses[0].situation
    "named a color of which it held fewer cards than of the advisor's"
    """
    result = _run("review", options, strategy=strategy, against=against or None, advisor=advisor)
    return cast("ReviewResult", result)


@_with_keywords
def replay(
    *strategies: StrategyLike,
    deal: int = 0,
    versus: StrategyLike | None = None,
    **options: Unpack[_Table],
) -> Replay:
    """Replay one deal move by move, with each option's score.

    Parameters
    ----------
    *strategies, players, seed, rules, start
        As in `match`, whose deals these are.
    deal
        The deal's number, from 0.
    versus
        Another strategy, to compare with the first one. The replay is then of the first deal, from
        `deal` on, that would end differently if it took that one's seat. Where the first name
        stands for a team, it takes both of the team's seats.
    settings, plugins, interpret
        As in `run`.

    Examples
    --------
    >>> replay = unolab.replay("gaur-2p", "random", deal=3)
    >>> replay.winner, replay.turns
    (0, 33)
    """
    return replay_match(*plan_table(strategies, **options), deal, versus)


def list_strategies(*, plugins: Paths = ()) -> list[dict[str, Any]]:
    """Return the name, aliases, description, family and parameters of every strategy.

    Your own strategies come first, and then the built-ins that most studies start from.

    Parameters
    ----------
    plugins
        Python files whose strategies are listed too.

    Examples
    --------
    >>> sum(each["family"] == "gaur" for each in unolab.list_strategies())
    48
    """
    return listing_of(Catalog(as_paths(plugins)))


def _split(options: Any) -> tuple[dict[str, Any], list[Any], list[Any]]:
    """Sort keywords into config keys, the later arguments of `plan`, and those of `execute`.

    A keyword with its default value is left to the config.
    """
    keys = {
        name: value for name, value in given(**options).items() if value is not DEFAULTS.get(name)
    }
    loading = [keys.pop(name, {}) for name in ("settings", "plugins", "data_files")]
    names = "jobs", "scheduler", "out", "overwrite", "progress"
    jobs, scheduler, *how = (keys.pop(name, None) for name in names)
    return keys, loading, [Workers(jobs, scheduler), *how]


def _run(kind: str, options: Any, **own_keys: Any) -> object:
    """Run a kind of experiment, with a function's keywords and those `own_keys` that are set."""
    keys, loading, how = _split(options)
    return running.execute(plan(keys | given(experiment=kind, **own_keys), *loading), *how)


def _match_arguments(strategies: Sequence[StrategyLike], options: Any) -> list[Any]:
    """Plan a match and its files, and return the arguments of `execute` and of `record_match`."""
    rounds, events, cards = (options.pop(name, None) for name in ("records", "events", "cards"))
    keys, loading, how = _split(options)
    planned = plan_table(strategies, *loading, **keys)
    files = record_files(planned, options.get("out"), rounds=rounds, events=events, cards=cards)
    return [planned, *how, files]
