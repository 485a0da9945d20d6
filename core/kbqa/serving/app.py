"""The JSON API and the page. This needs the `serve` extra."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, Field

from kbqa.corrections.saving import one_query
from kbqa.errors import InputError, KBError, KbqaError, ServiceError
from kbqa.redaction import redacted
from kbqa.serving.answered import Answered
from kbqa.serving.guard import Guard, is_from_own_page, problem
from kbqa.serving.names import Completion
from kbqa.serving.overview import Overview
from kbqa.serving.request_queue import RequestQueue, ServedSystem
from kbqa.serving.things import Thing, thing
from kbqa.values import MAX_QUESTION_CHARACTERS

_PAGE = Path(__file__).with_name("page")
_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

_Text = Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS, pattern=r"\S")]
_Query = Annotated[str | None, Field(min_length=1)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PreviousAnswer(BaseModel):
    """Its other keys are not read."""

    logical_form: str


class QuestionBody(_Body):
    question: str = Field(description=f"At most {MAX_QUESTION_CHARACTERS} characters.")
    corrections: bool = Field(True, description="With false, the parser answers in any case.")
    after: PreviousAnswer | _Query = Field(
        None, description="To follow up: the previous answer, or only its `logical_form`."
    )

    @property
    def previous_form(self) -> str:
        return (
            self.after.logical_form if isinstance(self.after, PreviousAnswer) else self.after or ""
        )


class QueryBody(_Body):
    """One of the three."""

    form: _Query = None
    sql: _Query = None
    sparql: _Query = None

    def query(self) -> tuple[str, str]:
        return one_query(self.form, self.sql, self.sparql)


class TextBody(_Body):
    text: _Text


class ThingBody(_Body):
    id: _Text


class Correction(QueryBody):
    question: _Text


class Problem(BaseModel):
    detail: str


@dataclass(frozen=True)
class Completions:
    names: list[Completion]
    notices: list[str]


@dataclass(frozen=True)
class Corrections:
    file: str | None
    """The name of the file that they are saved in, if the server has one."""


def _add_corrections(app: FastAPI, queue: RequestQueue, file: Path | None) -> None:
    @app.get("/corrections")
    async def corrections() -> Corrections:
        return Corrections(file.name if file else None)

    @app.post("/corrections", responses={403: {"model": Problem}})
    async def correct(correction: Correction, request: Request) -> Corrections:
        """Save the right form, SQL or SPARQL of a question. It holds from the next request."""
        if file is None:
            raise HTTPException(403, "to save corrections, start the server with --questions FILE.")
        if not is_from_own_page(request):
            raise HTTPException(403, "only this server's page, at its own address, may save.")
        await queue.do(lambda served: served.correct(correction.question, *correction.query()))
        return Corrections(file.name)


def _add_problems(app: FastAPI) -> None:
    @app.exception_handler(KbqaError)
    async def explain(_: Request, error: KbqaError) -> Response:
        if isinstance(error, KBError | ServiceError):
            return problem(502, redacted(str(error)))
        return problem(422 if isinstance(error, InputError) else 500, redacted(str(error)))

    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return problem(422, f"{place}: {first['msg']}. Send JSON as /openapi.json describes.")


def _add_page(app: FastAPI) -> None:
    files = {f"/{path.name}".removesuffix("index.html"): path for path in _PAGE.iterdir()}

    async def page(request: Request) -> Response:
        path = files[request.scope["route"].path]
        return Response(path.read_bytes(), 200, _HEADERS, _KINDS[path.suffix])

    for route in files:
        app.get(route, include_in_schema=False)(page)


def create_app(
    queue: RequestQueue, hosts: frozenset[str], questions: Path | None = None
) -> FastAPI:
    """`hosts` are the names that the server answers to; if empty, any.

    `questions` is the file of corrections, if clients may add to it.
    """
    problems: dict[int | str, Any] = {n: {"model": Problem} for n in (413, 422, 500, 502)}
    app = FastAPI(
        title="kbqa", version=version("kbqa"), docs_url=None, redoc_url=None, responses=problems
    )
    app.add_middleware(Guard, hosts=hosts)

    @app.post("/ask")
    async def ask(asked: QuestionBody) -> Answered:
        """Answer a question. A question that is declined still gets status 200."""
        return await queue.do(
            lambda served: served.ask(
                asked.question, asked.previous_form, with_corrections=asked.corrections
            )
        )

    @app.post("/form")
    async def run_form(written: QueryBody) -> Answered:
        """Run a form, or the form of a query, within a limit of time and rows."""
        language, text = written.query()
        return await queue.do(lambda served: served.run(text, language=language))

    @app.get("/overview")
    async def overview() -> Overview:
        """The main classes, with their sizes and relations."""
        return await queue.do(lambda served: served.overview())

    @app.get("/examples")
    async def examples() -> list[str]:
        """Questions that were tried, and answered rightly."""
        return await queue.examples()

    @app.post("/names")
    async def names(typed: TextBody) -> Completions:
        """Names that complete the end of a text."""

        def complete(served: ServedSystem) -> Completions:
            return Completions(served.names.complete(typed.text), served.names.notices)

        return await queue.do(complete, check_schema=False)

    @app.post("/thing")
    async def open_thing(opened: ThingBody) -> Thing:
        """The facts about a thing in an answer."""
        return await queue.do(lambda served: thing(opened.id, served.kb))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    _add_corrections(app, queue, questions)
    _add_problems(app)
    _add_page(app)
    return app
