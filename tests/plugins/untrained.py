"""Components with nothing to learn. They use only kbqa's public names."""

import numpy as np

from kbqa.forms import Entity, Relation, follow, parse, relations_of
from kbqa.interfaces import (
    CandidateGenerator,
    Linker,
    Model,
    Proposer,
    QuestionGenerator,
    Scorer,
    Scoring,
)
from kbqa.values import (
    EntityLink,
    Example,
    FormList,
    Gold,
    Hypothesis,
    Links,
    Question,
    SearchResult,
)
from kbqa_plugins.toolkit import LexiconOptions, UsesLexicon

calls = []


class Named(Model, Proposer):
    """Proposes each relation that the question names, from its first entity."""

    def prepare(self):
        calls.append("prepare")
        self._relations = {self.env.kb.schema.text(r): r for r in self.env.kb.schema.relations}

    def propose(self, context, count):
        text = context.question.text
        if text == "write nonsense":
            return SearchResult((Hypothesis(parse("(JOIN nowhere:p nowhere:o)"), 1),))
        found = [
            Hypothesis(follow(Entity(link.id), (Relation(relation),)), len(words))
            for link in context.links.entities[:1]
            for words, relation in self._relations.items()
            if words in text
        ]
        return SearchResult(tuple(found[:count]), reason="" if found else "no relation is named")


class Counting(Linker):
    """Links the first word, and leaves a note on each question for the model."""

    def link(self, question):
        return self.link_many([question])[0]

    def link_many(self, questions):
        calls.append([question.shared("batch", lambda: len(questions)) for question in questions])
        if any(question.text == "explode" for question in questions):
            raise ZeroDivisionError("boom")
        return [
            Links((EntityLink(f"<http://example.org/{q.text.split()[0]}>", ""),)) for q in questions
        ]


class Shortest(Model, Scorer, Scoring):
    def scoring(self, context):
        return self

    def scoring_many(self, contexts):
        calls.append(("scoring", [c.question.shared("batch", lambda: None) for c in contexts]))
        return super().scoring_many(contexts)

    def score(self, candidates):
        return np.array([-len(relations_of(form)) for form in candidates], dtype=float)


class Likeliest(UsesLexicon, CandidateGenerator):
    """The three steps from each entity that the question most resembles."""

    Options = LexiconOptions

    def generate(self, context, guide=None):
        topic, found = self.lexicon.topic(context), []
        for link in context.links.entities:
            chains = list(self.env.kb.paths(Entity(link.id), 1))
            likeness = topic.resemblance([step.id for (step,) in chains])
            found += [follow(Entity(link.id), chains[n]) for n in np.argsort(-likeness)[:3]]
        return FormList(found)


class Fragen(QuestionGenerator):
    """Asks in German for each fact."""

    def generate(self, count, seed):
        kb = self.env.kb
        asked = {
            f"{kb.schema.text(relation)} von {name}?": follow(Entity(node), (Relation(relation),))
            for relation in kb.schema.offered_relations
            for node, name in kb.labels([s for s, _ in kb.facts(relation, count)]).items()
        }
        return [Example(Question("", text), Gold(form)) for text, form in asked.items()][:count]
