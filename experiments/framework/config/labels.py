"""The key `label` of a strategy's entry: filling it in, and keeping labels apart."""

import re
import unicodedata
from dataclasses import dataclass, field
from string import Formatter

from unolab.engine.errors import InputError, brief
from unolab.engine.reading.values import pick
from unolab.experiments.analysis.naming import Naming
from unolab.strategies.framework.base import Strategy, parameters_of
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.precedence import key_of
from unolab.strategies.framework.catalog.spelling import spell

MAX_LENGTH = 80
CONTROLS = ("Cc", "Cs", "Zl", "Zp")
REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # they would turn the numbers beside it


@dataclass
class Roster:
    """The strategies that one config names, and the labels that it gives them."""

    catalog: Catalog
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    _owners: dict[str, str] = field(default_factory=dict)  # by the key of a name or an alias
    _labelled: dict[str, str] = field(default_factory=dict)  # by label

    @property
    def naming(self) -> Naming:
        return Naming({name: found for name, found in self.aliases.items() if found}, self.labels)

    def name(self, strategy: object, catalog: Catalog) -> str:
        """As the catalog's, or by a label given so far. A label never hides a name."""
        try:
            return catalog.name(strategy)  # type: ignore[arg-type]
        except InputError:
            if not isinstance(strategy, str) or strategy not in self._labelled:
                raise
        name = self._labelled[strategy]
        catalog.named[name] = self.catalog[name]
        return name

    def add(self, name: str) -> None:
        if name in self.aliases:
            return
        self.aliases[name] = self.catalog.aliases(name)
        keys = dict.fromkeys(map(key_of, (name, *self.aliases[name])), name)
        self._owners |= keys
        for label, other in self._labelled.items():
            if key_of(label) in keys:
                raise _taken(label, other, name)

    def label(self, name: str, template: object) -> None:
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
    """`{danger}` and `{patience:.2f}` become the strategy's values, and `{{` a brace."""
    if isinstance(template, bool) or not isinstance(template, str | int | float | None):
        raise InputError(f'expected text in quotes, as in "{{danger}}", not {brief(template)}')
    text = "" if template is None else str(template)
    try:
        pieces = list(Formatter().parse(text))
    except ValueError:
        raise InputError(f"{brief(text)} has a lone brace: write {{{{ or }}}} for one") from None
    label = "".join(
        words + ("" if key is None else _value(strategy, key + f"!{how}" * bool(how), spec or ""))
        for words, key, spec, how in pieces
    ).strip()
    if all(unicodedata.category(letter) == "Cf" for letter in label):
        raise InputError("a label cannot be empty")
    if len(label) > MAX_LENGTH:
        raise InputError(f"{brief(label)} has {len(label):,} characters; the limit is {MAX_LENGTH}")
    if REORDERING.search(label) or any(unicodedata.category(each) in CONTROLS for each in label):
        raise InputError(f"a label is one line without control characters, not {brief(label)}")
    return label


def as_template(label: str) -> str:
    """What `filled` turns into this label."""
    return label.replace("{", "{{").replace("}", "}}")


def _value(strategy: Strategy, key: str, spec: str) -> str:
    try:
        value = pick("parameter", key, parameters_of(strategy))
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
