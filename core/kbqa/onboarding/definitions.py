"""`kbqa init --definitions`: merges an Ossie file into a folder's schema.yaml."""

from collections.abc import Callable
from pathlib import Path

from kbqa.config.document import Node
from kbqa.data.schema_entries import TermEntry
from kbqa.data.schema_file import (
    SECTIONS,
    SchemaFile,
    parse_schema_file,
    read_schema_file,
    schema_document,
)
from kbqa.data.terms import read_term
from kbqa.data.unit_names import unit_in_name
from kbqa.errors import FormError, InputError
from kbqa.files import read_text, write_text
from kbqa.forms.terms import term_id
from kbqa.inspection.term_check import check_terms, fault_of
from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.editing import with_values
from kbqa.onboarding.merging import RECORD, Merge
from kbqa.onboarding.ossie.document import KNOWN_VERSIONS, Item, OssieFile
from kbqa.onboarding.ossie.entries import Entries, Keys, Link, ModelReader, Term, add_words
from kbqa.schema import local_name

_DEFINING = ("of", "is", "where", "form")
_OF_VALUES = ("value", "units", "values")


class Importer:
    """Nothing is written until the new schema.yaml is known to open."""

    def __init__(
        self,
        source: Path,
        schema_file: Path,
        opened: Callable[[Path], KnowledgeBase],
        scratch: Path,
    ) -> None:
        """`opened` gives the data under a schema file."""
        self._source, self._file, self._opened, self._scratch = source, schema_file, opened, scratch
        self._text, self._stored = read_text(schema_file), read_schema_file(schema_file)
        self._document: Keys = schema_document(schema_file).plain()
        self._merge, self._entries = Merge(schema_file.parent, source.name), Entries()
        self._drafts = 0
        self._names = {
            section: {self._stored.id(name): name for name in getattr(self._stored, section)}
            for section in SECTIONS
        }

    def run(self, ossie: OssieFile) -> dict[str, str]:
        """Returns what to tell the owner."""
        kb, entries = self._opened(self._file), self._entries
        survey = kb.survey()
        readers = [ModelReader(model, survey, kb, entries) for model in ossie.semantic_model]
        for reader in readers:
            reader.add_links()
        links = [link for link in entries.links if self._add_link(link, survey)]
        kb = self._draft()
        survey = kb.survey()
        for reader in readers:
            reader.add_words_and_terms(survey)
        for link in links:
            self._describe_link(link, survey)
        described = [self._add_words(section, survey) for section in SECTIONS]
        terms = [name for name, term in entries.terms.items() if self._add_term(name, term, kb)]
        try:
            check_terms(self._draft())
        except InputError:
            check_terms(self._opened(self._file))  # It names the line in the owner's own file.
            raise
        if (text := self._edited()) != self._text:
            write_text(self._file, text)
        self._merge.save()
        counts = (
            f"tables with words: {described[0]:,}, columns with words: {described[1]:,}, "
            f"links: {len(links):,}, terms: {len(terms):,}"
        )
        return {"definitions": f"{self._source} ({counts})"} | self._notes(ossie)

    def _section(self, *keys: str) -> Keys:
        found = self._document
        for key in keys:
            found[key] = found.get(key) or {}
            found = found[key]
        return found

    def _edited(self) -> str:
        if (text := with_values(self._text, self._document)) is None:
            raise InputError(
                f"{self._file}: kbqa cannot add to YAML that has aliases or is all in braces. "
                "Write it as lines of `key: value`, and repeat the command."
            )
        parse_schema_file(text, self._file)
        return text

    def _draft(self) -> KnowledgeBase:
        """The data under schema.yaml as it is to be."""
        self._drafts += 1
        write_text(path := self._scratch / f"{self._drafts}" / self._file.name, self._edited())
        return self._opened(path)

    def _leave_out(self, item: Item, reason: str) -> None:
        self._entries.left_out.append((item, reason.removesuffix(".")))

    def _add_link(self, link: Link, survey: SchemaFile) -> bool:
        """It replaces a link that kbqa guessed, but none that the database declares."""
        item, source, target = link
        first = next(other for other in self._entries.links if other.source == source)
        now, entry = survey.kb["links"].get(source), survey.relations.get(_linking(source, survey))
        if first.target != target:
            self._leave_out(item, f"{source} refers to {first.target}, and can have only one link")
        elif now not in (None, target) and entry and "range" not in entry.guessed:
            self._leave_out(item, f"the database declares that {source} refers to {now}")
        else:
            links = self._section("kb").get("links")
            links = dict(survey.kb["links"] if links is None else links)
            own = {"link": links[source]} if source in links else {}
            guess = {"link": self._guessed_target(source, survey)}
            merged = self._merge.merged("links", source, own, {"link": target}, guess)
            links[source] = merged.get("link")
            self._section("kb")["links"] = {key: value for key, value in links.items() if value}
            return bool(links[source] == target)
        return False

    def _guessed_target(self, source: str, survey: SchemaFile) -> str | None:
        """An owner who changes a link leaves its line with the `range` that was guessed."""
        name, now = _linking(source, survey), survey.kb["links"].get(source)
        entry = self._stored.relations.get(self._name("relations", name) or "")
        if not (entry and entry.range and now and "range" in entry.guessed):
            return None
        return str(now) if local_name(self._stored.id(entry.range)) == now.split(".")[0] else None

    def _name(self, section: str, item: str) -> str | None:
        """As schema.yaml writes it."""
        return self._names[section].get(item)

    def _describe_link(self, link: Link, survey: SchemaFile) -> None:
        relation = _linking(link.source, survey)
        if not (name := self._name("relations", relation)):
            return
        add_words(link.item, self._entries.relations.setdefault(relation, {}))
        own, found = self._section("relations")[name], survey.relations[relation]
        target = self._name("classes", found.range or "")
        if own.get("range") != target:
            own = {key: value for key, value in own.items() if key not in _OF_VALUES}
            own |= {"range": target, "cardinality": found.cardinality}
        guessed = [key for key in own.pop("guessed", ()) if key != "range" and key in own]
        self._section("relations")[name] = own | ({"guessed": guessed} if guessed else {})

    def _add_words(self, section: str, survey: SchemaFile) -> int:
        """Returns how many entries the file has words for."""
        count = 0
        for item, given in getattr(self._entries, section).items():
            if not (given and (name := self._name(section, item))):
                continue
            own, found = self._section(section)[name], getattr(survey, section)[item]
            if "label" in given:
                # The old label still helps, and may be all that gives the unit.
                given["also"] = [*given.get("also", ()), found.label]
                if unit_in_name(found.label) and not own.get("units") and section == "relations":
                    given["also"][-1] = given.pop("label")
            surveyed = {"label": found.label, "description": found.description}
            self._section(section)[name] = self._merge.merged(section, name, own, given, surveyed)
            count += 1
        return count

    def _add_term(self, name: str, term: Term, kb: KnowledgeBase) -> bool:
        name = next((n for n in self._stored.terms if term_id(n) == term_id(name)), name)
        own, earlier = self._section("terms").get(name), self._merge.earlier("terms", name)
        given = term.keys | {"of": self._name("classes", term.keys["of"])}
        definition, before, now = (
            [k.get(d) for d in _DEFINING] for k in (own or {}, earlier, given)
        )
        if own is None and earlier:
            reason = f"it was deleted from schema.yaml. To have it again, delete {RECORD}"
        elif own and definition not in (before, now):
            reason = f"schema.yaml defines '{name}' otherwise"
        else:
            reason = self._why_unsound(given, kb)
        if reason:
            self._leave_out(term.item, reason)
            return False
        self._section("terms")[name] = self._merge.merged("terms", name, own or {}, given, {})
        return True

    def _why_unsound(self, keys: Keys, kb: KnowledgeBase) -> str:
        if not keys["of"] or self._stored.classes[keys["of"]].hidden:
            return "schema.yaml hides or lacks its table"
        entry = Node.of(keys, str(self._source)).validated(TermEntry)
        try:
            with kb.consistent():
                return fault_of(read_term(entry, self._stored, kb), kb)
        except FormError as error:
            return str(error)

    def _notes(self, ossie: OssieFile) -> dict[str, str]:
        found = {}
        for item, reason in sorted(self._entries.left_out, key=lambda pair: _line(pair[0])):
            kind = type(item).__name__.lower()
            found[f"left out, {kind} {item.name} (line {_line(item)})"] = reason
        unused = ", ".join(f"{key} ({count:,})" for key, count in ossie.unused_keys().items())
        given = set(map(term_id, self._entries.terms))
        imported = (name for name in self._stored.terms if self._merge.earlier("terms", name))
        stale = [name for name in imported if term_id(name) not in given]
        is_known = ".".join(ossie.version.split(".")[:2]) in KNOWN_VERSIONS
        found |= {
            "left out, as kbqa has no use for them": unused,
            "kept as you edited them, though the file differs": ", ".join(self._merge.conflicts),
            "kept, though the file no longer gives them": ", ".join(stale),
            "version of the file": ""
            if is_known
            else f"{ossie.version or 'none'}; kbqa knows {', '.join(KNOWN_VERSIONS)}",
        }
        return {key: text for key, text in found.items() if text}


def _line(item: Item) -> int:
    return int(item.place.rpartition(":")[2])


def _linking(source: str, survey: SchemaFile) -> str:
    """The id of the relation that a key of `kb.links` is. Of several columns, one has the link."""
    table, _, columns = source.partition(".")
    names = [f"{table}.{column}" for column in columns.split("+")]
    target = survey.kb["links"].get(source, "").partition(".")[0]
    own = [(name, entry) for name, entry in survey.relations.items() if local_name(name) in names]
    return next((name for name, entry in own if local_name(entry.range or "?") == target), "")
