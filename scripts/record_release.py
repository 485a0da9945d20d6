"""Records a sample of all that a release stores.

Run it on the released commit: `python scripts/record_release.py NAME`. It writes
tests/released/NAME.tar.xz, which tests/test_promises.py holds later code to.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from dataclasses import asdict
from pathlib import Path

import pyoxigraph
import torch
import transformers

import kbqa
from kbqa.text import fold, words

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.append(str(TESTS))

from helpers import PREFIXES, library  # noqa: E402
from servers import scripted  # noqa: E402

FORM = "(JOIN <http://example.org/writtenBy> <http://example.org/a1>)"
ASKED = (
    "Who wrote Glass Harbour?",
    "which authors are from Lisbon?",
    "what is the cheapest book?",
    "how many thrillers are there?",
)
QUICK = {"train.epochs": 8, "train.batch_size": 16}
TINY = {"pretrained": "./tiny-bert"}
RUNS = {
    "glove": ("ranking_glove", {"model.encoder": {"vectors": "./words.txt", "hidden_size": 24}}),
    "bert": (
        "transduction_bert",
        {
            "linker": TINY | {"epochs": 8, "learning_rate": 5e-3},
            "model.encoder": TINY | {"precision": "fp32"},
            "search.constrained": True,
            "train.epochs": 12,
            "train.learning_rate": 1e-2,
            "train.pretrained_learning_rate": 5e-3,
        },
    ),
    "best": ("best", {"model.members": 2}),
    "reranking": (
        "ranking_glove",
        {
            "model.encoder": {"vectors": "./words.txt", "hidden_size": 24},
            "search": {"use": "reranking", "epochs": 200, **TINY},
            "train.epochs": 1,
            # A random BERT earns a say only on the questions that it has learnt by heart.
            "data.train": "data/dev.json",
            "train.early_stopping.data": "dev",
        },
    ),
}


def make_small_models() -> None:
    """Word vectors and a BERT with random weights, so that the runs take little room."""
    records = json.loads(Path("data/train.json").read_text())
    known = sorted({word for record in records for word in words(fold(record["question"]))})
    torch.manual_seed(0)
    rows = (" ".join([word, *(f"{x:.2f}" for x in torch.randn(16))]) for word in known)
    Path("words.txt").write_text("\n".join(rows))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys([*known, ";"])]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained("tiny-bert")
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
        initializer_range=0.2,
    )
    transformers.BertModel(config).save_pretrained("tiny-bert")


def store_everything() -> None:
    Path("books.ttl").write_text(PREFIXES + "\n".join(library()))
    kbqa.init("books.ttl", "data", questions=350)
    make_small_models()
    answers = {}
    for name, (spec, overrides) in RUNS.items():
        run = kbqa.run(spec, data="data", overrides=QUICK | overrides, out=f"runs/{name}")
        assert len(run.metrics["notices"]) == 1, "a part fell back, so the run would not test it"
        answers[name] = [asdict(run.ask(question)) for question in ASKED]
    study = {"base": "runs/glove/spec.yaml", "variants": {"one": {"linker.per_mention": 1}}}
    Path("study.yaml").write_text(json.dumps(study))
    kbqa.ablate("study.yaml", out="study", limit=8)
    kbqa.load("runs/glove").predict("data/dev.json", "submission.json", links="links.json")

    store = pyoxigraph.Store()
    store.load(path="books.ttl")
    with scripted(store) as url:
        found = kbqa.query(url, FORM, overrides={"kb.snapshot": "unnamed"})
        endpoint = {"url": url, "form": FORM, "answers": found}
    Path("recorded.json").write_text(json.dumps({"answers": answers, "endpoint": endpoint}))
    # Trained stages are keyed by their source code, so no later release looks for them.
    for stage in Path("cache").iterdir():
        if stage.name not in ("index-graph", "index-names", "sparql"):
            shutil.rmtree(stage)
    shutil.rmtree("tiny-bert")


def main() -> None:
    target = TESTS / "released" / sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["KBQA_CACHE"] = "cache"
        store_everything()
        with tarfile.open(target.with_suffix(".tar.xz"), "w:xz") as archive:
            archive.add(".")


if __name__ == "__main__":
    main()
