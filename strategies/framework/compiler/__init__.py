"""Compiles a strategy's Python, which is the specification: compiling never changes a choice.

A construct that is not listed here is refused, and the class is interpreted. A value that compiled
code cannot be sure of, such as an integer past 64 bits, is a *doubt*: Python makes that decision.
"""
