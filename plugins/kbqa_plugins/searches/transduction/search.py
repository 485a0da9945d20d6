"""The `transduction` search."""

from typing import NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from kbqa.errors import FormError
from kbqa.forms import Count, Form, parse
from kbqa.interfaces import ComponentOptions, Decoding, Model, Search, Stepper, Uses
from kbqa.values import Context, Hypothesis, SearchResult
from kbqa_plugins.searches.transduction.grammar import Grammar, State, Typing


class Output(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    state: State = State()


def beam_search(
    decoding: Decoding, width: int, max_steps: int, grammar: Grammar | None = None
) -> list[Output]:
    """The best finished outputs by summed log-probability. The beam steps as one batch."""
    alive, finished = [Output(0.0, ())], []
    for _ in range(max_steps):
        totals = decoding.log_probabilities() + np.array([[output.score] for output in alive])
        if grammar:
            permitted = np.zeros(totals.shape, dtype=bool)
            for row, output in zip(permitted, alive, strict=True):
                row[grammar.allowed(output.state) if output.state.pending else decoding.end] = True
            totals[~permitted] = -np.inf
        flat = totals.ravel()
        best = np.sort(np.argpartition(-flat, min(width, len(flat)) - 1)[:width])
        parents, survivors = [], []
        for choice in best[np.argsort(-flat[best], kind="stable")].tolist():
            parent, token = divmod(choice, totals.shape[1])
            score, (_, tokens, state) = float(flat[choice]), alive[parent]
            if score == -np.inf:
                break
            if token == decoding.end:
                finished.append(Output(score, tokens))
                continue
            following = grammar.after(state, decoding.tokens[token]) if grammar else None
            parents.append(parent)
            survivors.append(Output(score, (*tokens, token), following or state))
        finished = sorted(finished, key=lambda output: -output.score)[:width]
        if not survivors or (len(finished) == width and finished[-1].score >= survivors[0].score):
            break
        alive = survivors
        decoding = decoding.advance(parents, [output.tokens[-1] for output in alive])
    return finished


class Transduction(Search):
    """Writes a form token by token, with beam search."""

    needs = Stepper

    class Options(ComponentOptions):
        beam: PositiveInt = 10
        max_steps: PositiveInt = 100
        constrained: bool = Field(
            False,
            description="Write only well-typed forms. The model's tokens must be whole symbols.",
        )
        executable: bool = Field(True, description="Prefer the best form that has answers.")

    options: Options
    _typing = Uses(lambda env: Typing(env.kb.schema))

    def _form_in(self, text: str, model: Model) -> Form | None:
        """A model of GrailQA's operators may spell another form by accident, as a nested COUNT."""
        try:
            form = parse(text)
            return self.env.kb.resolve(form) if model.expresses(form) else None
        except FormError:
            return None

    def search(self, context: Context, model: Model) -> SearchResult:
        assert isinstance(model, Stepper)
        kb, options = self.env.kb, self.options
        decoding, grammar = model.decoding(context), None
        if options.constrained:
            entities = {link.id for link in context.links.entities}
            grammar = Grammar(self._typing, decoding.tokens, entities)
        outputs = beam_search(decoding, options.beam, options.max_steps, grammar)
        if not outputs:
            return SearchResult(reason=f"no output ended within {options.max_steps} steps")

        hypotheses, flags = [], []
        for output in outputs:
            if form := self._form_in(decoding.text(output.tokens), model):
                hypotheses.append(Hypothesis(form, output.score))
            elif output is outputs[0]:
                flags.append("best output malformed")
        if options.executable:
            sets = [h.form.operand if isinstance(h.form, Count) else h.form for h in hypotheses]
            answered = dict(zip(hypotheses, kb.have_answers(sets), strict=True))
            hypotheses.sort(key=lambda hypothesis: not answered[hypothesis])
        reason = f"no output is a form; the best is: {decoding.text(outputs[0].tokens)}"
        return SearchResult(tuple(hypotheses), reason="" if hypotheses else reason, flags=(*flags,))
