"""The application, and the arguments that its commands share."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from kbqa.cli import output
from kbqa.redaction import redacted


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # A usage error quotes the argument, which may be a URL with a key.
            if isinstance(message := vars(error).get("message"), str):
                vars(error)["message"] = redacted(message)
            raise


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SpecName = Annotated[str, typer.Argument(metavar="SPEC", help="A file, or a bundled spec's name.")]
RunFolder = Annotated[
    str,
    typer.Argument(
        metavar="RUN",
        help="A folder that `kbqa run` wrote; or a graph, a database, a URL or a data folder.",
    ),
]
Data = Annotated[str | None, typer.Option("--data", metavar="DIR", help="A data folder.")]
GRAPH_HELP = "RDF, a database, files of tables, or a URL."
Kb = Annotated[str | None, typer.Option("--kb", metavar="FILE|URL", help=GRAPH_HELP)]
Sets = Annotated[list[str] | None, typer.Option("--set", metavar="a.b=v", help="Change a key.")]
Limit = Annotated[int | None, typer.Option(metavar="N", help="Only the first N questions.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Ontology = Annotated[Path | None, typer.Option(metavar="DIR", help="The ontology folder.")]
Questions = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your corrections, as CSV or JSONL. Default: the folder's."),
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster, or `auto`.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        output.line(f"kbqa {version('kbqa')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Answer questions over a knowledge base, by parsing them into logical forms."""
