"""A real language model's server, and a scripted one, on loopback."""

import json
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from servers import free_port, program, wait_for

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def transformers_serve(log):
    port = free_port()
    command = [program("transformers"), "serve", SMOL, "--device", "cpu", "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            wait_for(port, process)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def completion(text, finish="stop", **message):
    message |= {"role": "assistant", "content": text}
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
    choice = {"index": 0, "finish_reason": finish, "message": message}
    return 200, {"choices": [choice], "usage": usage}


@contextmanager
def scripted_chat(respond):
    """`respond` maps the messages to a text, or to a status and a body.

    Set `respond_to_body` in its place to see the whole request.
    """
    chat = SimpleNamespace(respond=respond, requests=[], keys=set(), headers=[])
    chat.respond_to_body = lambda body: chat.respond(body["messages"])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            chat.requests.append(request)
            chat.keys.add(self.headers["Authorization"])
            chat.headers.append(str(self.headers))
            reply = chat.respond_to_body(request)
            status, body = completion(reply) if isinstance(reply, str) else reply
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(data))
            self.send_header("Retry-After-Ms", 1)
            with suppress(ConnectionError):  # The client may have stopped waiting.
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        chat.url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield chat
        finally:
            server.shutdown()
