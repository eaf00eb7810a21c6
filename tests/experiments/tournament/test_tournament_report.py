import csv
import html
import os
import re
import shutil
import subprocess

import pytest

import unolab

AWKWARD = ["<b>x</b>", "$a_b$", "[red]", "=1+1", r"_$\frac$"]
FIGURES = ["ranking", "heat-map", "effects", "dynamics", "simplex", "invasions", "seats"]
PLUGIN = f"""
from unolab import Heuristic, register

for steer, name in enumerate({AWKWARD!r}, 4):
    register(Heuristic(steer=steer, hold_wilds=True), name=name)
"""
# The report allows no script, so a page around it does the looking.
INSPECTOR = """<!doctype html><link rel="icon" href="data:,"><pre></pre>
<script>
function inspect(page) {
  const inked = [...page.images].filter(image => {
    const canvas = document.createElement('canvas').getContext('2d');
    canvas.drawImage(image, 0, 0, 300, 150);
    return image.width > 200 && new Set(canvas.getImageData(0, 0, 300, 150).data).size > 20;
  });
  const {scrollWidth, clientWidth} = page.documentElement, [first] = page.images;
  document.querySelector('pre').textContent +=
    `drawn ${inked.length} of ${page.images.length}, bold ${page.querySelectorAll('b').length}, ` +
    `sideways ${scrollWidth - clientWidth}, ` +
    `${first.currentSrc.slice(11, 14)} ${first.width > 900};`;
}
</script>
<iframe src="run/report.html" width="1280" onload="inspect(this.contentDocument)"></iframe>
<iframe src="run/report.html" width="390" onload="inspect(this.contentDocument)"></iframe>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("awkward")
    (root / "names.py").write_text(PLUGIN)
    config = {"strategies": AWKWARD, "baseline": "$a_b$", "rounds": 500}
    unolab.run(config, plugins=[root / "names.py"], out=root / "run", jobs=1)
    (root / "names.py").unlink()
    return root / "run"


def test_chromium_draws_every_figure_without_an_error(folder):
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not browser:
        pytest.skip("Chromium is not installed")
    (page := folder.parent / "inspector.html").write_text(INSPECTOR)
    flags = [
        *("--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"),
        *("--allow-file-access-from-files", "--enable-logging=stderr"),
        f"--user-data-dir={folder.parent / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    shown = subprocess.run(
        [browser, *flags, page.as_uri()], capture_output=True, text=True, timeout=120, check=True
    )
    for ranking in ("svg true", "png false"):  # on a desktop, and on a phone
        count = len(FIGURES)
        assert f"drawn {count} of {count}, bold 0, sideways 0, {ranking};" in shown.stdout
    assert ":CONSOLE" not in shown.stderr


def test_the_page_stands_alone_and_leads_with_the_finding(folder):
    page, result = (folder / "report.html").read_text(), unolab.load(folder)
    links = re.findall('(?:src|srcset|href)="(.*?)"', page)
    assert all(link.startswith(("data:", "#")) for link in links)
    assert page.index("<table") < page.index("<figure")
    assert html.unescape(re.search("<h1.*?>(.*)</h1>", page)[1]) == result.headline
    assert f"numba {result.versions['numba']}" in page and "rounds: 500" in page


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text_in_the_page_and_the_plots(folder, name):
    assert f"<td>{html.escape(name)}</td>" in (folder / "report.html").read_text()
    for figure in ("ranking", "heat-map", "dynamics", "invasions"):
        drawing = (folder / "figures" / f"{figure}.svg").read_text()
        assert any(html.escape(name) in text for text in re.findall("<text.*?>(.*?)<", drawing))


def test_names_stay_text_in_a_spreadsheet_and_come_back(folder):
    for file in ("payoffs.csv", "results.csv"):
        cells = [
            cell for row in csv.reader((folder / file).read_text().splitlines()) for cell in row
        ]
        assert "'=1+1" in cells and "=1+1" not in cells
    assert unolab.solve(folder).strategies == AWKWARD


def test_report_rebuilds_the_same_files_without_the_plug_in(folder, cli):
    files = [folder / "report.html", *(folder / "figures" / f"{name}.svg" for name in FIGURES)]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    ran = cli("report", folder)
    assert ran.status == 0
    assert [file.read_bytes() for file in files] == before
    assert all(name in ran.out for name in AWKWARD)
