"""`train` and `psro`."""

import hashlib
import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cmaes
import numpy as np
import pytest

import unolab
from support.folders import interrupted
from unolab import Heuristic, InputError, StrategyError
from unolab.experiments.learning import psro
from unolab.experiments.learning.config import ITSELF, Division, draw_fixtures
from unolab.experiments.learning.space import Space
from unolab.strategies.expert import Expert

SAVER = """
    @register
    class Saver(Strategy):
        wild: float = 2
        favorite: Color = Color.RED
        tastes: tuple[float, float] = (0.0, 0.0)

        def __post_init__(self):
            if self.wild > 3:
                raise ValueError("too eager")

        def score_card(self, view, card):
            return self.wild if card.is_wild else self.tastes[int(card.is_action)]
"""
FORMAT_1 = Path(__file__).parents[1] / "framework/stored/format-1"
SMALL = {"generations": 3, "rounds": 512, "test_rounds": 512}
CMA = {"experiment": "train", "strategy": "heuristic", "against": "random", **SMALL}
GRADIENT = CMA | {"strategy": "learned", "optimizer": "gradient", "from_scratch": True}
DIVISIONS = [
    {"against": "random", "self_play": 0.5},
    {"players": [3, 4], "vary": 0.3, "self_play": 1},
]
LEAGUE = CMA | {"strategy": "expert", "optimizer": "gradient", "league": DIVISIONS, "rounds": 300}
PSRO = {
    "experiment": "psro",
    "strategy": "heuristic",
    "strategies": ["random", "heuristic:actions=1"],
    "steps": 2,
    "payoff_rounds": 4000,
    **SMALL,
}


def stored(folder):
    names = ("trained.json", "results.csv", "responses/*")
    return {path.name: path.read_text() for name in names for path in Path(folder).glob(name)}


def test_cma_improves_a_users_class_and_its_file_can_be_named(cli, plugin):
    config = CMA | {"strategy": "saver", "generations": 8, "rounds": 2000, "test_rounds": 20_000}
    result = unolab.run(config, plugins=[plugin(SAVER)], out="out", jobs=1)
    after, before = result.summary["win_rates"], result.summary["starting_win_rates"]
    (name,) = after
    assert after[name]["low"] > before[name]["high"]
    assert result.parameters["wild"] < min(result.parameters["tastes"])
    assert result.parameters["favorite"] == "red"
    again = cli("match out/trained.json random --plugin mine.py --rounds 20000 --json").json
    assert again["win_rates"][0]["estimate"] == pytest.approx(after[name]["estimate"], abs=1e-12)
    assert Path("out/figures/learning-curve.png").exists()
    assert unolab.load("out").headline == result.headline


def test_gradient_learns_from_scratch_to_beat_the_papers_best():
    config = GRADIENT | {"against": "gaur-2p", "rounds": 20_000, "test_rounds": 10_000}
    (rate,) = unolab.run(config, jobs=1).win_rates.values()
    assert rate.low > 0.52


@pytest.mark.slow
def test_expert_learns_from_scratch_and_leaves_its_other_network_alone():
    config = GRADIENT | {"strategy": "expert", "generations": 1, "test_rounds": 3000}
    few, many = (unolab.run(config | {"rounds": rounds}) for rounds in (1, 25_000))
    assert next(iter(many.win_rates.values())).low > 0.6
    assert few.parameters["crowd"] == many.parameters["crowd"]


@pytest.mark.parametrize("fine_tuned", [False, True])
def test_a_new_critic_does_not_undo_an_expert_that_may_draw_by_choice(fine_tuned):
    start, rules = Expert(fine_tuned=fine_tuned), {"preset": "official", "max_turns": 100}
    config = CMA | {"strategy": start, "optimizer": "gradient", "rules": rules, "test_rounds": 2}
    assert tuple(unolab.run(config | {"rounds": 100}, jobs=1).parameters["duel"]) == start.drawing


