"""From Python functions to LLVM code, by following the source with values of known types.

Each class adds a layer to the one before: Machine, Flow, Objects, Calls, Expressions, Translator.
Every call is inlined, and whatever is known beforehand is worked out by CPython itself.
"""
