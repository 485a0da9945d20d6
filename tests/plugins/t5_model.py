"""A model that writes forms as text. It uses only kbqa's public interfaces."""

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from kbqa.forms import to_text
from kbqa.interfaces import ComponentOptions, Decoding, Model, Stepper


def prompt(context):
    return " | ".join([context.question.text, *(link.id for link in context.links.entities)])


class T5(Model, Stepper):
    class Options(ComponentOptions):
        pretrained: str = "google-t5/t5-small"

    def fit(self, training):
        torch.manual_seed(training.seed)
        self.load(self.options.pretrained)
        optimizer = torch.optim.Adam(self.network.parameters(), training.schedule.learning_rate)
        sources = [prompt(training.context(example.question)) for example in training.examples]
        targets = [to_text(example.form) for example in training.examples]
        batch = self.tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        for _ in range(training.schedule.epochs):
            self.network(**batch).loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    def save(self, folder):
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def load(self, folder):
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSeq2SeqLM.from_pretrained(folder).eval()

    @torch.inference_mode()
    def decoding(self, context):
        inputs = self.tokenizer(prompt(context), return_tensors="pt")
        states = self.network.encoder(**inputs).last_hidden_state
        return Beam(self, states, torch.tensor([[self.network.config.decoder_start_token_id]]))


class Beam(Decoding):
    def __init__(self, model, states, written):
        self.model, self.states, self.written = model, states, written
        self.end = model.tokenizer.eos_token_id
        self.tokens = range(model.network.config.vocab_size)

    @torch.inference_mode()
    def log_probabilities(self):
        states = (self.states.expand(len(self.written), -1, -1),)
        logits = self.model.network(encoder_outputs=states, decoder_input_ids=self.written).logits
        return logits[:, -1].log_softmax(-1).numpy()

    def advance(self, parents, tokens):
        written = torch.cat([self.written[list(parents)], torch.tensor(tokens)[:, None]], 1)
        return Beam(self.model, self.states, written)

    def text(self, tokens):
        return self.model.tokenizer.decode(list(tokens))
