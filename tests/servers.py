"""Real SPARQL and PostgreSQL servers, and a scripted endpoint, on loopback."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

PATIENCE = 900
"""Seconds. It only ends a test that hangs, however busy the machine."""


def program(name):
    # Debian keeps PostgreSQL's programs off the PATH.
    folders = (None, Path(sys.executable).parent, *Path("/usr/lib/postgresql").glob("*/bin"))
    found = next(filter(None, (shutil.which(name, path=folder) for folder in folders)), None)
    if not found:
        import pytest

        (pytest.fail if os.environ.get("KBQA_REQUIRE_PROGRAMS") else pytest.skip)(
            f"{name} is not installed; .ci/run shows how to get it"
        )
    return found


def free_port():
    """Below those that the system hands out, which another test could get while a server starts."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(port, process):
    deadline = time.monotonic() + PATIENCE
    while True:
        assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


class Virtuoso:
    """A database in `folder`. It keeps its data and its ports when it is started again."""

    def __init__(self, folder):
        self._folder, self._sql, self._http = Path(folder), free_port(), free_port()
        self._process = None
        self.url = f"http://127.0.0.1:{self._http}/sparql"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self, max_rows=10_000, max_seconds=0):
        self.stop()
        (self._folder / "virtuoso.ini").write_text(
            "[Database]\nDatabaseFile=virtuoso.db\nErrorLogFile=virtuoso.log\n"
            "TransactionFile=virtuoso.trx\nTempStorage=TempDatabase\n"
            "[TempDatabase]\nDatabaseFile=temp.db\nTransactionFile=temp.trx\n"
            f"[Parameters]\nServerPort=127.0.0.1:{self._sql}\nDisableUnixSocket=1\nDirsAllowed=.\n"
            "NumberOfBuffers=100000\nMaxDirtyBuffers=75000\nMaxQueryMem=2G\nThreadsPerQuery=1\n"
            # Else it samples the data for a set time, and a busy machine gets other query plans.
            "[Flags]\ndbf_no_sample_timeout=1\n"
            f"[HTTPServer]\nServerPort=127.0.0.1:{self._http}\nServerThreads=10\n"
            f"MaxClientConnections=10\n[SPARQL]\nResultSetMaxRows={max_rows}\n"
            f"MaxQueryExecutionTime={max_seconds}\n"
        )
        self._process = subprocess.Popen(
            [program("virtuoso-t"), "-f", "-c", "virtuoso.ini"],
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_for(self._http, self._process)
        wait_for(self._sql, self._process)
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def load(self, file, graph):
        name = f"{graph.replace(':', '-')}{''.join(file.suffixes)}"
        shutil.copy(file, self._folder / name)
        self.sql(f"ld_dir('.', '{name}', '{graph}'); rdf_loader_run(); checkpoint")
        outcome = f"SELECT coalesce(ll_error, 'loaded') FROM load_list WHERE ll_file = './{name}'"
        assert "\nloaded" in (said := self.sql(outcome)), said

    def sql(self, script):
        command = [program("isql-vt"), f"127.0.0.1:{self._sql}", "dba", "dba", f"exec={script};"]
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        assert "Error" not in done.stdout + done.stderr, done.stdout + done.stderr
        return done.stdout


@contextmanager
def oxigraph(file, folder):
    port, store = free_port(), ["--location", folder / "store"]
    subprocess.run([program("oxigraph"), "load", *store, "--file", file], check=True)
    command = [program("oxigraph"), "serve-read-only", *store, "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(port, process)
            yield f"http://127.0.0.1:{port}/query"
        finally:
            process.kill()


@contextmanager
def postgres(password):
    """Gives the port. The user `owner` may do anything."""
    port, user = free_port(), "nobody" if os.geteuid() == 0 else None  # It will not run as root.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        quiet = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        login = ["-U", "owner", "-A", "scram-sha-256", "--pwfile", "password"]
        options = ["-E", "UTF8", "--locale", "C.UTF-8", "--no-sync"]
        subprocess.run([program("initdb"), "data", *login, *options], check=True, **quiet)
        listening = ["-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        command = [program("postgres"), "-D", "data", *listening]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **quiet) as process:
            try:
                wait_for(port, process)
                ready = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
                while subprocess.run(ready).returncode and process.poll() is None:
                    time.sleep(0.05)
                yield port
            finally:
                process.send_signal(signal.SIGQUIT)


@contextmanager
def scripted(store, fault=lambda handler, query: False, tls=None):
    """Answers from a pyoxigraph store, unless `fault` answers first and returns true.

    With an SSL context as `tls`, it speaks HTTPS.
    """
    from pyoxigraph import QueryResultsFormat

    class Handler(BaseHTTPRequestHandler):
        def reply(self, status, body=b"", **headers):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            headers = {"Content_Type": "application/sparql-results+json", **headers}
            for name, value in {"Content_Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)
            return True

        def rows(self, query):
            return json.loads(store.query(query).serialize(format=QueryResultsFormat.JSON))

        def do_GET(self):
            self.reply(414)

        def do_POST(self):
            self.form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            try:
                if not fault(self, query := self.form["query"][0]):
                    self.reply(200, self.rows(query))
            except RuntimeError as error:  # such as a function that pyoxigraph lacks
                self.reply(500, str(error).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/sparql"
        finally:
            server.shutdown()
