"""A chat endpoint on loopback that gives the replies that it is told to."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from kibitz.seats import chat

KEY = "made-up-key-123"
SILENCE = object()


def completion(content, finish_reason=None, usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, json.dumps({"choices": [choice], "usage": usage})


def with_context(length, content):
    """Like Ollama, it drops the oldest messages but the system's, and then cuts what is left."""

    def reply(request):
        messages = request["messages"]
        sizes = [len(message["content"]) * 3 // 10 for message in messages]
        oldest = int(messages[0]["role"] == "system")
        while sum(sizes) > length and len(sizes) > oldest + 1:
            del sizes[oldest]
        return completion(content, "stop", {"prompt_tokens": min(sum(sizes), length)})

    return reply


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**body, "path": self.path, "headers": self.headers})
        reply = self.server.script.pop(0)
        if callable(reply):
            reply = reply(body)
        if reply is SILENCE:
            self.server.released.wait()
            return
        if isinstance(reply, str):
            reply = completion(reply)
        status, headers, text = reply
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def started():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.script, server.requests, server.pauses = [], [], []
        server.released, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


def serving(monkeypatch):
    with started() as server:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("KIBITZ_LLM_URL", server.url)
        monkeypatch.setenv("KIBITZ_LLM_KEY", KEY)
        monkeypatch.setattr(chat, "time", SimpleNamespace(sleep=server.pauses.append))
        yield server
