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

from chat_servers import scripted_chat  # noqa: E402
from helpers import PREFIXES, library  # noqa: E402
from served import post, serving  # noqa: E402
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
NARROW = {"model.encoder": {"layers": 1, "width": 32}, "model.decoder": {"layers": 1, "size": 32}}
CORRECTION = {"question": "what did Tomas Lindqvist pen?", "form": FORM}
KEPT_IN_CACHE = ("index-graph", "index-names", "index-values", "sparql", "language-model")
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
    "best": ("best", {"model.members": 1}),
    "judged": ("best_judged", {"model.members": 1}),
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
    "general": (
        "general",
        NARROW | {"train.init_from": "./narrow", "data.train": "corrections.csv"},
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


def make_narrow_parser() -> None:
    """Stands in for the bundled weights, which an adapted run would hold 5 MB of."""
    settings = {"train.epochs": 10, "train.accumulate": 1, "model.generated_per_graph": 300}
    kbqa.run("general_training", data="data", overrides=NARROW | settings, out="narrow")


def store_run(name: str, spec: str, overrides: dict[str, object]) -> list[dict[str, object]]:
    run = kbqa.run(spec, data="data", overrides=overrides, out=f"runs/{name}")
    assert len(run.metrics["notices"]) <= 1, "a part fell back, so the run would not test it"
    return [asdict(run.ask(question)) for question in ASKED]


def store_correction() -> None:
    with serving("data", "--questions", "corrections.csv") as server:
        assert post(server, CORRECTION, "corrections", Origin=server.url.rstrip("/"))[0] == 200


def store_endpoint_results() -> dict[str, object]:
    store = pyoxigraph.Store()
    store.load(path="books.ttl")
    with scripted(store) as url:
        found = kbqa.query(url, FORM, overrides={"kb.snapshot": "unnamed"})
    return {"url": url, "form": FORM, "answers": found}


def store_everything() -> None:
    Path("books.ttl").write_text(PREFIXES + "\n".join(library()))
    kbqa.init("books.ttl", "data", questions=350)
    make_small_models()
    make_narrow_parser()
    store_correction()
    answers = {name: store_run(name, spec, QUICK | more) for name, (spec, more) in RUNS.items()}
    with scripted_chat(lambda _: '(JOIN (R writtenBy) "Glass Harbour")') as chat:
        server = {"model.url": chat.url, "model.name": "scripted"}
        answers["lm"] = store_run("lm", "lm_writer", server)

    study = {"base": "runs/glove/spec.yaml", "variants": {"one": {"linker.per_mention": 1}}}
    Path("study.yaml").write_text(json.dumps(study))
    kbqa.ablate("study.yaml", out="study", limit=8)
    kbqa.load("runs/glove").predict("data/dev.json", "submission.json", links="links.json")
    kbqa.export("runs/glove", "dev", "candidates.jsonl")
    network_alone = kbqa.load("runs/general", overrides={"search": "proposal"})
    recorded = {
        "answers": answers,
        "proposals": network_alone.predict("data/dev.json"),
        "endpoint": store_endpoint_results(),
        "correction": CORRECTION,
    }
    Path("recorded.json").write_text(json.dumps(recorded))

    # Trained stages are keyed by their source code, so no later release looks for them.
    stages = [folder for folder in Path("cache").iterdir() if folder.name not in KEPT_IN_CACHE]
    for folder in (*stages, "tiny-bert", "narrow"):
        shutil.rmtree(folder)


def main() -> None:
    target = TESTS / "released" / sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["KBQA_CACHE"] = "cache"
        store_everything()
        with tarfile.open(target.with_suffix(".tar.xz"), "w:xz", preset=9) as archive:
            archive.add(".")


if __name__ == "__main__":
    main()
