"""Python's containers and built-in functions, written in the part of Python that compiles.

This code is not run. Where a strategy calls `sorted` or makes a list, the translator inlines the
replacement from here, as it would one of the user's own helpers. So a replacement is translated for
the types of each call, and a test such as `key is None` is settled then and costs nothing in play.

Three rules hold throughout:

- A replacement accepts no call that the original would reject.
- Raising any exception is a doubt: Python then makes the decision, with the real function.
- An object here is a `Record` of its dataclass's fields, which cannot be assigned to. Whatever
  changes lies in a buffer. A class's `_shown_as` is its name in messages.

`primitives.py` has what cannot be said in Python. `sequences.py` and `mappings.py` have the
containers, and `functions.py` has the functions.
"""
