import pytest

import unolab

CHAMPION = "hold-first-best-attack-drift"


@pytest.mark.parametrize(
    ("typed", "champion"), [("gaur-4p", "gaur-2p"), ("gaur-2p", "gaur-2p"), (CHAMPION, CHAMPION)]
)
def test_a_checkup_has_one_name_for_each_strategy_and_takes_any_spelling(cli, typed, champion):
    [checkup] = unolab.check(typed, settings={"rounds": 20}, jobs=1)
    assert (checkup.name, list(checkup.win_rates)) == (typed, ["random", champion])
    assert checkup.win_rates[CHAMPION] == checkup.win_rates["gaur-2p"]
    [summary] = cli(f"check {typed} --rounds 20 --jobs 1 --json").json["strategies"]
    assert (summary["name"], list(summary["win_rates"])) == (typed, ["random", champion])
