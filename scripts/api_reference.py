"""Writes docs/api.md from the docstrings. With --check, fails if that page is stale."""

import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "api.md"
PACKAGES = ("kbqa", "kbqa_plugins")
# Public functions return these, though no module exports them.
RETURNED = {
    "kbqa": ("kbqa.answering.answers.Alternative", "kbqa.discovery.catalogue.ComponentInfo"),
    "kbqa.interfaces": ("kbqa.interfaces.training.EarlyStopping",),
}
SPECIAL = ("__init__", "__len__", "__getitem__", "__iter__")
LONGEST_VALUE = 90
INTRODUCTION = """\
# API reference

Every public name: what a module lists in `__all__`. [Architecture](architecture.md) says how they
fit together. Shapes of arrays and tensors are in square brackets, as in `[batch, words]`.
`python scripts/api_reference.py` writes this page from the docstrings.
"""


def public_modules(module: griffe.Module) -> Iterator[griffe.Module]:
    if module.exports:
        yield module
    for _, member in sorted(module.members.items()):
        if not member.is_alias and member.is_module:
            yield from public_modules(member)


def described(item: griffe.Object) -> str:
    return item.docstring.value if item.docstring else ""


def declaration(item: griffe.Object) -> str:
    if item.is_function:
        return (
            item.signature().replace("(self, ", "(").replace("(cls, ", "(").replace("(self)", "()")
        )
    if item.is_class:
        return item.name + (f"({', '.join(map(str, item.bases))})" if item.bases else "")
    is_set_in_init = "instance-attribute" in item.labels and "class-attribute" not in item.labels
    value = "" if is_set_in_init or item.value is None else str(item.value)
    annotation = f": {item.annotation}" if item.annotation else ""
    return item.name + annotation + (f" = {value}" if 0 < len(value) <= LONGEST_VALUE else "")


def member_line(item: griffe.Object) -> str:
    text, note = declaration(item), described(item)
    if item.is_attribute and isinstance(item.value, griffe.ExprCall):
        given = {getattr(a, "name", ""): a for a in item.value.arguments}
        if str(item.value.function) in ("Field", "field", "use"):
            text = text.partition(" = ")[0]
            default = item.value.arguments[0]
            text += "" if isinstance(default, griffe.ExprKeyword) else f" = {default}"
            note = note or str(getattr(given.get("description"), "value", ""))[1:-1]
    marks = sorted(item.labels & {"abstractmethod", "classmethod"})
    mark = f" *({', '.join(marks).replace('method', '').replace('class', 'class method')})*"
    return f"- `{text}`{mark if marks else ''}" + (f": {' '.join(note.split())}" if note else "")


def section(item: griffe.Object) -> Iterator[str]:
    yield f"### {item.name}"
    yield f"`{declaration(item)}`"
    yield described(item)
    if item.is_class:
        yield "\n".join(
            member_line(member)
            for name, member in item.members.items()
            if not member.is_alias
            and (not name.startswith("_") or (name in SPECIAL and member.lineno))
            and name not in ("child_fields", "step_fields")
        )


def page() -> tuple[str, list[str]]:
    """The text, and the public functions and classes that have no docstring."""
    loader = griffe.GriffeLoader(search_paths=[ROOT / "core", ROOT / "plugins"])
    modules = [module for name in PACKAGES for module in public_modules(loader.load(name))]
    contents = ", ".join(f"[`{m.path}`](#{m.path.replace('.', '')})" for m in modules)
    parts, silent, seen = [INTRODUCTION.strip(), contents], [], {}
    for module in modules:
        parts += [f"## {module.path}", described(module)]
        paths = [f"{module.path}.{name}" for name in module.exports]
        for path in (*paths, *RETURNED.get(module.path, ())):
            item = loader.modules_collection[path]
            item = item.final_target if item.is_alias else item
            if seen.setdefault(item.path, path) != path:
                parts += [f"### {item.name}", f"The same as `{seen[item.path]}`."]
                continue
            parts += section(item)
            silent += [path] if not (item.docstring or item.is_attribute) else []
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
