"""What programs can rely on, as one fact a line. At a release, record it for good:

python tests/support/surface.py > tests/public/released.txt
"""

import contextlib
import inspect
import io
import json
from enum import Enum

import typer

import unolab
from unolab import environment, odds
from unolab.cli.app import app, invoke

LIMITS = ("minimum", "exclusiveMinimum", "minItems", "maximum", "exclusiveMaximum", "maxItems")


def public_names():
    for module in (unolab, environment, odds):
        yield from ((f"{module.__name__}.{name}", getattr(module, name)) for name in module.__all__)


def python_facts(path, value):
    yield path
    if isinstance(value, int):
        yield f"{path} = {int(value)}"
    elif inspect.isfunction(value):
        yield from signature_facts(path, value)
    elif isinstance(value, type):
        if hasattr(value, "__dataclass_fields__"):
            yield from signature_facts(path, value)
        for place, name in enumerate(getattr(value, "_fields", ())):
            yield f"{path} takes {name} in place {place}"
        for name in value.__members__ if issubclass(value, Enum) else dir(value):
            if not name.startswith("_") and not is_pythons(value, name):
                member = getattr(value, name)
                yield from python_facts(f"{path}.{name}", member if callable(member) else None)
                if isinstance(member, Enum):
                    yield f"{path}.{name} = {member.value}"


def is_pythons(kind, name):
    return any(name in vars(base) for base in kind.__mro__ if base.__module__ == "builtins")


def signature_facts(path, function):
    required = []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path} takes {'*' if each.kind == each.VAR_POSITIONAL else '**'}"
            continue
        if each.name == "self" or each.name.startswith("_"):
            continue
        yield f"{path} takes {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{path} takes {each.name} in place {place}"
        if each.default is each.empty:
            required.append(each.name)
        elif len(default := repr(each.default)) < 80:  # not a network's weights
            yield f"{path} takes {each.name}={default}"
    yield f"{path} requires ({', '.join(required)})"


def command_facts(path, command):
    yield f"{path} requires ({', '.join(each.opts[0] for each in command.params if each.required)})"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        words = [f"#{arguments.index(each)}"] if each in arguments else each.opts
        kind = "flag" if getattr(each, "is_flag", False) else "value"
        many = "..." if each.multiple or each.nargs < 0 else ""
        yield from (f"{path} {word} {kind}{many}" for word in [*words, *each.secondary_opts])
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_facts(f"{path} {name}", inner)


def config_facts(path, schema, definitions):
    yield path
    if "$ref" in schema:  # under its own name, since many kinds share it
        name = schema["$ref"].split("/")[-1]
        yield f"{path} accepts {name}"
        yield from config_facts(f"config {name}", definitions[name], definitions)
    for choice in schema.get("anyOf", []):
        yield from config_facts(path, choice, definitions)
    if "items" in schema:
        yield from config_facts(f"{path}[]", schema["items"], definitions)
    for key, inner in schema.get("properties", {}).items():
        yield from config_facts(f"{path}.{key}", inner, definitions)
    if "properties" in schema:
        yield f"{path} requires ({', '.join(schema.get('required', []))})"
    if "type" in schema:
        limits = "".join(f" {key} {schema[key]}" for key in LIMITS if key in schema)
        yield f"{path} accepts {schema['type']}{limits}"
    yield from (f"{path} accepts {json.dumps(value)}" for value in schema.get("enum", []))
    if "default" in schema and not isinstance(schema["default"], dict):  # whose keys may grow
        yield f"{path} = {json.dumps(schema['default'])}"


def facts():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        invoke(["schema"])  # which also loads the commands
    schema = json.loads(printed.getvalue())
    found = set(command_facts("$ unolab", typer.main.get_command(app)))
    for path, value in public_names():
        found.update(python_facts(path, value))
    for kind in schema["properties"]["experiment"]["enum"]:
        found.update(config_facts(f"config {kind}", schema["$defs"][kind], schema["$defs"]))
    return found


if __name__ == "__main__":
    print(*sorted(facts()), sep="\n")
