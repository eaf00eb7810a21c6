"""The built-ins that compile, written in plain Python and compiled along with their caller."""
