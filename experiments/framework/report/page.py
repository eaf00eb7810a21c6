"""`report.html`: one file that opens offline."""

import base64
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jinja2

from unolab.experiments.framework.report.parts import Section
from unolab.experiments.framework.report.style import drawn, image

PIXELS_PER_INCH = 110  # on the page, so that every figure's letters have one size


def report_files(
    result: object, sections: list[Section], config: str
) -> Iterator[tuple[str, str | bytes]]:
    """The template reads the headline, the warnings and the versions from `result`."""
    images = {}
    for chart in (chart for section in sections for chart in section.charts):
        figure = drawn(chart.draw)
        png = image(figure, "png")
        width = round(figure.get_figwidth() * PIXELS_PER_INCH)
        images[chart.name] = {"data": base64.b64encode(png).decode(), "width": width}
        yield f"figures/{chart.name}.png", png
        yield f"figures/{chart.name}.svg", image(figure, "svg")
    page = _template().render(result=result, sections=sections, images=images, config=config)
    yield "report.html", page


def notebook_html(result: object, sections: list[Section]) -> str:
    sections = [section for section in sections if section.brief]
    return _template().render(result=result, sections=sections, images={}, fragment=True)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, autoescape=True).get_template("report.html.j2")
