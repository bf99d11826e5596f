"""A chat endpoint on loopback that gives the replies that it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from kibitz.seats import chat

KEY = "made-up-key-123"
SILENCE = object()


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**body, "path": self.path, "headers": self.headers})
        reply = self.server.script.pop(0)
        if reply is SILENCE:
            self.server.released.wait()
            return
        if isinstance(reply, str):
            reply = 200, {}, json.dumps({"choices": [{"message": {"content": reply}}]})
        status, headers, text = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def serving(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.script, server.requests, server.pauses = [], [], []
        server.released, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("KIBITZ_LLM_URL", server.url)
        monkeypatch.setenv("KIBITZ_LLM_KEY", KEY)
        monkeypatch.setattr(chat, "time", SimpleNamespace(sleep=server.pauses.append))
        yield server
        server.released.set()
        server.shutdown()
