"""Write a table for LaTeX, in which every cell stays text. It needs only the package booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from unolab.experiments.framework.report.parts import Table
from unolab.experiments.framework.text import one_line

START = "% Exported by unolab."  # By this, a later export knows that it may replace a file.

GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK.split(), strict=True))
MATH |= {"±": "pm", "\N{MULTIPLICATION SIGN}": "times", "≤": "leq", "≥": "geq", "≠": "neq"}
MATH |= {"≈": "approx", "→": "rightarrow", "∞": "infty"}
# This gives the LaTeX for each character that would not print as itself.
SPELLED = {
    **{sign: f"\\{sign}" for sign in "_&%$#{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # After `\\`, they would be its arguments.
    **{sign: f"$\\{name}$" for sign, name in MATH.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",  # The default font has no straight quote.
    "\N{MINUS SIGN}": "$-$",
}
# Every engine has these letters in its default font.
READ_AS_IS = (
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĀāĂăĆćĈĉĊċČčĎďĒēĔĕĖėĚěĜĝĞğĠġĢģĤĥ"
    "ĨĩĪīĬĭİĴĵĶķĹĺĻļĽľŁłŃńŅņŇňŌōŎŏŐőŒœŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŴŵŶŷŸŹźŻżŽžȘșȚțǍǎǏǐǑǒǓǔ"
    "¡¿°…§·½¼¾²³—“”\u0131\u2013\u2018\u2019"
)
NARROW = 16  # A heading is wrapped to so many letters, about the width of `50.00% ± 0.25%`.
NUMBER = re.compile(r"[-+]?\d.*|-?")  # A cell of a numeric column: `-1.5`, `62% ± 1`, `-` or blank.


def tabular(table: Table, caption: str) -> str:
    """Return the source of a `tabular`, under a comment that holds the caption.

    There is no float around it, since its place and its caption are the paper's to choose.
    """
    rows = [list(map(one_line, row)) for row in table.rows]
    numeric = [
        name != "strategy" and all(NUMBER.fullmatch(row[n]) for row in rows)
        for n, name in enumerate(table.columns)
    ]
    lines = [
        rf"{START} It needs \usepackage{{booktabs}}.",
        *(f"% {line}" for line in textwrap.wrap(one_line(caption), 98)),
        rf"\begin{{tabular}}{{{''.join('r' if is_number else 'l' for is_number in numeric)}}}",
        r"\toprule",
        " & ".join(map(_heading, table.columns)) + r" \\",
        r"\midrule",
        *(_row(row, numeric) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def beyond_pdflatex(source: str) -> str:
    """Return the letters in a source that need another engine, and a font that has them."""
    body = source.partition("\n\\begin{tabular}")[2]  # The comment before it may have any letter.
    return "".join(dict.fromkeys(c for c in body if not c.isascii() and c not in READ_AS_IS))


def escaped(text: str) -> str:
    """Spell a text so that LaTeX prints it as it is."""
    spelled = unicodedata.normalize("NFC", text).translate(str.maketrans(SPELLED))
    return re.sub(r"([-',])(?=\1)", r"\1\\/", spelled)  # TeX would join `--` into one dash.


def _heading(name: str) -> str:
    """Return a column's heading. A long one is a stack of lines."""
    lines = textwrap.wrap(one_line(name), NARROW, break_long_words=False)
    stack = r"\\".join(map(escaped, lines))
    return rf"\shortstack{{{stack}}}" if len(lines) > 1 else stack


def _row(cells: Sequence[str], numeric: Sequence[bool]) -> str:
    """Return one line of the table. A hyphen before a number becomes a minus sign."""
    spelled = (
        escaped(re.sub(r"(?<!\w)-(?=\d)", "\N{MINUS SIGN}", cell) if is_number else cell)
        for cell, is_number in zip(cells, numeric, strict=True)
    )
    return " & ".join(spelled) + r" \\"
