"""Commands to print, quoted for the shell that they will be pasted into."""

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """cmd knows no single quotes, and PowerShell splits at a bare comma."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Backslashes are special only before a quote, the closing one too.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
