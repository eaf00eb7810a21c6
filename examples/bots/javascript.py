"""Registers the bot in oldest.js, which needs Node.js.

unolab match oldest-js random --rounds 2000 --plugin examples/bots/javascript.py
"""

from unolab import Program, register

register(Program(["node", "oldest.js"]), name="oldest-js")
