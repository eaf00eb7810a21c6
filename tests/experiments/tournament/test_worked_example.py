import re
import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples" / "is_hoarding_better.py"


def test_the_worked_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr().out
    assert "is gaur-2p," in printed and re.search(r"is worth \+\d", printed)
    assert (tmp_path / "results" / "hoarding.pdf").read_bytes().startswith(b"%PDF")
