"""Builds the JSON Schema of config files, with which editors complete and check them."""

import logging
from dataclasses import fields
from typing import Any

from unolab.engine.effects import HANDS_MOVES, MAX_COUNT, RANKS
from unolab.engine.rules import PRESETS, Rules
from unolab.experiments.framework.kinds import SWEEP, Unavailable, experiment_of, kind_names

SWEEP_SCHEMA = {"type": "object", "description": "Config keys, each with a list of values to try."}
COUNT_SCHEMA = {"type": "integer", "minimum": 0, "maximum": MAX_COUNT}
EFFECT_SCHEMA = {
    "type": "object",
    "properties": {
        "draw": COUNT_SCHEMA | {"minimum": 1},
        "skip": {"anyOf": [COUNT_SCHEMA, {"const": "all"}]},
        "reverse": {"type": "boolean"},
        "discard": {"type": "boolean"},
        "hands": {"enum": HANDS_MOVES},
    },
    "additionalProperties": False,
}


def config_schema() -> dict[str, Any]:
    """Return one schema for all kinds of experiment, in which `experiment` selects the keys.

    Pydantic describes each kind's model. What a config accepts beyond its model is added here: a
    `sweep`, and a preset in place of the rules.
    """
    definitions: dict[str, Any] = {}
    cases = []
    for kind in kind_names():
        try:
            schema = experiment_of(kind).config.model_json_schema()
        except Unavailable as error:
            logging.getLogger(__name__).warning(error)
            continue
        definitions = schema.pop("$defs", {}) | definitions  # a package cannot replace ours
        schema["properties"] |= {"experiment": {"const": kind}, SWEEP: SWEEP_SCHEMA}
        definitions[kind] = schema | {"additionalProperties": False}
        # A config without `experiment` is a tournament, so that case does not require the key.
        if kind != "tournament":
            definitions[kind].setdefault("required", []).append("experiment")
        cases.append({"$ref": f"#/$defs/{kind}"})
    path = {"type": "string", "pattern": r"\.ya?ml$|/", "description": "A config or result folder."}
    presets = {"anyOf": [{"enum": list(PRESETS)}, path]}
    rules = definitions["Rules"] | {"additionalProperties": False}
    rules["description"] = "A rule set. The defaults are the rules of Gaur's paper."
    for option in fields(Rules):
        rules["properties"][option.name]["description"] = option.metadata["description"]
    rules["properties"]["effects"] |= {
        "propertyNames": {"enum": RANKS},
        "additionalProperties": EFFECT_SCHEMA,
    }
    rules["properties"]["preset"] = presets
    definitions["Rules"] = {"anyOf": [presets, rules]}
    definitions["Deck"]["additionalProperties"] = False
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "unolab config",
        "type": "object",
        "oneOf": cases,
        "$defs": definitions,
    }
