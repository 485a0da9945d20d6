"""The settings of a language model."""

import os
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, field_validator

from kbqa.interfaces import ComponentOptions

_KEY_VARIABLE = "KBQA_LM_API_KEY"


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
    reasoning_tokens: NonNegativeInt = Field(
        4096, description="Added to `max_tokens` for OpenAI's reasoning models, which think first."
    )
    parameters: dict[str, Any] = Field(
        {}, description="More fields for each request. One that is null is left out."
    )
    budget: PositiveInt = Field(1_000_000, description="Tokens that one command may spend.")
    concurrency: PositiveInt = Field(8, description="Requests at once, within a batch.")
    retries: NonNegativeInt = 5
    timeout: PositiveFloat = Field(120, description="Seconds to wait with no reply to any request.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, given: str) -> str:
        parts = urlsplit(given.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write a URL that starts with http:// or https://.")
        if "@" in parts.netloc or parts.query:
            raise ValueError("a URL is stored with the run. Give any secret as api_key instead.")
        return given.strip().rstrip("/").removesuffix("/chat/completions")
