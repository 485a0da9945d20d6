"""Runs the API on a socket."""

import ipaddress
import socket

from kbqa import console
from kbqa.errors import InputError
from kbqa.pipeline.system import System

_GRACE_SECONDS = 3


def serve_system(system: System, host: str, port: int) -> None:
    try:
        import uvicorn

        from kbqa.serving.app import create_app
    except ModuleNotFoundError as error:
        raise InputError(
            f"serving needs {error.name}. In kbqa's folder, run: pip install '.[serve]'"
        ) from None
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"{host}:{port}: cannot listen here ({error}). Choose another --port."
        ) from None
    with listener:
        address, port = listener.getsockname()[:2]
        hosts = frozenset({host, address, "localhost"})
        if not ipaddress.ip_address(address).is_loopback:
            console.warn(f"anyone who can reach {host} can query the graph: there is no login.")
            hosts = frozenset()
        system.prepare(system.spec.inference_parts())
        app = create_app(system, hosts)
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_GRACE_SECONDS)
        )
        console.info(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}/")
        server.run([listener])
