"""Collects what a config calls its strategies, as a `Naming` for its result.

This is also where the key `label` of a strategy's entry is filled in and checked.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from string import Formatter
from typing import Any

from unolab.engine.errors import InputError, brief
from unolab.engine.values import pick
from unolab.experiments.analysis.naming import Naming
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog.names import Catalog, key_of
from unolab.strategies.framework.catalog.spelling import BUILT_IN, OWN, spell
from unolab.strategies.framework.wrappers import Noisy, members_of

Scalar = int | float | str | Enum | None

MAX_LENGTH = 80  # The most characters in a label.
CONTROLS = ("Cc", "Cs", "Zl", "Zp")  # Unicode's categories of control and line-break characters
REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # These would reverse the text beside them.


@dataclass
class Roster:
    """The strategies that a config has named so far, while it is being read.

    `analysis/naming.py` defines canonical names, aliases and labels. `given` has the config keys
    that the user has set. A key's default may name a strategy too, as that of `baseline` does. If
    the user names the same strategy, the user's spelling is the one that results show.
    """

    catalog: Catalog
    given: Collection[str] = ()
    aliases: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    _typed: dict[str, str | None] = field(default_factory=dict)  # The alias, if one was typed.
    _defaults: dict[str, str | None] = field(default_factory=dict)  # The same for defaults.
    _spellings: dict[str, str] = field(default_factory=dict)
    _owners: dict[str, str] = field(default_factory=dict)  # Canonical names, by `key_of` a name.
    _labelled: dict[str, str] = field(default_factory=dict)  # Canonical names, by label.

    @property
    def naming(self) -> Naming:
        """The names of all these strategies."""
        typed = {name: alias for name, alias in (self._defaults | self._typed).items() if alias}
        parameters = {name: _settings(self.catalog[name]) for name in self.aliases}
        aliases = {name: found for name, found in self.aliases.items() if found}
        return Naming(
            aliases, self.labels, typed, self._spellings, parameters, lambda: self.catalog
        )

    def name(self, strategy: object, catalog: Catalog) -> str:
        """Return the canonical name of what the catalog knows, or else of an earlier label."""
        try:
            return catalog.name(strategy)  # type: ignore[arg-type]
        except InputError:
            if not isinstance(strategy, str) or strategy not in self._labelled:
                raise
        name = self._labelled[strategy]
        catalog.named[name] = self.catalog[name]
        return name

    def member(self, typed: Any) -> str:
        """Return the canonical name of what is to be wrapped, unless a label means another."""
        name = self.name(typed, self.catalog)
        if isinstance(typed, str) and self._labelled.get(typed, name) != name:
            raise _taken(typed, self._labelled[typed], name)
        return name

    def add(self, name: str, typed: object = None, key: str | None = None) -> None:
        """Enter a strategy by its canonical name, with what was `typed` for it under `key`.

        A new strategy claims its name and its aliases, which no earlier label may have taken. If an
        alias was typed, results will use it. A text with parameters is kept as a known spelling.
        """
        if name not in self.aliases:
            base, colon, settings = name.partition(":")
            self.aliases[name] = [alias + colon + settings for alias in self.catalog.aliases(base)]
            prefix = BUILT_IN if self.catalog.entry(name).built_in else OWN
            for word in (name, *self.aliases[name]):
                self._owners[key_of(word)] = self._spellings[prefix + word] = name
            for label, other in self._labelled.items():
                if self._owners.get(key_of(label), other) != other:
                    raise _taken(label, other, name)
        text = typed if isinstance(typed, str) and typed not in self.catalog.files else ""
        alias = next((each for each in self.aliases[name] if _base(each) == _base(text)), None)
        chosen = self._typed if key is None or key in self.given else self._defaults
        chosen[name] = chosen.get(name) or alias
        if ":" in text and self.name(text, self.catalog.scratch()) == name:
            self._spellings[text] = name

    def label(self, name: str, template: object) -> None:
        """Give a strategy a label, unless it has another or this one means another strategy."""
        label = filled(template, self.catalog[name])
        if (first := self.labels.setdefault(name, label)) != label:
            raise InputError(f"{name} has two labels, {brief(first)} and {brief(label)}: keep one")
        if (other := self._labelled.setdefault(label, name)) != name:
            raise InputError(
                f"{other} and {name} are both labelled {brief(label)}. Tell them apart, "
                "as {parameter} does for the values of a grid"
            )
        if (owner := self._owners.get(key_of(label), name)) != name:
            raise _taken(label, name, owner)


def filled(template: object, strategy: Strategy) -> str:
    """Return a label with fields such as `{danger}` and `{patience:.2f}` replaced by values."""
    if isinstance(template, bool) or not isinstance(template, str | int | float | None):
        raise InputError(f'expected text in quotes, as in "{{danger}}", not {brief(template)}')
    text = "" if template is None else str(template)
    try:
        pieces = list(Formatter().parse(text))
    except ValueError:
        raise InputError(f"{brief(text)} has a lone brace: write {{{{ or }}}} for one") from None
    label = ""
    for words, key, spec, conversion in pieces:
        label += words
        if key is not None:
            label += _value(strategy, f"{key}!{conversion}" if conversion else key, spec or "")
    label = label.strip()
    # "Cf" is Unicode's category of invisible characters, such as the zero-width space.
    if all(unicodedata.category(letter) == "Cf" for letter in label):
        raise InputError("a label cannot be empty")
    if len(label) > MAX_LENGTH:
        raise InputError(f"{brief(label)} has {len(label):,} characters; the limit is {MAX_LENGTH}")
    if REORDERING.search(label) or any(unicodedata.category(each) in CONTROLS for each in label):
        raise InputError(f"a label is one line without control characters, not {brief(label)}")
    return label


def shown_parameters(strategy: Strategy, has_noise: bool = False) -> dict[str, Any]:
    """Return the parameters that labels and reports show. A wrapped strategy keeps its own.

    A noisy strategy also has `noise`, and with `has_noise` every other has it too. It is called
    `added_noise` if the class has a parameter of that name.
    """
    first, *others = members_of(strategy)
    own = {} if others else parameters_of(first.strategy)
    if not has_noise and not isinstance(strategy, Noisy):
        return own
    noise = getattr(strategy, "noise", 0) if others else first.noise
    return own | {"added_noise" if "noise" in own else "noise": round(noise, 12)}


def config_entry(name: str, naming: Naming) -> str | dict[str, str]:
    """Return the entry of a config that gives this strategy the same name again."""
    if label := naming.labels.get(name):
        return {"name": name, "label": label.replace("{", "{{").replace("}", "}}")}
    return naming.typed.get(name, name)


def _base(text: str) -> str:
    """Return what all spellings of the name before any parameters have in common."""
    return key_of(text.partition(":")[0]).removeprefix(BUILT_IN).removeprefix(OWN)


def _settings(strategy: Strategy) -> list[str]:
    """Return each `parameter=value`, apart from those that nobody types, such as a network."""
    settings = []
    for key, value in parameters_of(strategy).items():
        items = value if isinstance(value, tuple) else (value,)
        if len(items) <= MAX_LENGTH and all(isinstance(item, Scalar) for item in items):
            settings.append(f"{key}={spell(value)}")
    return settings


def _value(strategy: Strategy, key: str, spec: str) -> str:
    """Return a parameter's value in the format `spec`."""
    try:
        value = pick("parameter", key, shown_parameters(strategy))
    except InputError as error:
        raise InputError(f"{error} For a brace itself, write {{{{ or }}}}") from None
    text = value if type(value) is str else spell(value)
    if any(float(number) > MAX_LENGTH for number in re.findall(r"\d+", spec)):
        raise InputError(f"the format {brief(spec)} is wider than the limit of {MAX_LENGTH}")
    try:
        is_number = spec and isinstance(value, int | float) and text[-1].isdigit()
        return format(value if is_number else text, spec)
    except (ValueError, OverflowError):
        raise InputError(f"the format {brief(spec)} does not suit {key} = {brief(value)}") from None


def _taken(label: str, labelled: str, owner: str) -> InputError:
    return InputError(
        f"the label {brief(label)} of {labelled} is a name of {owner}, which also plays: "
        "choose another"
    )
