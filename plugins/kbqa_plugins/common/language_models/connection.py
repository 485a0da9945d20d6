"""Posts one request to a language model's server, and says how that failed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from kbqa_plugins.common.language_models.bodies import Body
from kbqa_plugins.common.language_models.options import ChatOptions

_OPENAI = "api.openai.com"
_TRANSPORT_HEADERS = {"host", "content-length", "accept-encoding", "connection"}


@dataclass
class Fault(Exception):
    """`status` is 0 if no reply came. The server may then have done the work, if it was `sent`."""

    said: str
    status: int = 0
    retry_after: float | None = None
    sent: bool = True

    @property
    def is_passing(self) -> bool:
        return self.status in (0, 408, 409, 429) or self.status >= 500


def _retry_after(headers: Any) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return unit * float(headers[name])
    return None


class Connection:
    """For the requests of one batch."""

    def __init__(self, options: ChatOptions) -> None:
        import openai

        self._timeout, self._last_reply = options.timeout, time.monotonic()
        # Or the library would send OPENAI_API_KEY to whatever server this is.
        key = options.api_key.get_secret_value() if options.api_key else "none"
        own = {
            "authorization": f"Bearer {key}",
            "accept": "application/json",
            "content-type": "application/json",
            "user-agent": "kbqa",
        }

        async def drop_headers_meant_for_openai(request: Any) -> None:
            """The library adds some from OPENAI_ variables, and may come to read more."""
            if urlsplit(str(request.url)).hostname == _OPENAI:
                return
            for name in set(request.headers) - _TRANSPORT_HEADERS:
                del request.headers[name]
                if name in own:
                    request.headers[name] = own[name]

        hooks = {"request": [drop_headers_meant_for_openai]}
        self._client = openai.AsyncOpenAI(
            base_url=options.url,
            api_key=key,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks=hooks),
        )

    async def close(self) -> None:
        await self._client.close()

    async def post(self, body: Body) -> Any:
        """The reply's JSON. Each reply to another request starts the time-out anew.

        A server that takes requests in turn is then not blamed for our own queue.
        """
        started, posting = time.monotonic(), asyncio.create_task(self._post(body))
        while not posting.done():
            left = max(started, self._last_reply) + self._timeout - time.monotonic()
            if left <= 0:
                posting.cancel()
                raise Fault(f"none came in {self._timeout:g} seconds; `timeout` sets that")
            await asyncio.wait([posting], timeout=left)
        return posting.result()

    async def _post(self, body: Body) -> Any:
        import openai

        try:
            completion = await self._client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            response = error.response
            raise Fault(response.text, error.status_code, _retry_after(response.headers)) from None
        except (openai.APIError, ValueError) as error:
            is_unreached = type(error.__cause__).__name__ == "ConnectError"
            raise Fault(str(error), sent=not is_unreached) from None
        self._last_reply = time.monotonic()
        return completion
