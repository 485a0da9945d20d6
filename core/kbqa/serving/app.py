"""The JSON API and the page. This needs the `serve` extra."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kbqa import forms
from kbqa.errors import InputError, KBError, KbqaError
from kbqa.pipeline.answers import Answer, answer_question
from kbqa.pipeline.system import System
from kbqa.serving.query_graph import QueryGraph, query_graph
from kbqa.values import MAX_QUESTION_CHARACTERS

MAX_REQUEST_BYTES = 16_384

_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(description=f"At most {MAX_QUESTION_CHARACTERS} characters.")


class Problem(BaseModel):
    detail: str


@dataclass(frozen=True)
class Answered(Answer):
    """An answer, with its form as a graph."""

    graph: QueryGraph = field(kw_only=True)


class _AsciiJson(JSONResponse):
    """Escaping lets through text that UTF-8 cannot hold, such as half a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def _problem(status: int, detail: str) -> Response:
    return _AsciiJson({"detail": detail}, status)


class _Guard:
    """Refuses large requests, and, on loopback, pages of other sites that borrow its address."""

    def __init__(self, app: ASGIApp, hosts: frozenset[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, body = Request(scope, receive), b""
        if self._hosts and request.url.hostname not in self._hosts:
            refusal = _problem(400, "this server answers on loopback only. Start it with --host.")
            return await refusal(scope, receive, send)
        while (message := await receive())["type"] == "http.request":
            if len(body := body + message.get("body", b"")) > MAX_REQUEST_BYTES:
                refusal = _problem(413, f"a request may have at most {MAX_REQUEST_BYTES:,} bytes.")
                return await refusal(scope, receive, send)
            if not message.get("more_body"):
                break
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, replay, send)


def create_app(system: System, hosts: frozenset[str]) -> FastAPI:
    """`hosts` are the names that the server answers to; if empty, any."""
    app = FastAPI(title="kbqa", version=version("kbqa"), docs_url=None, redoc_url=None)
    app.add_middleware(_Guard, hosts=hosts)
    # Components need not be safe for threads, so one answers all the questions in turn.
    worker = ThreadPoolExecutor(1)

    def answered(question: str) -> Answered:
        answer, kb = answer_question(system, question), system.env.kb
        form = kb.resolve(forms.parse(answer.logical_form)) if answer.logical_form else None
        return Answered(**vars(answer), graph=query_graph(form, kb) if form else QueryGraph())

    @app.post("/ask", responses={n: {"model": Problem} for n in (413, 422, 500, 502)})
    async def ask(asked: Asked) -> Answered:
        """Answer a question. A question that is declined still gets status 200."""
        return await asyncio.wrap_future(worker.submit(answered, asked.question))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(KbqaError)
    async def explain(_: Request, error: KbqaError) -> Response:
        status = (
            502 if isinstance(error, KBError) else 422 if isinstance(error, InputError) else 500
        )
        return _problem(status, str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: RequestValidationError) -> Response:
        reason = error.errors()[0]["msg"]
        return _problem(422, f'{reason}. Send {{"question": "..."}} as application/json.')

    async def page(request: Request) -> Response:
        name, kind = _FILES[request.scope["route"].path]
        return Response((Path(__file__).parent / name).read_bytes(), 200, _HEADERS, kind)

    for route in _FILES:
        app.get(route, include_in_schema=False)(page)
    return app
