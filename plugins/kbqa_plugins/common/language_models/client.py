"""A client for any OpenAI-compatible server: concurrent, retried, cached and within a budget."""

import importlib.util
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kbqa.cache import digest
from kbqa.errors import InputError
from kbqa.interfaces import Environment, GraphComponent
from kbqa.values import Question
from kbqa_plugins.common.language_models.bodies import Body, asked_body
from kbqa_plugins.common.language_models.options import ChatOptions
from kbqa_plugins.common.language_models.replies import Reply
from kbqa_plugins.common.language_models.reply_cache import ReplyCache, is_lasting
from kbqa_plugins.common.language_models.sending import ChatRequest, Sender


@dataclass(frozen=True)
class Prompt:
    """`messages` each have a `role` and a `content`. Their tokens count against `question`."""

    question: Question
    messages: Sequence[Mapping[str, str]]


def quoted(text: str) -> str:
    """Text of a user or a graph, for a prompt: on one line, and with no chat template's tags."""
    return json.dumps(text, ensure_ascii=False).replace("<", "\\u003c")


class ChatClient:
    """Raises `ServiceError` if the server is down or the budget is spent, which stops a run."""

    def __init__(self, options: ChatOptions, env: Environment) -> None:
        self._options, self._cache = options, ReplyCache(options.url, env)
        self._sender = Sender(options, env, self._cache)

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """A reply for each, in order. Only those that the cache lacks are sent."""
        bodies = [asked_body(prompt.messages, self._options) for prompt in prompts]
        requests: dict[str, ChatRequest] = {}
        for prompt, body in zip(prompts, bodies, strict=True):
            request = ChatRequest(body, prompt.question.usage.spent, self._cache.get(body))
            requests.setdefault(digest(body), request)
        self._sender.send_all([each for each in requests.values() if each.reply is None])
        replies = []
        for prompt, body in zip(prompts, bodies, strict=True):
            reply = requests[digest(body)].reply
            assert reply is not None
            prompt.question.usage.needed.update(_cost(reply, body))
            replies.append(reply)
        return replies


def _cost(reply: Reply, body: Body) -> dict[str, int]:
    cost = {
        "requests": 1,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
    }
    # A run stores no prediction that rests on a failure.
    return cost if is_lasting(reply, body) else cost | {"failures": 1}


class UsesChat(GraphComponent):
    """Mix it in to have `self.chat`, a `ChatClient` for the component's `ChatOptions`."""

    one_process = True

    @cached_property
    def chat(self) -> ChatClient:
        """Components with the same settings share one client, and so one budget."""
        settings = digest({key: getattr(self.options, key) for key in ChatOptions.model_fields})
        return self.env.shared((ChatClient, settings), lambda: ChatClient(self.options, self.env))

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
