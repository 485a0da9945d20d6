import gzip
import json
import unicodedata
import zipfile
from pathlib import Path

import pytest

import kbqa
from helpers import read, write
from kbqa.errors import InputError
from kbqa.files import read_lines, read_text
from kbqa.forms.literals import XSD
from kbqa.spec.loading import load_spec
from kbqa_plugins.common.english.spelt_numbers import spelt_numbers
from kbqa_plugins.common.english.values_in_text import find_values, fitted_to
from kbqa_plugins.encoders.glove.word_vectors import read_vectors

VECTORS = "the 1 2 3\nnew york 4 5 6\ncat 7 8 9\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1500 seats", ["1500 integer", "1500 gYear"]),
        ("in 2016", ["2016 integer", "2016 gYear"]),
        ("1,200", ["1200 integer"]),
        (".5", ["0.5 float"]),
        ("(1999)", ["1999 integer", "1999 gYear"]),
        ("than74.4", ["74.4 float"]),
        ("1990-1995", ["1990 integer", "1990 gYear", "1995 integer", "1995 gYear"]),
        ("03/1999", ["1999-03 gYearMonth"]),
        ("june the 3rd, 2001", ["2001-06-03 date"]),
        ("below -4", ["-4 integer"]),
    ],
)
def test_values_are_read_as_people_mean_them(text, expected):
    found = [link.value for link in find_values(text)]
    assert [f"{value.text} {value.datatype.removeprefix(XSD)}" for value in found] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two hundred and fifty pages", {"two hundred and fifty": "250"}),
        ("between one hundred and five hundred", {"one hundred": "100", "five hundred": "500"}),
        ("twenty-one, two or twice", {"twenty-one": "21", "two": "2", "twice": "2"}),
        ("half a million", {"half a million": "500000"}),
        ("a thirty second film", {"thirty": "30"}),
        ("3 million, or hundreds, at ten o'clock", {"ten": "10"}),
    ],
)
def test_spelt_numbers_are_read(text, expected):
    assert {link.mention: link.value.text for link in spelt_numbers(text)} == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_unicode_and_any_line_end_give_the_same_text(encoding):
    Path("saved").write_bytes("one\r\n\rcaf\u00e9\n".encode(encoding))
    assert read_text(Path("saved")) == "one\n\ncaf\u00e9\n"
    assert list(read_lines(Path("saved"))) == [(1, "one"), (3, "caf\u00e9")]


@pytest.mark.parametrize("use", [read_text, lambda file: kbqa.query(file, "<urn:a>")])
def test_a_code_page_is_not_guessed_but_refused_with_its_line(use):
    lines = ['<urn:a> <urn:p> "tea" .'] * 999 + ['<urn:a> <urn:p> "caf\u00e9" .']
    Path("g.nt").write_bytes("\r\n".join(lines).encode("cp1252"))
    with pytest.raises(InputError, match=r"g.nt:1000: this is not valid UTF-8 text. Save"):
        use(Path("g.nt"))


def test_the_range_decides_between_a_number_and_a_year():
    number, year = (link.value for link in find_values("in 2016"))
    assert [fitted_to(value, "date") for value in (number, year)] == [None, year]
    assert [fitted_to(value, "integer") for value in (number, year)] == [number, None]


@pytest.mark.parametrize("layout", ["plain", "header", "trailing", "gzip", "zip"])
def test_word_vectors_load_in_every_layout(layout):
    text = {"header": f"3 3\n{VECTORS}", "trailing": VECTORS.replace("\n", " \r\n")}.get(
        layout, VECTORS
    )
    file = write("vectors.txt", text)
    if layout == "gzip":
        file.write_bytes(gzip.compress(text.encode()))
    if layout == "zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("glove.txt", text)
    vectors = read_vectors(file)
    assert vectors.index_to_key == ["the", "new york", "cat"]
    assert vectors["new york"].tolist() == [4, 5, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [(VECTORS + "dog 1 2\n", "vectors.txt:4"), ("<!DOCTYPE html>\n<p>x", "vectors.txt:1.*HTML")],
)
def test_bad_word_vectors_are_named_by_line(text, message):
    with pytest.raises(InputError, match=message):
        read_vectors(write("vectors.txt", text))


def test_questions_as_people_save_them_give_the_same_predictions(spec, small):
    run, records = kbqa.run(spec), read(small / "dev.json")
    records[0]["question"] = "what is the capital of C\u00f4te d'Ivoire?"
    clean = run.predict(write("clean.json", records))
    for record in records:
        record["question"] = unicodedata.normalize("NFD", record["question"].upper())
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    Path("saved.json").write_text(lines, encoding="utf-8-sig", newline="")
    assert run.predict("saved.json") == clean
    assert any(entry["answer"] for entry in clean.values())


def test_an_exponent_in_a_spec_is_a_number():
    file = write("mine.yaml", "extends: ranking_glove\ntrain: {learning_rate: 2e-5}")
    assert load_spec(file).train.learning_rate == 0.00002


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "mine.yaml:3: the key 'seed' is given twice"),
        ("train:\n  epoch: 2", "mine.yaml:3: train.epoch: no such key. Did you mean 'epochs'?"),
        ("search: {use: rankng}", "mine.yaml:2: search.use: no search named 'rankng'. Did you"),
        ("linker: gold", "reads the gold labels"),
        ("model: matcher\nsearch: transduction", "needs a model that can step"),
        ("a: " + "[" * 500, "limit of 30"),
        ("model: {encoder: {vectors: ./absent.txt}}", "absent.txt does not exist"),
    ],
)
def test_a_bad_spec_is_refused_before_any_work(text, message, cli, empty_cache):
    done = cli("run", write("mine.yaml", f"extends: ranking_glove\n{text}"))
    assert done.status == 2 and message in done.err
    assert not (empty_cache / "index-graph").exists()


def test_another_use_replaces_the_options_of_a_block():
    file = write("mine.yaml", "extends: ranking_glove\nmodel: {encoder: {use: bert}}")
    assert load_spec(file).model.options.encoder.options.dropout is None


def test_specs_that_extend_each_other_are_refused():
    write("a.yaml", "extends: b.yaml")
    with pytest.raises(InputError, match="circle"):
        load_spec(write("b.yaml", "extends: a.yaml"))