@pytest.mark.slow
def test_a_short_training_exploits_the_untuned_expert_under_the_official_rules():
    rules = {"preset": "official", "max_turns": 400}
    settings = {"generations": 7, "rules": rules, "test_rounds": 2000}
    result = unolab.run("exploit-expert-untuned", settings=settings)
    assert result.win_rates["expert:fine_tuned=false"].low > 0.52


def test_a_league_gives_each_table_its_share_and_varies_only_what_can_be_dealt():
    league = [
        Division(share=3, against=["a", "a", "b"]),
        Division(players=[3, 4], vary=0.5, self_play=1),
    ]
    fixtures = draw_fixtures(league, np.random.default_rng(0))
    assert Counter(each.rival for each in fixtures) == {"a": 100, "b": 50, ITSELF: 50}
    assert {each.rules for each in fixtures if each.players == 2} == {unolab.Rules()}
    assert {each.players for each in fixtures if each.rules.teams} == {4}
    assert {each.rules.last_card for each in fixtures} == {"any", "no_wild", "number"}


@pytest.mark.parametrize(
    "config",
    [CMA | {"self_play": 0.5}, GRADIENT | {"self_play": 0.5}, LEAGUE, PSRO],
    ids=["cma", "gradient", "league", "psro"],
)
@pytest.mark.slow
def test_an_interrupted_run_ends_as_a_whole_one_does(here, config):
    calls = []
    unolab.run(config, out="whole", jobs=1, progress=lambda *call: calls.append(call))
    left = iter(range(2 if "optimizer" in config else len(calls) // 2, 0, -1))

    def interrupt(*_):
        if next(left, 1) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        unolab.run(config, out="broken", jobs=1, progress=interrupt)
    assert not stored("broken")
    unolab.run(config, out="broken", jobs=2)
    assert stored("broken") == stored("whole") != {}


@pytest.mark.parametrize("config", [CMA, GRADIENT], ids=["cma", "gradient"])
def test_another_seed_trains_another_strategy(config):
    first, second = (unolab.run(config, seed=seed, jobs=1).parameters for seed in (1, 2))
    assert first != second


@pytest.mark.parametrize(("learning_rate", "warnings"), [(1e-9, 1), (0.1, 0)])
def test_a_training_that_changes_nothing_says_so(learning_rate, warnings):
    config = {"experiment": "train", "strategy": "learned", "optimizer": "gradient"}
    config |= {"generations": 1, "rounds": 200, "test_rounds": 2, "learning_rate": learning_rate}
    found = unolab.run(config, jobs=1).warnings()
    assert sum("changed no parameter" in each for each in found) == warnings


def test_gradient_trains_under_house_rules_at_a_full_table():
    rules = {"preset": "official", "stacking": True, "seven_zero": True, "target_score": 150}
    config = GRADIENT | {"players": 3, "rules": rules, "generations": 1, "from_scratch": False}
    trained = unolab.run(config, jobs=1).parameters["policy"]
    plain = unolab.run(config | {"rules": "paper"}, jobs=1).parameters["policy"]
    start = np.round(unolab.Learned().policy, 4)
    assert 0 < np.abs(trained - start).max() < 0.1
    assert trained != plain


@pytest.fixture
def another_processor(monkeypatch):
    """From then on the optimizer proposes other points, and the solver gives other weights."""
    ask, solve = cmaes.CMA.ask, psro.equilibrium

    def nudged(payoffs):
        found = solve(payoffs)
        return replace(found, weights=found.weights * (1 - 1e-9))

    def move():
        monkeypatch.setattr(cmaes.CMA, "ask", lambda optimizer: -ask(optimizer))
        monkeypatch.setattr(psro, "equilibrium", nudged)

    return move


def trained_files(folder):
    return {name: text for name, text in stored(folder).items() if name.endswith(".json")}


@pytest.mark.parametrize("config", [CMA, PSRO], ids=["cma", "psro"])
def test_extending_on_another_processor_keeps_what_was_tested(
    here, no_report, another_processor, config
):
    longer = config | {"test_rounds": 1024}
    expected = unolab.run(longer, out="whole", jobs=1).table
    unolab.run(config, out="out", jobs=1)
    another_processor()
    assert unolab.run(longer, out="out", jobs=1).table.equals(expected)
    assert stored("out") == stored("whole")
    unolab.report("out")
    assert stored("out") == stored("whole")
    unolab.run(config, out="afresh", jobs=1)
    assert trained_files("afresh") != trained_files("whole")


def test_resuming_on_another_processor_goes_on_from_the_points_that_were_tested(
    here, no_report, another_processor
):
    whole, labels = unolab.run(CMA, jobs=1), set()
    interrupted(CMA, "out", "generation 3")
    another_processor()
    resumed = unolab.run(CMA, out="out", jobs=1, progress=lambda label, *_: labels.add(label))
    assert (resumed.parameters, resumed.win_rates) == (whole.parameters, whole.win_rates)
    assert "Playing generation 2" not in labels


@pytest.mark.slow
@pytest.mark.parametrize("file", ["store.npz", "checkpoint.npz"])
def test_format_1_on_another_processor_reports_what_it_stores(
    here, no_report, another_processor, file
):
    shutil.copytree(FORMAT_1, here, dirs_exist_ok=True)
    Path("out").mkdir()
    shutil.copy(f"cma/{file}", "out")
    config = json.loads(Path("cma/config.json").read_text()) | {"test_rounds": 2000}
    another_processor()
    result = unolab.run(config, out="out", jobs=1)
    finished = file == "store.npz"
    expected = unolab.load("cma") if finished else unolab.run(config, jobs=1)
    assert (result.parameters, result.curve) == (expected.parameters, expected.curve)
    again = unolab.match("out/trained.json", "gaur-2p", rounds=2000, plugins="thrifty.py")
    (rate,) = result.win_rates.values()
    assert again.win_rates[0].estimate == pytest.approx(rate.estimate, abs=1e-12)


def test_psro_exploits_a_weak_population_and_adds_the_response(here):
    result = unolab.run(PSRO | {"test_rounds": 4000}, out="out", jobs=1)
    assert result.exploitabilities[0].low > 0
    assert result.equilibria[1] == {"responses/step-1.json": 1.0}
    assert result.exploitabilities[1].estimate < result.exploitabilities[0].estimate
    assert json.loads(Path("out/responses/step-2.json").read_text())["strategy"] == "heuristic"


def test_a_training_calls_each_strategy_by_the_name_that_was_typed():
    against = ["gaur-2p", {"name": "keeper", "label": "Hoarder"}, "hold-last-best-calm-drift"]
    result = unolab.run(CMA | {"strategy": "random", "against": against, "generations": 1}, jobs=1)
    names, summary = ["gaur-2p", "Hoarder", "hold-last-best-calm-drift"], result.summary
    assert list(result.win_rates) == list(summary["starting_win_rates"]) == names
    assert list(summary["win_rates"]) == names
    assert all(f"against {name}" in result.headline for name in names)
    assert summary["strategy"] == "random" and "Trained, heuristic wins" in result.headline
    assert result.win_rates["hold-first-best-attack-drift"] == result.win_rates["gaur-2p"]
    assert result.win_rates["keeper"] == result.win_rates["Hoarder"]


def test_psro_stops_at_a_response_that_gains_less_than_the_tolerance(here):
    config = PSRO | {"test_rounds": 4000, "steps": 20, "tolerance": 0.03}
    result = unolab.run(config, out="out", jobs=1)
    *earlier, last = result.exploitabilities
    assert last.high < 0.03 <= min(gain.high for gain in earlier)
    assert len(result.equilibria) == len(result.exploitabilities) < 20
    assert len(result.payoffs) == len(PSRO["strategies"]) + len(earlier)
    mixture = unolab.Mixture(unolab.load("out").equilibria[-1])
    assert unolab.match(mixture, "random", rounds=4000).win_rates[0].low > 0.5


def test_psro_calls_each_strategy_by_one_name(here):
    unolab.run(PSRO | {"strategies": ["random", "gaur-2p"], "steps": 1}, out="out", jobs=1)
    result = unolab.load("out")
    assert result.equilibria[0] == result.summary["steps"][0]["equilibrium"] == {"gaur-2p": 1}
    assert result.equilibria[0].get("hold-first-best-attack-drift") == 1
    names = ["random", "gaur-2p", "responses/step-1.json"]
    assert list(result.payoffs.index) == list(result.payoffs) == names
    assert result.payoffs.loc["gaur-2p", "random"] > 0.55
    page = Path("out/report.html").read_text()
    assert "100% gaur-2p" in page and all(name in page for name in result.equilibria[1])


@pytest.mark.parametrize(
    ("config", "curve", "digest"),
    [
        (GRADIENT | {"self_play": 0.5}, [0.49609375, 0.474609375], "fcc748b07c65"),
        (
            GRADIENT | {"players": 4, "rules": {"teams": True}},
            [0.505859375, 0.513671875],
            "8e7da6a4ccbf",
        ),
        (GRADIENT | {"players": 3, "rules": "official"}, [0.318359375, 0.3125], "0038f16769af"),
        (LEAGUE, [0.45666666666666667, 0.39666666666666667], "73ee0feaa29e"),
    ],
    ids=["learned", "teams", "official", "league"],
)
def test_a_seed_trains_the_released_weights(config, curve, digest):
    result = unolab.run(config | {"generations": 2, "learning_rate": 0.3}, jobs=1)
    assert result.curve == curve
    # The release had no `fine_tuned`, which is a switch and no weight.
    released = {name: value for name, value in result.parameters.items() if name != "fine_tuned"}
    assert hashlib.sha256(json.dumps(released).encode()).hexdigest()[:12] == digest


def test_a_finished_training_drops_the_optimizers_state_and_still_extends(here, no_report):
    unolab.run(GRADIENT, out="out", jobs=1)
    assert "state" not in unolab.load("out").ledger.notes
    longer = GRADIENT | {"test_rounds": 1024}
    extended, whole = unolab.run(longer, out="out", jobs=1), unolab.run(longer, jobs=1)
    assert (extended.parameters, extended.win_rates) == (whole.parameters, whole.win_rates)


def test_a_space_keeps_each_parameters_type_and_bounds():
    space = Space(Heuristic(steer=3), ["hold-wilds", "steer"], {"steer": (0, 5)})
    assert space.strategy_at(np.zeros(2)) == Heuristic(steer=3)
    assert space.strategy_at(np.array([0.6, -0.4])) == Heuristic(hold_wilds=True, steer=2)
    assert space.strategy_at(np.array([0.4, 9.0])) == Heuristic(steer=5)


@pytest.mark.parametrize(
    "config", [CMA, GRADIENT, LEAGUE | {"league": []}], ids=["cma", "gradient", "expert"]
)
def test_an_opponent_that_fails_is_named(plugin, config):
    source = """
        @register
        class Brittle(Strategy):
            def score_card(self, view, card):
                return 1 / (view.turn - 70)
    """
    with pytest.raises(StrategyError, match="brittle raised ZeroDivisionError"):
        unolab.run(config | {"against": "brittle"}, plugins=[plugin(source)], jobs=1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parameters": ["stear"]}, "Did you mean steer"),
        ({"bounds": {"steer": [3, 1]}}, "low below high"),
        ({"optimizer": "gradient"}, "only `learned`"),
        ({"strategy": "learned"}, "the limit of cma is 500"),
        ({"from_scratch": True}, "does not apply to optimizer: cma"),
        ({"against": []}, "name an opponent"),
        ({"league": DIVISIONS}, "only `expert` trains in a league"),
        (LEAGUE | {"league": [{"players": 3}]}, "name an opponent, or set self_play"),
        (LEAGUE | {"league": [{"self_play": 1, "rules": {"max_turns": 1e7}}]}, "view.history"),
        (LEAGUE | {"self_play": 0.5}, "set this in its entries"),
        ({"generations": 0}, "at least 1"),
    ],
)
def test_bad_configs_name_their_cause(changes, message):
    with pytest.raises(InputError, match=message):
        unolab.run(CMA | changes)
