"""Turns YAML, flags or a mapping into a validated config.

`yaml_reader` and `document` give plain data that remembers its lines. `model` validates it with
pydantic, and the other modules define the keys that name strategies and starting positions.
"""
