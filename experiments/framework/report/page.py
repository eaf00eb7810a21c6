"""`report.html`: one file that opens offline."""

import base64
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import jinja2

from unolab.experiments.framework.report.parts import Section


def report_files(
    result: object, sections: list[Section], config: str
) -> Iterator[tuple[str, str | bytes]]:
    """The template reads the headline, the warnings and the versions from `result`."""
    from unolab.experiments.framework.report.drawing.figure import SCREEN_DPI, drawn, images

    shown = {}
    for chart in (chart for section in sections for chart in section.charts):
        files = images(figure := drawn(chart.draw))
        width = round(figure.get_figwidth() * SCREEN_DPI)
        shown[chart.name] = {"data": base64.b64encode(files["png"]).decode(), "width": width}
        yield from ((f"figures/{chart.name}.{kind}", data) for kind, data in files.items())
    page = _template().render(result=result, sections=sections, images=shown, config=config)
    yield "report.html", page


def notebook_html(result: object, sections: Sequence[Section], folded: bool = True) -> str:
    """Long tables start `folded`."""
    return _template().render(
        result=result, sections=sections, images={}, fragment=True, folded=folded
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, autoescape=True).get_template("report.html.j2")
