"""The keys of the `sparql` backend that say how to reach its endpoint."""

import typing
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from kbqa_plugins.kbs.rdf.graph import GraphOptions
from kbqa_plugins.kbs.sparql.client import Client
from kbqa_plugins.kbs.sparql.credentials import without_credentials


class ConnectionOptions(GraphOptions):
    url: str
    graph: str | None = Field(None, description="The IRI of a named graph.")
    timeout: PositiveInt = Field(300, description="Seconds that the client waits for a reply.")
    server_timeout: PositiveFloat | None = Field(
        None, description="Seconds that the server may work, sent as Virtuoso's `timeout`."
    )
    retries: int = Field(3, ge=0, le=20, description="After a lost connection, 429 or 503.")
    backoff: NonNegativeFloat = Field(0.5, description="Seconds to the first retry; it doubles.")
    concurrency: int = Field(4, ge=1, le=64, description="Requests at once.")
    auth: typing.Literal["basic", "digest"] = "basic"

    inference_only = frozenset(
        {"timeout", "server_timeout", "retries", "backoff", "concurrency", "auth"}
    )

    @field_validator("url")
    @classmethod
    def _web_address(cls, given: str) -> str:
        url = without_credentials(given.strip())
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a URL such as http://localhost:8890/sparql.")
        return url


def client_for(o: ConnectionOptions) -> Client:
    return Client(o.url, o.graph, o.timeout, o.server_timeout, o.retries, o.backoff, o.auth)
