"""A mock of any hosted API, on a real loopback socket, and the providers' documented replies."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict
    body: dict


class Hosted:
    """`respond(call)` gives a JSON body, or (status, body), or (status, body, headers).

    `pages` is the JSON to GET, by path. `log` has the POSTs, and `gets` the paths of the GETs.
    """

    def __init__(self, respond, pages=None):
        self.respond, self.pages = respond, pages or {}
        self.log, self.gets, self.connections = [], [], []

    def drop_connections(self):
        """All that a client sees of a restart."""
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self.drop_connections()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.mock.connections.append(self.connection)

    def do_GET(self):
        self.server.mock.gets.append(self.path)
        page = self.server.mock.pages.get(self.path)
        self._reply(*((404, {}) if page is None else (200, page)))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.mock.log.append(call)
        reply = self.server.mock.respond(call)
        self._reply(*(reply if isinstance(reply, tuple) else (200, reply)))

    def _reply(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        fixed = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (fixed | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def response(text, number=1):
    """OpenAI's Responses API."""
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "role": "assistant", "status": "completed", "content": content}
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 0,
        "model": "m",
        "status": "completed",
        "output": [{"id": f"msg_{number}", **message}],
    }


def completion(text):
    """OpenAI's chat route and its raw one, in one."""
    message = {"role": "assistant", "content": text}
    return {"choices": [{"index": 0, "text": text, "message": message, "finish_reason": "stop"}]}


def listing(*cards):
    return {"/v1/models": {"object": "list", "data": list(cards)}}


def openai_error(message, code=None, status=400):
    return status, {"error": {"message": message, "type": "invalid_request_error", "code": code}}


def openrouter_error(status, message, **metadata):
    return status, {"error": {"code": status, "message": message, "metadata": metadata}}


def passed_on(error):
    """Another provider's error, through OpenRouter."""
    status, body = error
    return openrouter_error(status, "Provider returned error", raw=json.dumps(body, indent=2))


def anthropic(text):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 3, "output_tokens": 1},
    }


def anthropic_error(message, status=400, kind="invalid_request_error"):
    return status, {"type": "error", "error": {"type": kind, "message": message}}


def gemini(text):
    content = {"role": "model", "parts": [{"text": text}]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}]}


def gemini_error(message, status=400, kind="INVALID_ARGUMENT"):
    return status, {"error": {"code": status, "message": message, "status": kind}}


def bedrock(text):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": 3, "outputTokens": 1, "totalTokens": 4},
        "metrics": {"latencyMs": 1},
    }


def bedrock_error(message, status=400, kind="ValidationException"):
    return status, {"message": message}, {"x-amzn-ErrorType": kind}
