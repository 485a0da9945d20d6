"""`kbqa serve` in a process of its own."""

import json
import re
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil

from helpers import KBQA


@contextmanager
def serving(target, *options):
    command = [*KBQA, "serve", target, "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(m[1] for line in process.stderr if (m := re.search(r"on (http\S+)", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            port = urlsplit(url).port
            yield SimpleNamespace(url=url, port=port, process=psutil.Process(process.pid))
        finally:
            process.kill()


def post(server, body, route="ask", **headers):
    """A text is a question."""
    body = {"question": body} if isinstance(body, str) else body
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | headers
    try:
        with urllib.request.urlopen(urllib.request.Request(server.url + route, data, headers)) as r:
            return r.status, json.load(r)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)
