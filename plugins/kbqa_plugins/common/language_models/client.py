"""A client for any OpenAI-compatible server: concurrent, retried, cached and within a budget."""

import importlib.util
import json
import os
import re
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, field_validator

from kbqa.cache import digest
from kbqa.errors import InputError, ServiceError
from kbqa.files import write_text
from kbqa.interfaces import Component, ComponentOptions, Environment
from kbqa.values import Question

REPLY_FORMAT = 1

_KEY_VARIABLE = "KBQA_LM_API_KEY"
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)|maximum.*length", re.I)
_BYTES_A_TOKEN = 2  # Few, so that the estimate errs on the side of the budget.
_KEPT = "Finished work is kept: repeat the command"


def _key_in_environment() -> SecretStr | None:
    return SecretStr(key) if (key := os.environ.get(_KEY_VARIABLE, "").strip()) else None


class ChatOptions(ComponentOptions):
    """The `Options` of a component that `UsesChat`, or their base."""

    url: str = Field(description="The server's base URL, such as http://127.0.0.1:8080/v1.")
    name: str = Field(description="The model, as the server calls it.")
    api_key: SecretStr | None = Field(
        default_factory=_key_in_environment, description=f"By default, ${_KEY_VARIABLE}."
    )
    max_tokens: PositiveInt = Field(256, description="Of a reply.")
    parameters: dict[str, Any] = Field(
        {}, description="More fields for each request. One that is null is left out."
    )
    budget: PositiveInt = Field(1_000_000, description="Tokens that one command may spend.")
    concurrency: PositiveInt = Field(8, description="Requests at once, within a batch.")
    retries: NonNegativeInt = 5
    timeout: PositiveFloat = Field(120, description="Seconds for one request.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, given: str) -> str:
        parts = urlsplit(given.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write a URL that starts with http:// or https://.")
        if "@" in parts.netloc or parts.query:
            raise ValueError("a URL is stored with the run. Give any secret as api_key instead.")
        return given.strip().rstrip("/").removesuffix("/chat/completions")


@dataclass(frozen=True)
class Prompt:
    """`messages` each have a `role` and a `content`. Their tokens count against `question`."""

    question: Question
    messages: Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class Reply:
    """If there is a `problem`, the text is no answer."""

    text: str
    problem: str = ""
    """`reply cut short`, `reply refused` or `prompt too long`."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


def quoted(text: str) -> str:
    """Text of a user or a graph, for a prompt: on one line, and with no chat template's tags."""
    return json.dumps(text, ensure_ascii=False).replace("<", "\\u003c")


class ChatClient:
    """Raises `ServiceError` if the server is down or the budget is spent, which stops a run."""

    def __init__(self, options: ChatOptions, env: Environment) -> None:
        self._options, self._env = options, env
        self._lock, self._committed = threading.Lock(), 0

    @classmethod
    def of(cls, options: ChatOptions, env: Environment) -> "ChatClient":
        """Components with the same settings share one client, and so one budget."""
        settings = {key: getattr(options, key) for key in ChatOptions.model_fields}
        client: ChatClient = env.shared(f"chat {digest(settings)}", lambda: cls(options, env))
        return client

    @cached_property
    def _server(self) -> Any:
        import openai

        options = self._options
        return openai.OpenAI(
            base_url=options.url,
            # Or the client would send OPENAI_API_KEY to whatever server this is.
            api_key=options.api_key.get_secret_value() if options.api_key else "none",
            max_retries=options.retries,
            timeout=options.timeout,
        )

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """A reply for each, in order. Only those that the cache lacks are sent."""
        bodies = [self._body(prompt) for prompt in prompts]
        files = [self._file(body) for body in bodies]
        replies = {file: reply for file in files if (reply := _cached(file))}
        sent = self._send_all(
            {f: b for f, b in zip(files, bodies, strict=True) if f not in replies}
        )
        replies |= sent
        for prompt, file in zip(prompts, files, strict=True):
            reply, usage = replies[file], prompt.question.usage
            cost = {
                "requests": 1,
                "prompt_tokens": reply.prompt_tokens,
                "completion_tokens": reply.completion_tokens,
            }
            usage.needed.update(cost)
            usage.spent.update(cost if sent.pop(file, None) else {})
        return [replies[file] for file in files]

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        options = self._options
        fields = {"temperature": 0, "max_tokens": options.max_tokens, **options.parameters}
        body = {**fields, "model": options.name, "messages": list(map(dict, prompt.messages))}
        return {key: value for key, value in body.items() if value is not None}

    def _file(self, body: Mapping[str, Any]) -> Path:
        key = digest(REPLY_FORMAT, self._options.url, body)
        return self._env.cache.path("language model", key[:2]) / f"{key}.json"

    def _send_all(self, bodies: Mapping[Path, dict[str, Any]]) -> dict[Path, Reply]:
        """After a fault nothing more is sent, but what is under way is awaited and kept."""
        stop = threading.Event()

        def send(file: Path) -> Reply | None:
            try:
                if stop.is_set():
                    return None
                reply = self._within_budget(bodies[file])
                write_text(file, json.dumps({"format": REPLY_FORMAT, "reply": asdict(reply)}))
                return reply
            except BaseException:
                stop.set()
                raise

        if not bodies:
            return {}
        self._server  # noqa: B018 (made once, before the threads want it)
        with ThreadPoolExecutor(self._options.concurrency) as threads:
            replies = list(threads.map(send, bodies))
        return {file: reply for file, reply in zip(bodies, replies, strict=True) if reply}

    def _within_budget(self, body: dict[str, Any]) -> Reply:
        options = self._options
        estimate = len(json.dumps(body["messages"], ensure_ascii=False).encode()) // _BYTES_A_TOKEN
        reserved, used = estimate + options.max_tokens, 0
        with self._lock:
            if self._committed + reserved > options.budget:
                raise ServiceError(
                    f"{options.name}: another request could pass the budget of "
                    f"{options.budget:,} tokens. {_KEPT} to spend as much again, or raise `budget`."
                )
            self._committed += reserved
        try:
            reply = self._request(body, estimate)
            used = reply.prompt_tokens + reply.completion_tokens
            return reply
        finally:
            with self._lock:
                self._committed += used - reserved

    def _request(self, body: dict[str, Any], estimate: int) -> Reply:
        import openai

        url, rest = self._options.url, {k: v for k, v in body.items() if k != "messages"}
        try:
            completion = self._server.chat.completions.create(
                model=rest.pop("model"), messages=body["messages"], extra_body=rest
            )
        except openai.APIStatusError as error:
            status = error.status_code
            if status == 413 or (status in (400, 422) and _TOO_LONG.search(error.message)):
                return Reply("", "prompt too long")
            is_passing = status in (408, 429) or status >= 500
            advice = f"{_KEPT} later." if is_passing else "Check `url`, `name` and `api_key`."
            said = " ".join(error.response.text.split()[:40])
            raise ServiceError(f"{url}: the server answered {status} ({said}). {advice}") from None
        except (openai.APIError, ValueError) as error:
            raise ServiceError(
                f"{url}: no usable reply ({error}). {_KEPT} once the server is back."
            ) from None
        return self._read(completion, estimate)

    def _read(self, completion: Any, estimate: int) -> Reply:
        choice = next(iter(getattr(completion, "choices", None) or ()), None)
        message = getattr(choice, "message", None)
        text = getattr(message, "content", None) or ""
        if choice is None or message is None or not isinstance(text, str):
            raise ServiceError(
                f"{self._options.url}: the reply is no chat completion. Check that this is the "
                "base URL of an OpenAI-compatible API, which often ends in /v1."
            )
        problem = "reply cut short" if choice.finish_reason == "length" else ""
        if choice.finish_reason == "content_filter" or getattr(message, "refusal", None):
            problem = "reply refused"
        usage = completion.usage
        if usage and None not in (usage.prompt_tokens, usage.completion_tokens):
            return Reply(text, problem, usage.prompt_tokens, usage.completion_tokens)
        self._env.notice(f"{self._options.url} does not count tokens, so they are overestimated.")
        return Reply(text, problem, estimate, len(text.encode(errors="replace")) // _BYTES_A_TOKEN)


def _cached(file: Path) -> Reply | None:
    """One that is damaged is asked for again."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return Reply(**json.loads(file.read_bytes())["reply"])
    return None


class UsesChat(Component):
    """Mix it in to have `self.chat`, a `ChatClient` for the component's `ChatOptions`."""

    one_process = True

    @cached_property
    def chat(self) -> ChatClient:
        """The client."""
        return ChatClient.of(self.options, self.env)

    def check(self) -> None:
        super().check()
        if importlib.util.find_spec("openai") is None:
            raise InputError(
                "a language model needs the openai package. In kbqa's folder, run: "
                "pip install '.[lm]'"
            )

    def prepare(self) -> None:
        super().prepare()
        UsesChat.check(self)


def final_text(reply: Reply) -> str:
    """A reply without a reasoning model's thoughts, and without a code fence."""
    text = reply.text.rpartition("</think>")[2]
    fenced = re.search(r"```(?:[\w-]*\n)?(.*?)```", text, re.S)
    return (fenced[1] if fenced else text).strip().strip("`").strip()
