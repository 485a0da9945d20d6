"""kbqa replaces only what it wrote, and only if that is unchanged since."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from helpers import CASES, PREFIXES, library, read, write

BOOKS = PREFIXES + "\n".join(library())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def refused(done, path):
    return done.status == 2 and str(path) in done.err and "another" in done.err


@pytest.fixture(scope="module")
def run(spec, tmp_path_factory):
    return kbqa.run(spec, out=tmp_path_factory.mktemp("run"), limit=3)


@pytest.mark.parametrize("name", ["kb.ttl", "kb.nt"])
def test_init_keeps_the_only_copy_of_a_graph(name, cli):
    facts = "".join(f'<urn:{n}> <urn:name> "{n}" .\n<urn:{n}> <urn:p> <urn:a> .\n' for n in "abcd")
    mine = write(f"mine/{name}", BOOKS if name == "kb.ttl" else facts)
    assert cli("init", mine, "--out", "mine", "--questions", 10).status == 0
    before = contents("mine")
    other = write(f"other{mine.suffix}", mine.read_text() + "<urn:e> <urn:p> <urn:a> .\n")
    assert refused(cli("init", other, "--out", "mine", "--questions", 10), mine)
    assert contents("mine") == before


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("kb.ttl", lambda text: text + ':b99 rdfs:label "New" .'),
        ("train.json", lambda text: text.replace('"question": "', '"question": "so, ', 1)),
        ("train.json", lambda text: text.replace("\n]", ',{"qid": 0, "question": "who?"}]')),
        ("dev.json", lambda text: text.replace("generated-", "mine-")),
    ],
)
def test_init_keeps_edits(name, edit, cli):
    command = ("init", write("books.ttl", BOOKS), "--out", "d", "--questions", 20)
    assert cli(*command).status == cli(*command).status == 0
    file = write(f"d/{name}", edit(Path("d", name).read_text()))
    before = contents("d")
    assert refused(cli(*command), file) and contents("d") == before


@pytest.mark.parametrize("name", ["kb.ttl.gz", "train.json", "spec.yaml"])
def test_predict_overwrites_no_data(name, run, data, cli):
    before = contents(data)
    for flags in (("--out", data / name), ("--out", "p.json", "--links", data / name)):
        assert refused(cli("predict", run.path, CASES / "q.csv", *flags), data / name)
    assert contents(data) == before and not Path("p.json").exists()


@pytest.mark.parametrize("links", ["x", "./sub/../x", "x.notices.txt"])
def test_two_outputs_cannot_share_a_file(links, run, cli):
    done = cli("predict", run.path, CASES / "q.csv", "--out", "x", "--links", links)
    assert done.status == 2 and "file of their own" in done.err and not Path("x").exists()


@pytest.mark.parametrize(
    "theirs",
    [
        {"run.json": {"tool": "other"}, "components/button.js": "x"},
        {"components/model/notes.txt": "x"},
        {"metrics.json": {"loss": 1}},
    ],
)
def test_run_leaves_another_tools_folder_alone_before_any_work(theirs, spec, empty_cache, cli):
    for name, content in theirs.items():
        write(f"out/{name}", content)
    before = contents("out")
    done = cli("run", spec, "--out", "out")
    assert refused(done, "out/") and "started" not in done.err and contents("out") == before


@pytest.mark.parametrize(("mask", "mode"), [(0o022, 0o644), (0o002, 0o664)])
def test_files_have_the_mode_that_the_umask_says(mask, mode, spec):
    earlier = os.umask(mask)
    try:
        kbqa.run(spec, out="out", limit=2)
    finally:
        os.umask(earlier)
    assert any(path.suffix == ".safetensors" for path in contents("out"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in contents("out")} == {mode}


@pytest.fixture(scope="module", params=["init", "run", "predict", "ablate", "split"])
def command(request, spec, run, tmp_path_factory):
    """A function that writes into a folder, and a folder that it wrote."""
    home = tmp_path_factory.mktemp(request.param)
    study = write(home / "s.yaml", f"base: {spec}\nvariants: {{other: {{batch_size: 2}}}}\n")
    graph = write(home / "books.ttl", BOOKS)
    work = {
        "init": lambda out: kbqa.init(graph, out, questions=10),
        "run": lambda out: kbqa.run(spec, out=out, limit=2),
        "predict": lambda out: run.predict(CASES / "q.csv", out / "p.json", links=out / "l.json"),
        "ablate": lambda out: kbqa.ablate(study, out=out, limit=2, seeds=[13]),
        "split": lambda out: kbqa.split(spec.parent / "train.json", out),
    }[request.param]
    work(home / "out")
    return work, home / "out"


@settings(max_examples=12)
@given(st.data())
def test_no_command_loses_what_a_user_wrote(command, data):
    work, written = command
    names = sorted(p.relative_to(written) for p in contents(written) if p.name[0] != ".")
    beside = [name.with_name("notes.txt") for name in names]
    touched = data.draw(st.lists(st.sampled_from(names + beside), max_size=3, unique=True))
    is_foreign, is_link = data.draw(st.booleans()), data.draw(st.booleans())
    with tempfile.TemporaryDirectory() as scratch:
        out, mine = Path(scratch, "out"), {}
        if not is_foreign:
            shutil.copytree(written, out)
        for name in touched:
            earlier = (out / name).read_bytes() if (out / name).exists() else b""
            mine[out / name] = earlier + b"\n# mine\n"
            target = write(Path(scratch, str(len(mine))) if is_link else out / name, "")
            target.write_bytes(mine[out / name])
            if is_link:
                write(out / name, "").unlink()
                (out / name).symlink_to(target)
        try:
            work(out)
        except kbqa.KbqaError as error:
            assert touched or "exists already. Remove it" in str(error)
        assert {path: path.read_bytes() for path in mine} == mine


def test_split_keeps_the_marks_of_generated_questions():
    kbqa.init(write("books.ttl", BOOKS), "d", questions=200)
    kbqa.split("d/train.json", "parts")
    parts = [r for name in ("train", "dev", "test") for r in read(f"parts/{name}.json")]

    def marks(records):
        return {r["qid"]: (r["generated"], r.get("answerable", True)) for r in records}

    assert marks(parts) == marks(read("d/train.json")) and (True, False) in marks(parts).values()
