"""The `lm_writer` model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import Field

from kbqa import forms
from kbqa.cache import digest
from kbqa.files import read_text
from kbqa.interfaces import Uses
from kbqa.values import Context, Hypothesis, SearchResult
from kbqa_plugins.common.language_models.binder import Binder, Binding
from kbqa_plugins.common.language_models.client import Prompt, quoted
from kbqa_plugins.common.language_models.prompted_model import UNCALIBRATED, PromptedModel, unusable
from kbqa_plugins.common.language_models.replies import Reply, final_text

_INSTRUCTIONS = Path(__file__).with_name("instructions.txt")
_MOST_NAMES = 10


class LmWriter(PromptedModel):
    """A language model drafts a form, which is bound to ids, type-checked and repaired once."""

    requires = ("vocabulary",)

    class Options(PromptedModel.Options):
        instructions: Path | None = Field(None, description="A file to replace the system prompt.")
        repair: bool = Field(True, description="Show the model its mistake, and ask once more.")

    options: Options
    binder = Uses(Binder)

    @cached_property
    def _instructions(self) -> str:
        return read_text(self.options.instructions or _INSTRUCTIONS).strip()

    def fingerprint(self) -> str:
        return digest(super().fingerprint(), self._instructions)

    def _schema_line(self, relation: str) -> str:
        name, info = self.binder.name, self.env.kb.schema.relations[relation]
        start, end = (name(side) if side else "thing" for side in (info.domain, info.range))
        return f"{name(relation)}: {start} -> {info.value or end}"

    def _prompt(self, context: Context) -> Prompt:
        binder, kb, links = self.binder, self.env.kb, context.links
        messages = [{"role": "system", "content": self._instructions}]
        for example in self.examples_for(context.question):
            assert example.form is not None
            asked = f"Question: {quoted(example.question.original)}"
            messages.append({"role": "user", "content": asked})
            messages.append({"role": "assistant", "content": binder.draft(example.form)})
        symbols = context.vocabulary.symbols
        labels = kb.labels([link.id for link in links.entities])
        names = [labels.get(link.id, link.mention) for link in links.entities]
        names += [link.value.text for link in links.literals if not link.value.datatype]
        lines = [
            "Classes: " + ", ".join(binder.name(s.token) for s in symbols if s.kind == "class"),
            "Relations:",
            *(self._schema_line(s.token) for s in symbols if s.kind == "relation"),
            "Names it may mention: "
            + ", ".join(map(quoted, [*dict.fromkeys(names)][:_MOST_NAMES])),
            f"Question: {quoted(context.question.original)}",
        ]
        return Prompt(context.question, [*messages, {"role": "user", "content": "\n".join(lines)}])

    def _read(self, reply: Reply, context: Context, count: int) -> tuple[SearchResult, str]:
        """The result, and the mistake that a second try might mend."""
        if reply.problem:
            return unusable(reply), ""
        draft = final_text(reply)
        if draft.upper().rstrip(".") == "NONE":
            return SearchResult(reason="the language model found no form for this question"), ""
        if not draft.startswith("(") and len(draft.split()) != 1:
            binding = Binding(problem="the reply is not a form")
        else:
            binding = self.binder.bind(draft, context.links)
        if binding.problem:
            reason = f"the language model's form is unusable: {binding.problem}"
            return SearchResult(reason=reason, flags=("draft refused",)), binding.problem
        return _proposed(binding.forms, count), ""

    def propose_many(self, contexts: Sequence[Context], count: int) -> list[SearchResult]:
        prompts = list(map(self._prompt, contexts))
        results, repairs = [], {}
        for number, reply in enumerate(self.chat.complete(prompts)):
            result, mistake = self._read(reply, contexts[number], count)
            results.append(result)
            if mistake and self.options.repair:
                repairs[number] = _with_mistake(prompts[number], reply, mistake)
        for number, reply in zip(repairs, self.chat.complete([*repairs.values()]), strict=True):
            result, _ = self._read(reply, contexts[number], count)
            results[number] = replace(result, flags=(*result.flags, "asked to repair"))
        return results


def _with_mistake(prompt: Prompt, reply: Reply, mistake: str) -> Prompt:
    request = f"That fails: {quoted(mistake)}. Reply with the corrected form alone, or with NONE."
    turns = ({"role": "assistant", "content": reply.text}, {"role": "user", "content": request})
    return replace(prompt, messages=[*prompt.messages, *turns])


def _proposed(bound: Sequence[forms.Form], count: int) -> SearchResult:
    """A draft that can be bound in several ways is not answered by the first of them alone."""
    things = [set(forms.entities_of(form)) for form in bound]
    rivals = tuple(sorted(set.union(*things) - set.intersection(*things)))
    namesakes = rivals if len(rivals) > 1 else ()
    objection = "the form fits the graph in several ways" * (len(bound) > 1 and not namesakes)
    found = (Hypothesis(form, 0.0, None, (UNCALIBRATED,), objection) for form in bound[:count])
    return SearchResult(tuple(found), namesakes=namesakes)
