"""The pydantic models from which every experiment's config derives.

An experiment declares its keys as fields of a `Config` subclass. They then accept values as people
type them (`80,000`, `yes`), and a mistake gets a message with its line. A config is also stored in
the result folder, where it decides whether a later run may extend the counts.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from unolab.engine.errors import InputError, brief, errors_under, unknown
from unolab.engine.rules import MAX_PLAYERS, PRESETS, Rules
from unolab.engine.start import with_start
from unolab.engine.values import convert, normal, pick, updated
from unolab.experiments.analysis.naming import Naming
from unolab.experiments.framework.config.document import (
    YAML_SUFFIX,
    Data,
    DataDict,
    Document,
    as_list,
    as_mapping,
    flattened,
)
from unolab.experiments.framework.config.labels import Roster
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.catalog.spelling import spell
from unolab.strategies.framework.files import expanded

MAX_ROUNDS = 10**12
MAX_RULE_FILES = 4  # A file's rules may name another file, and so on, for this many files.
PLACES = ("plugins", "data_files", "copied_files")  # These keys only say where files lie.

# These replace pydantic's own wording, by the type of its error.
MESSAGES = {
    "greater_than": "must be above {gt:,}, not {value:,}",
    "greater_than_equal": "must be at least {ge:,}, not {value:,}",
    "less_than": "must be below {lt:,}, not {value:,}",
    "less_than_equal": "must be at most {le:,}, not {value:,}",
    "missing": "this key is required",
    "too_long": "has {actual_length:,} entries; the limit is {max_length:,}",
    "too_short": "needs at least {min_length}, not {actual_length}",
}

RulesLike = str | Path | Data | Rules
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
Players = Annotated[int, Field(ge=2, le=MAX_PLAYERS)]


class Settings(BaseModel):
    """A mapping in a config, whose values may be written as people type them."""

    model_config = ConfigDict(frozen=True, validate_default=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        """Refuse a misspelled key, and suggest the nearest one."""
        if isinstance(data, Mapping):
            for key in data:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields, (key,))
        return data

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Convert text to the type that its field is annotated with."""
        return _read(value, cls.model_fields[str(info.field_name)].annotation, folder_of(info))


class Config(Settings):
    """The keys that all experiments share, such as `seed` and `plugins`.

    It is a pydantic model, and an experiment's own keys are the fields of a subclass. A run may
    extend an earlier one's folder if only the keys in two class attributes differ.

    Attributes
    ----------
    MAY_GROW
        The keys that may be larger numbers or longer lists. By default that is `rounds`.
    MAY_CHANGE
        The keys that do not affect what is counted.
    """

    experiment: str
    seed: int = Field(1, ge=0, description="The same seed gives the same numbers.")
    plugins: list[str] = Field(
        [], description="Python files of strategies to run first, with paths relative to this file."
    )
    data_files: list[str] = Field(
        [],
        description="Data files to copy into the result folder, with paths relative to this file.",
    )
    copied_files: str | None = Field(
        None,
        description="Only in a result folder's config: the file that lists the folder's copies.",
    )
    # This key changes no number, so it is not stored.
    interpret: bool = Field(
        False, exclude=True, description="Run every class that is not built in as plain Python."
    )
    # The names are kept apart from the keys, so that no count can depend on a label.
    _naming: Naming = PrivateAttr(default_factory=Naming)

    MAY_GROW: ClassVar[tuple[str, ...]] = ("rounds",)
    MAY_CHANGE: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def from_document(cls, document: Document, catalog: Catalog | None) -> Self:
        """Validate a document, so that each error names its file and line."""
        with document.locating():
            return cls.parse(document.data, catalog)

    @classmethod
    def parse(cls, data: Data, catalog: Catalog | None) -> Self:
        """Validate plain data, and resolve the names of strategies in the `catalog`.

        Validators get a `Roster` as their context. A stored config is parsed without a catalog,
        and so with no context. Its names then stay as they are, and no code runs.
        """
        roster = Roster(catalog, data.keys()) if catalog else None
        try:
            config = cls.model_validate(data, context=roster)
        except ValidationError as errors:
            raise _first_error(errors) from None
        return config.with_naming(roster.naming) if roster else config

    @property
    def naming(self) -> Naming:
        """The names by which results call this config's strategies."""
        return self._naming

    def with_naming(self, naming: Naming) -> Self:
        """Return a copy whose strategies go by other names."""
        config = self.model_copy()
        config._naming = naming
        return config

    def with_files(self, places: Data) -> Self:
        """Return the config with other values for the keys of `PLACES`."""
        return self.model_copy(update=places)

    def stored(self) -> DataDict:
        """Return the plain data from which `parse` gives this config back."""
        # `data_files` and `copied_files` are left out when they are empty.
        return self.model_dump(
            mode="json", exclude={key for key in PLACES[1:] if not getattr(self, key)}
        )

    def document(self) -> DataDict:
        """Return the contents of a config file that gives the same numbers and the same names."""
        # Given the naming, keys that hold strategies are written with their aliases and labels.
        named = self.model_dump(mode="json", context=self.naming)
        # A key that is None takes the default that a subclass's `stored` has filled in.
        return {key: named.get(key) or value for key, value in self.stored().items()}

    def renamed_parts(self, earlier: "Config") -> dict[str, str]:
        """Return new names for the parts of an earlier run's ledger. Only a sweep has any."""
        return {}

    def conflict(self, earlier: "Config") -> str | None:
        """Return why this run cannot extend the counts of an earlier one, or None if it can."""
        new, old = flattened(self.stored()), flattened(earlier.stored())
        # With no entry, `effects` is a key of its own. The entries tell a difference better.
        new["rules.effects"] = old["rules.effects"] = None
        for key in new | old:
            value, before = new.get(key), old.get(key)
            if key in self.MAY_GROW and isinstance(value, list) and isinstance(before, list):
                if dropped := [entry for entry in before if entry not in value]:
                    return f"its {key} include {dropped[0]}"
            elif key in self.MAY_GROW and isinstance(value, int) and isinstance(before, int):
                if value < before:
                    return f"it has {before:,} {key}, more than {value:,}"
            elif key not in (*PLACES, *self.MAY_CHANGE) and value != before:
                was, now = (brief(tuple(v) if isinstance(v, list) else v) for v in (before, value))
                return f"its {key} is {was}, not {now}"
        return None


