import http.client
import itertools
import json
import os
import socket
import ssl
from dataclasses import dataclass
from email.message import Message
from typing import Any
from urllib.parse import urlsplit

from harness.programs import run

# Below the kernel's ephemeral range, so that no outgoing connection takes a port before its server binds it.
_PORTS = range(10000, 32000)
_offsets = itertools.count(os.getpid() * 211)


def free_port() -> int:
    for offset in itertools.islice(_offsets, len(_PORTS)):
        port = _PORTS[offset % len(_PORTS)]
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("no free port on loopback")


def has_loopback_only() -> bool:
    """A new network namespace may also hold tunnel devices, which are down."""
    return [link["ifname"] for link in json.loads(run("ip", "-json", "link", "show", "up").stdout) if link] == ["lo"]


@dataclass
class Response:
    status: int
    headers: Message
    text: str

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def json(self) -> Any:
        return json.loads(self.text)

    @property
    def message(self) -> str:
        """The reason in a Kubernetes Status."""
        return self.json.get("message", "")

    @property
    def warnings(self) -> list[str]:
        return self.headers.get_all("Warning", [])


def trusting_anyone() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def fetch(url: str, method: str = "", body: Any = None, headers: dict[str, str] | None = None,
          tls: ssl.SSLContext | None = None, timeout: float = 60) -> Response:
    """One request on a connection of its own, never through a proxy. A body that is not text is sent as JSON."""
    parts = urlsplit(url)
    if parts.scheme == "https":
        connection = http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=tls or trusting_anyone())
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=timeout)
    if body is not None and not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body, default=str)).encode()
    try:
        connection.request(method or ("GET" if body is None else "POST"), url.split(parts.netloc, 1)[1] or "/", body,
                           {"Content-Type": "application/json", **(headers or {})})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read().decode())
    except http.client.HTTPException as error:
        raise ConnectionError(f"{url}: {error!r}") from error
    finally:
        connection.close()
