"""Everything that a program may be written against, as a flat table of facts."""

import importlib.util
import inspect
import pkgutil
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer
from pydantic import BaseModel

import kbqa
from kbqa.cli.commands import app
from kbqa.hooks import Hooks
from kbqa.serving.app import create_app
from kbqa.spec import Spec
from kbqa.spec.loading import bundled_specs

PACKAGES = ("kbqa", "kbqa_plugins")
# A list under such a key may lose items, and may gain none.
DEMANDS = " demands"


def public_modules():
    """Each module that has an `__all__`."""
    for package in map(importlib.import_module, PACKAGES):
        inside = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for name in (package.__name__, *(found.name for found in inside)):
            if "\n__all__" in Path(importlib.util.find_spec(name).origin).read_text():
                yield importlib.import_module(name)


def _plain(value):
    return repr(value) if isinstance(value, str | int | float | tuple | None) else "given"


def _arguments(name, function):
    named = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    required = []
    for position, parameter in enumerate(named):
        is_positional = parameter.kind <= parameter.VAR_POSITIONAL
        yield f"{name}({parameter.name})", f"position {position}" if is_positional else "keyword"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) default", _plain(parameter.default)
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            required.append(parameter.name)
    yield name + DEMANDS, required


def _class(name, found):
    ours = [base for base in found.__mro__ if base.__module__.startswith(PACKAGES)]
    for base in ours[1:]:
        yield f"{name} is a {base.__name__}", True
    yield f"{name}, to subclass it,{DEMANDS}", sorted(getattr(found, "__abstractmethods__", ()))
    if issubclass(found, BaseModel):
        yield from _keys(name, found)
        return
    if not issubclass(found, Exception):
        yield from _arguments(name, found)
    members = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    members |= {field.name for field in fields(found)} if is_dataclass(found) else set()
    for key in sorted(key for key in members if not key.startswith("_")):
        yield f"{name}.{key}", True
        if inspect.isroutine(member := getattr(found, key, None)) and callable(member):
            yield from _arguments(f"{name}.{key}", member)


def _python():
    for module in public_modules():
        for key in module.__all__:
            name, found = f"{module.__name__}.{key}", getattr(module, key)
            yield name, True
            if inspect.isfunction(found):
                yield from _arguments(name, found)
            elif inspect.isclass(found) and found.__module__.startswith(PACKAGES):
                yield from _class(name, found)


def _keys(name, model):
    yield name + DEMANDS, [key for key, field in model.model_fields.items() if field.is_required()]
    for key, field in model.model_fields.items():
        yield f"{name}.{key}", True
        if not field.is_required():
            yield f"{name}.{key} default", _plain(field.default)
        if inspect.isclass(field.annotation) and issubclass(field.annotation, BaseModel):
            yield from _keys(f"{name}.{key}", field.annotation)


def _specs():
    yield from _keys("spec", Spec)
    for path in sorted(bundled_specs().rglob("*.yaml")):
        yield f"bundled spec {path.relative_to(bundled_specs()).as_posix()}", True
    for component in kbqa.plugins():
        name, options = f"{component.kind} {component.name}", component.options
        yield name + DEMANDS, [key for key in options if "default" not in options[key]]
        for key, option in options.items():
            yield f"{name}: {key}", True
            if "default" in option:
                yield f"{name}: {key} default", _plain(option["default"])


def _command_line():
    root = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        name = f"$ kbqa {name}".strip()
        yield name + DEMANDS, [parameter.name for parameter in command.params if parameter.required]
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for position in range(len(arguments)):
            yield f"{name} argument {position}", True
        for parameter in (p for p in command.params if p not in arguments):
            for flag in parameter.opts:
                yield f"{name} {flag}", _plain(parameter.default)


def _hooks():
    for name, hook in inspect.getmembers(Hooks, inspect.isfunction):
        yield f"hook {name}", True
        for argument in list(inspect.signature(hook).parameters)[1:]:
            yield f"hook {name}({argument})", True


def _routes():
    server = create_app(None, frozenset())
    for route in server.routes:
        for method in sorted(route.methods):
            yield f"{method} {route.path}", True
    schemas = server.openapi()["components"]["schemas"]
    yield "POST /ask" + DEMANDS, schemas["Asked"]["required"]
    for name, schema in schemas.items():
        for key in schema["properties"]:
            yield f"JSON {name}.{key}", True


def surface():
    parts = (_python(), _specs(), _command_line(), _hooks(), _routes())
    return {name: fact for part in parts for name, fact in part}


def broken_promises(released, today):
    broken = []
    for name, fact in released.items():
        if name not in today:
            broken.append(f"{name}: gone")
        elif name.endswith(DEMANDS):
            broken += [f"{name} {new} as well" for new in today[name] if new not in fact]
        elif today[name] != fact:
            broken.append(f"{name}: was {fact}, is {today[name]}")
    return broken
