"""The client of a language model, against scripted servers with the ways of real ones."""

import json
import threading
import time
from pathlib import Path

import pytest

from chat_servers import completion, scripted_chat
from helpers import write
from kbqa.cache import Cache, digest
from kbqa.data.folders import DataFiles
from kbqa.errors import ServiceError
from kbqa.interfaces import Environment
from kbqa.values import Question
from kbqa_plugins.toolkit import ChatClient, ChatOptions, Prompt

pytestmark = pytest.mark.usefixtures("empty_cache")

HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture
def chat():
    with scripted_chat(lambda _: "fine") as server:
        yield server


def ask(chat, *conversations, seed=13, **options):
    """As a new command would. Gives the replies, and what the first question spent."""
    env = Environment(DataFiles(), None, Cache(), seed)
    client = ChatClient(ChatOptions(url=chat.url, name="m", **options), env)
    prompts = [Prompt(Question("q", "q"), messages) for messages in conversations or [HELLO]]
    return client.complete(prompts), prompts[0].question.usage.spent


def texts(chat, *conversations, **options):
    return [reply.problem or reply.text for reply in ask(chat, *conversations, **options)[0]]


def several(count):
    return [[{"role": "user", "content": f"question {n}"}] for n in range(count)]


def error(status, message):
    return status, {"error": {"message": message}}


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        (completion("(JOIN (R", "abort"), "reply aborted"),
        (completion("(JOIN (R", "length"), "reply cut short"),
        (completion(None, refusal="No."), "reply refused"),
        (completion(""), ""),
        (error(400, "This model's maximum context length is 512 tokens."), "prompt too long"),
    ],
    ids=["aborted", "cut by the server", "refused", "empty", "too long"],
)
def test_a_failure_is_not_cached(chat, failure, problem):
    chat.respond = lambda _: failure
    assert texts(chat) == [problem]
    chat.respond = lambda _: "fine"
    assert texts(chat) == texts(chat) == ["fine"] and len(chat.requests) == 2


@pytest.mark.parametrize(
    ("text", "problem", "served"),
    [("(COUNT a)", "", "(COUNT a)"), ("", "prompt too long", "fine"), ("(COUNT", "", "fine")],
)
def test_the_first_formats_replies_are_served_but_not_its_failures(chat, text, problem, served):
    body = {"temperature": 0, "max_tokens": 256, "model": "m", "messages": HELLO}
    key = digest(1, chat.url, body)
    reply = {"text": text, "problem": problem, "prompt_tokens": 9, "completion_tokens": 2}
    write(Cache().path("language model", key[:2]) / f"{key}.json", {"format": 1, "reply": reply})
    assert texts(chat) == [served]


@pytest.mark.parametrize("temperature", [0.7, None])
def test_each_seed_has_its_own_sample(chat, temperature):
    chat.respond_to_body = lambda body: f"sample {body.get('seed')}"
    sampling = {"temperature": temperature}
    found = [texts(chat, seed=seed, parameters=sampling) for seed in (13, 14, 15, 14)]
    assert found == [["sample 13"], ["sample 14"], ["sample 15"], ["sample 14"]]
    assert len(chat.requests) == 3


def test_seeds_share_a_reply_that_is_not_sampled(chat):
    assert texts(chat, seed=1) == texts(chat, seed=2) and len(chat.requests) == 1


def test_a_request_that_timed_out_is_spent_and_counts_against_the_budget(chat):
    over = threading.Event()
    chat.respond = lambda _: "fine" if len(chat.requests) > 1 or over.wait(60) else ""
    _, spent = ask(chat, timeout=0.5)
    assert spent["requests"] == len(chat.requests) > 1 and spent["completion_tokens"] > 256
    chat.requests.clear()
    with pytest.raises(ServiceError, match="budget of 400"):
        ask(chat, *several(1), timeout=0.2, budget=400)
    over.set()


def test_waiting_behind_our_own_requests_is_no_time_out(chat):
    one_slot = threading.Lock()

    def in_turn(_):
        with one_slot:
            time.sleep(0.1)
        return "fine"

    chat.respond = in_turn
    assert texts(chat, *several(24), concurrency=24, timeout=2, retries=0) == ["fine"] * 24


def test_openais_variables_reach_no_other_server(chat, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    custom = "X-Gateway: private\nauthorization: Bearer private\nuser-agent: private"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    assert texts(chat, api_key="own") == ["fine"] and chat.keys == {"Bearer own"}
    assert "private" not in chat.headers[0]


def reasoning_model(body):
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    if body.get("temperature", 1) != 1:
        return error(400, "Unsupported value: 'temperature' does not support that value.")
    return f"{body['max_completion_tokens']} tokens, seed {body['seed']}"


def test_a_reasoning_model_needs_no_settings_and_is_sampled_by_seed(chat):
    chat.respond_to_body = reasoning_model
    assert texts(chat, *several(3), concurrency=1) == ["4352 tokens, seed 13"] * 3
    assert len(chat.requests) == 2 + 3
    assert texts(chat, *several(1)) and len(chat.requests) == 2 + 3
    assert texts(chat, *several(1), seed=14) == ["4352 tokens, seed 14"]
    with pytest.raises(ServiceError, match="'temperature' does not support"):
        ask(chat, parameters={"temperature": 0.2})


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_tokens": None, "max_completion_tokens": 5000},
        {"max_tokens": None},
        {"max_tokens": 5000},
        {"n": 20},
    ],
)
def test_no_parameter_escapes_the_budget(chat, parameters):
    with pytest.raises(ServiceError, match="budget of 2,000"):
        ask(chat, parameters=parameters, budget=2000)
    assert not chat.requests


def test_a_full_context_on_llama_cpp_is_tried_once_alone(chat):
    full = error(500, "Context size has been exceeded.")
    together = threading.Barrier(3, timeout=60)

    def shared_context(messages):
        if len(chat.requests) <= 3:
            together.wait()
            return full
        return full if messages == HELLO else "fine"

    chat.respond = shared_context
    assert texts(chat, HELLO, *several(2)) == ["prompt too long", "fine", "fine"]
    assert len(chat.requests) == 6
    assert texts(chat) == ["prompt too long"] and len(chat.requests) == 7


def test_content_may_be_a_list(chat):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [thought, {"type": "text", "text": "(COUNT "}, {"type": "text", "text": "a)"}]
    chat.respond = lambda _: completion(parts)
    assert texts(chat) == ["(COUNT a)"]


def ollama(window):
    """Drops the oldest messages but the system's, and then cuts the last. A word is a token."""

    def respond(messages):
        system, *sizes = (len(message["content"].split()) for message in messages)
        while system + sum(sizes) > window and sizes[1:]:
            del sizes[0]
        status, body = completion("fine")
        body["usage"]["prompt_tokens"] = min(system + sum(sizes), window)
        return status, body | {"system_fingerprint": "fp_ollama"}

    return respond


@pytest.mark.parametrize(
    ("window", "outcome"), [(50, "fine"), (39, "prompt too long"), (15, "prompt too long")]
)
def test_a_prompt_that_ollama_cut_gets_no_answer(chat, window, outcome):
    chat.respond = ollama(window)
    roles = ("system", "user", "assistant", "user")
    assert texts(chat, [{"role": role, "content": "word " * 10} for role in roles]) == [outcome]
    stored = [json.loads(file.read_text()) for file in Path("cache").rglob("*.json")]
    assert len(stored) == (outcome == "fine")
