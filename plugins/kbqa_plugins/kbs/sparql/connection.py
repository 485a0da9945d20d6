"""The keys of the `sparql` backend that say how to reach its endpoint."""

import typing
from urllib.parse import unquote, urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)

from kbqa.redaction import HIDDEN, remember, split_login
from kbqa_plugins.kbs.rdf.graph import GraphOptions
from kbqa_plugins.kbs.sparql.client import Client, EndpointUnusable, address_of
from kbqa_plugins.kbs.sparql.credentials import (
    PARAMETERS_VARIABLE,
    DigestLogin,
    basic_header,
    credentials_in_environment,
    token_in_environment,
    with_keys_from_environment,
)
from kbqa_plugins.kbs.sparql.transport import Transport, in_ascii, user_agent


class ConnectionOptions(GraphOptions):
    url: str
    graph: str | None = Field(None, description="The IRI of a named graph.")
    timeout: PositiveInt = Field(300, description="Seconds that the client waits for a reply.")
    server_timeout: PositiveFloat | None = Field(
        None, description="Seconds that the server may work, sent as its `timeout`."
    )
    retries: int = Field(3, ge=0, le=20, description="After a lost connection or a busy server.")
    backoff: NonNegativeFloat = Field(0.5, description="Seconds to the first retry; it doubles.")
    concurrency: int = Field(4, ge=1, le=64, description="Requests at once.")
    contact: str | None = Field(None, description="An email address or URL, for the User-Agent.")
    auth: typing.Literal["basic", "digest"] = "basic"
    credentials: SecretStr | None = Field(
        None, description="user:password. Or from the URL, or $KBQA_SPARQL_USER and _PASSWORD."
    )
    token: SecretStr | None = Field(None, description="A bearer token. Or $KBQA_SPARQL_TOKEN.")

    inference_only = frozenset(
        {"timeout", "server_timeout", "retries", "backoff", "concurrency"}
        | {"contact", "auth", "credentials", "token"}
    )

    @model_validator(mode="before")
    @classmethod
    def _gather_secrets(cls, given: object) -> object:
        """As options, they reach every worker, and a stored run knows that it lacks them."""
        if not isinstance(given, dict) or not isinstance(given.get("url"), str):
            return given
        url, login = split_login(given["url"].strip())
        return given | {
            "url": with_keys_from_environment(url),
            "credentials": unquote(login)
            or given.get("credentials")
            or credentials_in_environment(),
            "token": given.get("token") or token_in_environment(),
        }

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        try:
            parts = urlsplit(in_ascii(url))
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            # Its message may quote a password, which is taken for the port if the @ is missing.
            is_valid = False
        if not is_valid:
            raise ValueError("write a URL such as http://localhost:8890/sparql.")
        return url

    @field_validator("credentials")
    @classmethod
    def _remember_password(cls, given: SecretStr | None) -> SecretStr | None:
        if given:
            remember(given.get_secret_value().partition(":")[2])
        return given

    @field_validator("contact", "token")
    @classmethod
    def _fit_for_a_header(cls, given: str | SecretStr | None) -> str | SecretStr | None:
        text = given.get_secret_value() if isinstance(given, SecretStr) else given or ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it goes in a header, so write it on one line, in ASCII.")
        return given


def _require_keys(url: str) -> None:
    if HIDDEN in (query := url.partition("?")[2]):
        gaps = "&".join(pair for pair in query.split("&") if HIDDEN in pair)
        raise EndpointUnusable(
            f"{address_of(url)}: the key in this URL was not stored. Give the whole URL with --kb, "
            f"or set {PARAMETERS_VARIABLE}='{gaps.replace(HIDDEN, '...')}'."
        )


def client_for(o: ConnectionOptions) -> Client:
    _require_keys(o.url)
    url, headers, digest = in_ascii(o.url), {"User-Agent": user_agent(o.contact)}, None
    if o.token:
        headers["Authorization"] = f"Bearer {o.token.get_secret_value()}"
    elif o.credentials and o.auth == "digest":
        digest = DigestLogin(url, o.credentials.get_secret_value())
    elif o.credentials:
        headers["Authorization"] = basic_header(o.credentials.get_secret_value())
    transport = Transport(url, o.timeout, headers, digest)
    return Client(o.url, transport, o.graph, o.server_timeout, o.retries, o.backoff)