def folder_of(info: ValidationInfo) -> Path:
    """Return the folder in which the paths of the config that is being validated start."""
    return info.context.catalog.folder if info.context else Path()


def parse_rules(value: Any, folder: Path = Path(), depth: int = 0) -> Rules:
    """Return the rules that a preset, a mapping of options or a `Rules` stands for.

    A preset is a name, or the path of a config or a result folder, which may start in `folder`.
    Only the options are kept, so a stored config never depends on that file. `depth` counts the
    files that have led here.
    """
    if isinstance(value, Rules):
        return with_start(value, None)  # Rules taken from a result leave its start behind.
    changes = dict(value) if isinstance(value, Mapping) else {"preset": value}
    preset = changes.pop("preset", None) or "paper"
    if not (file := rules_file(preset, folder)):
        named = pick("preset, config or result folder", preset, PRESETS, ("preset",))
        return updated(named, changes, "rule")
    document = Document.read(file)
    if "rules" not in document.data or document.data.get("sweep"):
        raise InputError(f"to give its rules, {file} needs the key `rules`, and no `sweep`")
    if depth == MAX_RULE_FILES:
        raise InputError(f"`rules` leads through more than {depth} files, or in a circle")
    # The changes are made as by --set, so that `deck.wild` leaves the rest of the file's deck.
    for key, option in flattened(changes, "rules.").items():
        document = document.changed(key, option, key)
    with document.locating("rules"):
        return parse_rules(document.data["rules"], file.parent, depth + 1)


def rules_file(preset: object, folder: Path) -> Path | None:
    """Return the config file that is given in place of a preset's name, if one is."""
    typed = expanded(str(preset))
    names = [typed / "config.yaml", *([typed] if YAML_SUFFIX.search(str(preset)) else [])]
    files = (start / name for start in (folder, Path()) for name in names)
    # Unlike the methods of Path, `isfile` survives overlong names.
    return None if normal(preset) in PRESETS else next(filter(os.path.isfile, files), None)


def rule_changes(rules: Rules) -> DataDict:
    """Return the options that differ from the paper's rules, by dotted key."""
    options, defaults = flattened(as_mapping(rules)), flattened(as_mapping(Rules()))
    return {key: value for key, value in options.items() if value != defaults.get(key)}


def rule_settings(rules: Rules) -> list[str]:
    """Return each of the `rule_changes` as it would be typed after `--set rules.`."""
    return [f"{k}={'{}' if v == {} else spell(v)}" for k, v in rule_changes(rules).items()]


def _read(value: Any, kind: Any, folder: Path) -> Any:
    """Convert a value to the annotation `kind`, and each entry of a list to the entries' type."""
    if kind is Rules:
        return parse_rules(value, folder)
    if get_origin(kind) is Annotated:
        return _read(value, get_args(kind)[0], folder)
    if get_origin(kind) is not list:
        return convert(value, kind)
    items = []
    for index, item in enumerate([] if value is None else as_list(value)):
        with errors_under(index):
            items.append(_read(item, get_args(kind)[0], folder))
    return items


def _first_error(errors: ValidationError) -> InputError:
    """Reword the first of pydantic's errors as an `InputError` that carries its key."""
    error = errors.errors()[0]
    context, value = error.get("ctx", {}), error["input"]
    if isinstance(cause := context.get("error"), InputError):
        return cause.under(*error["loc"])
    template = MESSAGES.get(error["type"], "{own}")
    own = cause or f"{error['msg'].lower()}, not {brief(value)}"
    return InputError(template.format(**context, value=value, own=own), error["loc"])
