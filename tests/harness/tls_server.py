"""HTTPS servers on loopback that a test answers for."""

import itertools
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Iterable

from harness.certificate import Certificate


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for header in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def stream(self, chunks: Iterable[bytes]) -> None:
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in itertools.chain(chunks, [b""]):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))

    def log_message(self, *_):
        pass


class TlsServer(ThreadingHTTPServer):
    """Serves inside a `with`."""

    request_queue_size = 128

    def __init__(self, certificate: Certificate, handler: type[QuietHandler]):
        super().__init__(("127.0.0.1", 0), handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate.cert, certificate.key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"https://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Recorder(TlsServer):
    """A webhook that allows everything, and keeps each review's request."""

    class Handler(QuietHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            self.server.requests.append(request)
            body = json.dumps({**review, "response": {"uid": request["uid"], "allowed": True}}).encode()
            self.answer(200, body, {"Content-Type": "application/json"})

    def __init__(self, certificate: Certificate):
        super().__init__(certificate, self.Handler)
        self.requests: list[dict] = []
