"""Files that are cut short, disks that are full, and data that moves or changes."""

import errno
import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import kbqa
from helpers import KBQA, PREFIXES, library, process, read, write

BOOKS = PREFIXES + "\n".join(library())
QUICK = {"model.members": 1, "model.searches": 0, "train.epochs": 1}
QUESTION = "who wrote Glass Harbour?"


def files_in(folder):
    return [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]


def cut_in_turn(folder):
    """Yields each file while it is half there, or empty."""
    for number, path in enumerate(files_in(folder)):
        whole = path.read_bytes()
        if whole:
            path.write_bytes(whole[: len(whole) // 2] if number % 3 else b"")
            yield path
            write(path, "").write_bytes(whole)


@pytest.fixture(params=["ranking_glove", "best"])
def training(request, spec, empty_cache):
    """Trains in a cache of its own."""
    kbqa.init(write("books.ttl", BOOKS), "d", questions=20)
    chosen, overrides = ("best", QUICK) if request.param == "best" else (spec, {"train.epochs": 1})
    return lambda: kbqa.run(chosen, data="d", overrides=overrides, out="run")


def test_any_file_of_a_cache_may_be_cut(training, empty_cache):
    expected, cut = read(training().path / "predictions.json"), set()
    for path in cut_in_turn(empty_cache):
        assert read(training().path / "predictions.json") == expected, path
        cut.add(path.name)
    assert {"terms.bin", ".seconds"} <= cut and any(n.endswith(".safetensors") for n in cut)


def test_any_file_of_a_run_folder_may_be_cut(training):
    expected, refused = kbqa.load(training().path).ask(QUESTION), set()
    for path in cut_in_turn("run"):
        try:
            assert kbqa.load("run").ask(QUESTION) == expected, path
        except kbqa.InputError as error:
            assert str(path) in str(error) and ". " in str(error)
            refused.add(path.suffix)
    assert refused >= {".safetensors", ".json", ".yaml"}


@pytest.mark.parametrize("writer", ["numpy.save", "pathlib.Path.write_text"])
def test_a_full_disk_is_named(writer, empty_cache, monkeypatch, cli):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    command = ("query", "--kb", write("books.ttl", BOOKS), "(COUNT :Book)")
    with monkeypatch.context() as patch:
        patch.setattr(writer, full)
        done = cli(*command)
    assert done.status == 1 and str(empty_cache) in done.err and "KBQA_CACHE" in done.err
    assert cli(*command).out == "10\n"


def test_a_real_limit_on_file_size_is_named(small, empty_cache):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 8; "$@"; test $? = 1', "-", *KBQA]
    done = process("query", "--kb", small / "kb.ttl.gz", "(COUNT <urn:c>)", command=limited)
    assert "no room" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("source", ["books.ttl", "d/kb.ttl"])
def test_schema_yaml_may_be_deleted(source):
    kbqa.init(write("books.ttl", BOOKS), "d", questions=20)
    first = Path("d/schema.yaml").read_text()
    Path("d/schema.yaml").unlink()
    kbqa.init(source, "d", questions=20)
    assert Path("d/schema.yaml").read_text() == first


def test_data_may_move(training):
    expected = kbqa.load(training().path).ask(QUESTION)
    shutil.move("d", "elsewhere")
    assert kbqa.load("run", kb="elsewhere/kb.ttl").ask(QUESTION) == expected
    assert kbqa.load("run", data="elsewhere").ask(QUESTION) == expected


@pytest.mark.parametrize("edit", ["", "# mine\n"])
def test_a_new_relation_is_added_and_mentioned(edit):
    kbqa.init(write("books.ttl", BOOKS), "d", questions=20)
    schema = write("d/schema.yaml", edit + Path("d/schema.yaml").read_text())
    found = kbqa.init(write("books.ttl", BOOKS + ":b0 :pages 5 . :b1 :pages 7 ."), "d")
    assert found["added"] == "pages" and "pages" in Path("d/train.json").read_text()
    assert schema.read_text().startswith(edit)


def test_a_stored_run_keeps_its_revision_of_a_pretrained_model(tmp_path, empty_cache):
    from huggingface_hub import snapshot_download
    from safetensors.numpy import load_file, save_file

    name = "sentence-transformers/all-MiniLM-L6-v2"
    kbqa.init(write("books.ttl", BOOKS), "d", questions=40)
    parts = ("model", "linker", "search.candidates", "train.linker", "train.candidates")
    changes = QUICK | {f"{part}.pretrained": name for part in parts}
    expected = kbqa.run("best", data="d", overrides=changes, out="run").ask(QUESTION)
    first = Path(snapshot_download(name, allow_patterns="config.json"))
    home = tmp_path / "hub" / first.parents[1].name
    shutil.copytree(first, home / "snapshots" / first.name)
    weights = shutil.copytree(first, home / "snapshots" / ("f" * 40)) / "model.safetensors"
    save_file({k: -v for k, v in load_file(weights).items()}, weights, {"format": "pt"})
    write(home / "refs" / "main", "f" * 40)
    done = process("ask", "run", QUESTION, "--json", HF_HUB_CACHE=home.parent, HF_HUB_OFFLINE=1)
    found = read(write("answer.json", done.stdout))
    assert found["alternatives"][0]["score"] == pytest.approx(expected.alternatives[0].score, 1e-4)


@pytest.mark.parametrize(("encoding", "shown"), [("cp1252", "\\u0141"), ("ascii", "\\xf3")])
def test_a_narrow_standard_output_escapes_what_it_lacks(encoding, shown):
    graph = write("g.ttl", PREFIXES + ':a :name "Łódź" .')
    command = ["sh", "-c", '"$@" > out', "-", *KBQA]
    process(
        "query", "--kb", graph, "(JOIN (R :name) :a)", command=command, PYTHONIOENCODING=encoding
    )
    assert shown in Path("out").read_text(encoding)


@pytest.mark.parametrize("name", ["word2vec-google-news-300.gz", "vectors.model"])
def test_binary_word_vectors_under_any_name(name, spec):
    rows = [line.split() for line in (spec.parent / "vectors.txt").read_text().splitlines()]
    vectors = KeyedVectors(16)
    vectors.add_vectors([row[0] for row in rows], np.array([row[1:] for row in rows], "float32"))
    vectors.save_word2vec_format("plain.bin", binary=True)
    content = Path("plain.bin").read_bytes()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    text = kbqa.run(spec, out="text", limit=8)
    binary = kbqa.run(spec, overrides={"model.encoder.vectors": f"./{name}"}, limit=8)
    assert read(binary.path / "predictions.json") == read(text.path / "predictions.json")
