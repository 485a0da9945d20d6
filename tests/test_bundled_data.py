"""The demo's questions serve another graph only when that is asked for."""

import pytest

import kbqa
from chat_servers import scripted_chat
from helpers import PREFIXES, library, write
from kbqa.spec import load_spec


@pytest.fixture
def kb():
    return write("own/books.ttl", PREFIXES + "\n".join(library()))


def test_a_run_on_ones_own_graph_takes_no_example_and_no_level_from_the_demo(kb):
    question = {"question": "who wrote Salt Roads?", "form": "(JOIN (R :writtenBy) :b2)"}
    with scripted_chat(lambda _: "NONE") as chat:
        options = {"model.url": chat.url, "model.name": "m"}
        options["data.dev"] = str(write("own/questions.json", [question]))
        run = kbqa.run("lm_writer", kb=kb, overrides=options)
    assert [message["role"] for message in chat.requests[0]["messages"]] == ["system", "user"]
    assert not run.metrics["levels"]


def test_the_demo_is_left_out_however_the_graph_is_given(kb):
    extending = write("mine.yaml", f"extends: best\nkb: {{path: {kb}}}\n")
    naming = write("stored.yaml", "extends: best\ndata: demo\n")
    specs = [
        load_spec(extending),
        load_spec(naming, kb=kb),
        load_spec("best", overrides={"data.kb": str(kb)}),
        load_spec("best", overrides=[f"kb.path={kb}"]),
    ]
    assert [spec.data.folder for spec in specs] == [None] * 4


def test_the_demo_serves_when_it_is_asked_for(kb):
    both = write("both.yaml", f"extends: best\ndata: demo\nkb: {{path: {kb}}}\n")
    specs = [load_spec("best"), load_spec("best", data="demo", kb=kb), load_spec(both)]
    assert [spec.data.folder for spec in specs] == ["demo"] * 3
