"""Starts the servers, whose libraries are extras."""

import ipaddress
import socket
from contextlib import closing

from kbqa import console
from kbqa.answering.following import Follower
from kbqa.corrections.file import CorrectionsFile
from kbqa.errors import InputError
from kbqa.serving.request_queue import RequestQueue

_GRACE_SECONDS = 3


def serve_system(
    follower: Follower, host: str, port: int, corrections: CorrectionsFile | None
) -> None:
    try:
        import uvicorn

        from kbqa.serving.app import create_app
    except ModuleNotFoundError as error:
        raise InputError(
            f"serving needs {error.name}. In kbqa's folder, run: pip install '.[serve]'"
        ) from None
    if corrections:
        corrections.check_writable(follower.system)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"{host}:{port}: cannot listen here ({error}). Choose another --port."
        ) from None
    with listener, closing(RequestQueue(follower, corrections)) as queue:
        address, port = listener.getsockname()[:2]
        hosts = frozenset({host, address, "localhost"})
        saving_in = corrections.path if corrections else None
        if not ipaddress.ip_address(address).is_loopback:
            console.warn(f"anyone who can reach {host} can query the graph: there is no login.")
            hosts = frozenset()
            # A correction changes everyone's answers, so strangers may save only if that is asked.
            saving_in = saving_in if corrections and corrections.is_named else None
        if saving_in:
            console.info(f"Corrections are saved in {saving_in}")
        app = create_app(queue, hosts, saving_in)
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_GRACE_SECONDS)
        )
        console.info(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}/")
        server.run([listener])


def serve_agents(follower: Follower, corrections: CorrectionsFile | None) -> None:
    try:
        from kbqa.serving.agent_tools import create_server
    except ModuleNotFoundError as error:
        raise InputError(
            f"kbqa mcp needs {error.name}. In kbqa's folder, run: pip install '.[mcp]'"
        ) from None
    with closing(RequestQueue(follower, corrections)) as queue:
        create_server(queue).run("stdio")
