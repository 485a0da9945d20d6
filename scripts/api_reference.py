"""Writes docs/api.md from the docstrings. With --check, fails if that page is stale."""

import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "api.md"
# What users and most authors of plugins need: all of a module's names, or those given. Its other
# names, and the other modules, are only listed.
DESCRIBED = {
    "kbqa": "",
    "kbqa.interfaces": "",
    "kbqa.values": "",
    "kbqa.forms": "Form Operator Relation parse to_text to_tokens follow walk rewrite transform",
    "kbqa.text": "",
    "kbqa.hooks": "",
    "kbqa.testing": "",
    "kbqa.neural": "",
    "kbqa.evaluation.rows": "",
    "kbqa_plugins.toolkit": "SurfaceLinker SurfaceIndex links_with_values UsesChat ChatClient "
    "Prompt Reply ExampleRetriever Binder quoted",
    "kbqa_plugins.networks.training_loop": "Task train save_weights load_weights",
}
# Of these, only the members that a subclass must implement are described.
IN_BRIEF = ("KnowledgeBase", "Corpus", "Gold", "Texts", "Paths")
INTRODUCTION = """\
# API reference

A name is public if its module lists it in `__all__`. [The tutorial](plugins.md) shows how these fit
together. This page has the start of each docstring; `help()` gives the rest, and the types.
Shapes of arrays are in square brackets, as in `[batch, words]`. A method in **bold** is one that a
subclass must implement. A method such as `link` may have a twin, `link_many`, for a batch.
`python scripts/api_reference.py` writes this page.
"""


def public_modules(module: griffe.Module) -> Iterator[griffe.Module]:
    if module.exports:
        yield module
    for _, member in sorted(module.members.items()):
        if not member.is_alias and member.is_module:
            yield from public_modules(member)


def exported(module: griffe.Module) -> list[griffe.Object]:
    members = (module[str(name)] for name in module.exports)
    return [member.final_target if member.is_alias else member for member in members]


def summary(item: griffe.Object) -> str:
    return " ".join(item.docstring.value.partition("\n\n")[0].split()) if item.docstring else ""


def call(function: griffe.Function) -> str:
    """The parameters have no types here, and `…` stands for a default."""
    shown: list[str] = []
    for parameter in function.parameters:
        kind, name = parameter.kind.name, parameter.name
        if kind == "keyword_only" and not any(text.startswith("*") for text in shown):
            shown.append("*")
        if stars := {"var_positional": "*", "var_keyword": "**"}.get(kind):
            shown.append(stars + name)
        elif name not in ("self", "cls"):
            shown.append(name if parameter.default is None else f"{name}=…")
    returned = "" if str(function.returns) == "None" else f" -> {function.returns}"
    return f"{function.name}({', '.join(shown)}){returned}"


def is_abstract(item: griffe.Object) -> bool:
    return "abstractmethod" in item.labels


def line(item: griffe.Object) -> str:
    text = f"`{call(item) if item.is_function else item.name}`"
    text = f"**{text}**" if is_abstract(item) else text
    return f"- {text}: {summary(item)}"


def names(items: list[griffe.Object]) -> str:
    return ", ".join(f"`{item.name}`" for item in items)


def own_members(item: griffe.Class, on_page: set[str]) -> list[griffe.Object]:
    """Without what a base on the page describes, and without the twins for batches."""
    bases = item.mro()
    inherited = {name for base in bases if base.path in on_page for name in base.members}
    members = {name: each for owner in (*bases, item) for name, each in owner.members.items()}
    return [
        member
        for name, member in members.items()
        if not (member.is_alias or name.startswith("_") or name.endswith("_many"))
        and name not in (*inherited, "model_config")
    ]


def class_section(item: griffe.Class, members: list[griffe.Object]) -> Iterator[str]:
    described = [
        m for m in members if m.docstring and (item.name not in IN_BRIEF or is_abstract(m))
    ]
    others = [member for member in members if member not in described]
    yield from (f"### {item.name}", summary(item), "\n".join(map(line, described)))
    if others:
        yield f"{'Also' if described else 'Members'}: {names(others)}."


def module_section(module: griffe.Module, on_page: set[str]) -> Iterator[str]:
    items, chosen = exported(module), DESCRIBED[module.path].split()
    described = [item for item in items if item.docstring and (not chosen or item.name in chosen)]
    members = {item.name: own_members(item, on_page) for item in described if item.is_class}
    yield from (f"## {module.path}", summary(module))
    yield "\n".join(line(item) for item in described if not members.get(item.name))
    if others := [item for item in items if item not in described]:
        yield f"Also: {names(others)}."
    for item in described:
        if members.get(item.name):
            yield from class_section(item, members[item.name])


def page() -> tuple[str, list[str]]:
    """The text, and the public functions and classes that have no docstring."""
    loader = griffe.GriffeLoader(search_paths=[ROOT / "core", ROOT / "plugins"])
    core, _ = map(loader.load, ("kbqa", "kbqa_plugins"))
    described = [loader.modules_collection[path] for path in DESCRIBED]
    others = [module for module in public_modules(core) if module.path not in DESCRIBED]
    on_page = {item.path for module in described for item in exported(module)}
    on_page.add("kbqa.forms.tree.Node")  # its members serve the core, not an operator's author
    parts = [
        INTRODUCTION.strip(),
        *(part for module in described for part in module_section(module, on_page)),
        "## Other public modules",
        "Backends and the larger built-in components also use these:",
        ", ".join(f"`{module.path}`" for module in others) + ".",
    ]
    items = (item for module in (*described, *others) for item in exported(module))
    silent = [item.path for item in items if not (item.docstring or item.is_attribute)]
    return "\n\n".join(filter(None, parts)) + "\n", silent


def main() -> None:
    text, silent = page()
    if silent:
        sys.exit(f"These public names need a docstring: {', '.join(silent)}")
    if "--check" not in sys.argv:
        PAGE.write_text(text, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != text:
        sys.exit("docs/api.md is stale. Run: python scripts/api_reference.py")


if __name__ == "__main__":
    main()
