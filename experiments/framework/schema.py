"""The JSON Schema of a config file, for editors."""

from typing import Any

from unolab.engine.rules import PRESETS
from unolab.experiments.framework.kinds import KINDS, SWEEP, experiment_of

SWEEP_SCHEMA = {"type": "object", "description": "Config keys, each with a list of values to try."}


def config_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    cases = []
    for kind in KINDS:
        schema = experiment_of(kind).config.model_json_schema()
        definitions |= schema.pop("$defs", {})
        schema["properties"] |= {"experiment": {"const": kind}, SWEEP: SWEEP_SCHEMA}
        definitions[kind] = schema | {"additionalProperties": False}
        is_kind: dict[str, Any] = {"properties": {"experiment": {"const": kind}}}
        if kind != "tournament":
            is_kind["required"] = ["experiment"]
        cases.append({"if": is_kind, "then": {"$ref": f"#/$defs/{kind}"}})
    presets = {"enum": list(PRESETS)}
    rules = definitions["Rules"] | {"additionalProperties": False}
    rules["properties"]["preset"] = presets
    definitions["Rules"] = {"anyOf": [presets, rules]}
    definitions["Deck"]["additionalProperties"] = False
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "unolab config",
        "type": "object",
        "properties": {"experiment": {"enum": list(KINDS), "default": "tournament"}},
        "allOf": cases,
        "$defs": definitions,
    }
