"""The names of strategies that wrap others: `noisy:NAME@NOISE`, `mix:NAME@WEIGHT+NAME@WEIGHT`.

Each NAME is that of a strategy, with any parameters, and may be a wrapper's in turn. Within a mix,
its own `+` and `%` are quoted as in a URL. No other character needs quotes, not even in a shell.

A user's wrapper holds its members as they were given. The catalog replaces it by one that holds
instances, and those join the run. So they are hashed and copied like any strategy that is listed.
Each `catalog` below is the `Catalog` of `names.py`, which imports this module.
"""

import contextlib
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from unolab.engine.errors import InputError, brief
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.catalog.spelling import BUILT_IN, OWN, spell
from unolab.strategies.framework.wrappers import Mixture, Noisy, Wrapper, members_of

WORDS = ("noisy", "mix")
ROUNDING = 1e-5  # Shares keep six digits, and so add up to 1 within this.


def parse(text: str) -> Wrapper:
    """Return the wrapper that a name stands for."""
    word, _, rest = text.partition(":")
    pieces = [each.rpartition("@") for each in (rest.split("+") if word == "mix" else [rest])]
    if not all(name for name, _, _ in pieces):
        raise InputError(f"write noisy:NAME@0.1 or mix:NAME@7+NAME@3, not {brief(text)}")
    if word == "mix":
        return Mixture([(unquote(name), weight) for name, _, weight in pieces])
    name, _, noise = pieces[0]
    return Noisy(name, noise)


def resolve(wrapper: Wrapper, catalog: Any) -> tuple[str, Strategy]:
    """Add a wrapper's members to a run. Return its canonical name, and a copy that holds them."""

    def shown(name: str) -> str:
        """Return a member's first alias, or else its name."""
        return (*catalog.aliases(name), name)[0]

    if type(wrapper) not in (Noisy, Mixture):
        raise InputError("Mixture and Noisy cannot be extended: register an instance")
    if isinstance(wrapper, Noisy):
        name = _add(wrapper.strategy, catalog)
        return f"noisy:{shown(name)}@{spell(wrapper.noise)}", Noisy(catalog[name], wrapper.noise)
    weights = defaultdict[str, float](float)
    for member, weight in wrapper.weights:
        weights[_add(member, catalog, wrapper.naming)] += weight
    # Weights that add up to 1 but for rounding stay as they are. A name thus gives itself back.
    total = sum(weights.values())
    total = total if abs(total - 1) > ROUNDING else 1
    shares = {name: f"{weights[name] / total:.6g}" for name in sorted(weights) if weights[name]}
    typed = (f"{shown(n).replace('%', '%25').replace('+', '%2B')}@{shares[n]}" for n in shares)
    return f"mix:{'+'.join(typed)}", Mixture([(catalog[n], shares[n]) for n in shares])


def _add(member: Any, catalog: Any, naming: Any = None) -> Any:
    """Add a member to a run, and return its canonical name.

    With the `Naming` of a result, it is one of that result's names. If this run has no such
    strategy, as when it lacks the plug-in, the result's own is taken. A wrapper's name takes no
    prefix, so only the result's catalog can tell whose its members are.
    """
    if naming:
        member = naming.canonical(member)
        with contextlib.suppress(InputError):
            return catalog.name((OWN if OWN + member in naming.spellings else BUILT_IN) + member)
        if naming.catalog:
            earlier = naming.catalog()
            strategy = earlier[_add(member, earlier)]
            kinds = {type(each.strategy) for each in members_of(strategy)}
            needed = [entry for entry in earlier.plugged if type(entry.strategy) in kinds]
            lacking = [entry.file for entry in needed if not catalog.knows(OWN + entry.name)]
            # `plan` starts again with these plug-ins, so that a result folder gets copies of them.
            catalog.wanted += lacking
            if lacking or not needed:
                member = strategy
    return member if isinstance(member, str) and member in catalog.named else catalog.name(member)
