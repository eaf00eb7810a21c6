"""Where strategies come from, and what they are called.

`registry.py` has `@register` and loads plug-ins. `names.py` has the `Catalog`, through which a run
turns what users type into strategies. `spelling.py` writes and reads the parameters in a name, and
`trained.py` does the same for those in a file. `wrapping.py` names mixtures and noisy strategies.
"""
