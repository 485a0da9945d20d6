import gzip
import shutil

import pytest
import torch

import kbqa
from helpers import read, write
from kbqa.neural import masked
from kbqa.spec.loading import load_spec
from kbqa.values import Context, Question, Symbol, Vocabulary
from kbqa_plugins.common.embeddings.pretrained import MINILM, load_encoder, load_tokenizer
from kbqa_plugins.encoders.bert.encoder import Bert
from kbqa_plugins.encoders.bert.network import BertNetwork
from kbqa_plugins.linkers.ner_facc1.linker import tagged_spans
from kbqa_plugins.linkers.ner_facc1.tagging import BEGIN, INSIDE, OUTSIDE

SPECS = [
    f"{search}_{encoder}" for search in ("ranking", "transduction") for encoder in ("bert", "glove")
]
SPECS += ["transduction_bert_no_pruning", "transduction_glove_no_pruning"]


@pytest.mark.parametrize("name", SPECS)
def test_each_of_the_papers_specs_trains_and_predicts(name, small, tmp_path):
    overrides = {"train.share": 0.04, "train.epochs": 1, "train.early_stopping.limit": 1}
    overrides |= {"linker.epochs": 1}
    if "glove" in name:
        overrides["model.encoder.vectors"] = small / "vectors.txt"
    if "transduction" in name:
        overrides["search.max_steps"] = 5
    run = kbqa.run(f"paper/{name}", data=small, overrides=overrides, limit=1)
    assert (run.metrics["overall"]["n"], run.metrics["failed"]) == (1, 0)
    assert read(run.path / "run.json")["trained"] == ["linker", "model"]
    shutil.rmtree(run.path)  # two copies of bert-base-uncased


def test_the_papers_settings():
    bert, glove = (load_spec(f"paper/ranking_{name}") for name in ("bert", "glove"))
    assert (bert.train.accumulate, bert.train.pretrained_learning_rate) == (16, 2e-5)
    assert (bert.model.options.ranking_score, glove.model.options.ranking_score) == ("mean", "sum")
    for spec in (bert, glove):
        assert not (spec.train.decay or spec.model.options.decoder.options.dropout)
    assert glove.model.options.encoder.options.dropout == 0
    assert (bert.train.vocabulary.name, glove.vocabulary.name) == ("mix2", "full_schema")


@pytest.fixture(scope="module")
def network():
    options = Bert.Options(pretrained=MINILM, precision="bf16")
    return BertNetwork(
        load_tokenizer(MINILM),
        load_encoder(MINILM),
        options.chunk_size,
        options.precision,
        options.learn_kinds,
    )


def context(question, texts):
    symbols = tuple(Symbol(f"r.{n}", text, "relation") for n, text in enumerate(texts))
    return Context(Question("1", question), vocabulary=Vocabulary(symbols))


def test_chunks_respect_the_length_limit_and_lose_no_item(network):
    chunks = list(network.chunks(context("word " * 600, ["long name " * 400, *["short"] * 100])))
    assert max(len(chunk.pieces) for chunk in chunks) <= 512
    assert max(len(chunk.spans) for chunk in chunks) == 45
    assert sum(len(chunk.spans) for chunk in chunks) == 101


def test_masks_are_safe_in_half_precision():
    for kind in (torch.bfloat16, torch.float16):
        scores = masked(
            torch.zeros(2, 2, dtype=kind), torch.tensor([[True, False], [False, False]])
        )
        assert scores.log_softmax(-1).isfinite().all() and scores.softmax(-1)[0, 0] == 1


def test_a_tokenizer_without_its_vocabulary_is_refused(network, tmp_path):
    network.transformer.config.save_pretrained(tmp_path / "model")
    with pytest.raises(kbqa.InputError, match=r"without its vocabulary|cannot load"):
        load_tokenizer(tmp_path / "model")


def test_adjacent_mentions_stay_apart():
    places = [(0, 1), (2, 3), (4, 5), (6, 7)]
    assert list(tagged_spans([BEGIN, INSIDE, BEGIN, OUTSIDE], places)) == [(0, 3), (4, 5)]


def test_facc1_files_are_read_under_their_official_names(data):
    peru, chile = (f"<https://example.org/id/country_{code}>" for code in ("PE", "CL"))
    lines = f"inca land\t0.6\t{peru}\ninca land\t0.35\t{chile}\ninca land\t0.05\t<urn:rare>\n"
    file = write(data / "facc1" / "surface_map_file_freebase_complete_all_mention.gz", "")
    file.write_bytes(gzip.compress(lines.encode()))
    answer = kbqa.run(data / "spec.yaml", limit=1).ask("what is the capital of Inca Land?")
    assert list(answer.entities) == [peru[1:-1], chile[1:-1]]

    write(file, lines + "no columns\n")
    with pytest.raises(kbqa.InputError, match=r"all_mention\.gz:4"):
        kbqa.run(data / "spec.yaml", limit=1)
