"""Stands between a client and a real API server, to see its requests and to cut its connections."""

import http.client
import itertools
import json
import socket
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Iterator

from harness.cluster import Cluster
from harness.tls_server import QuietHandler, TlsServer


class ApiProxy(TlsServer):
    """Its clients act as the cluster's administrator."""

    class Handler(QuietHandler):
        def forward(self) -> None:
            proxy: ApiProxy = self.server
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            proxy.targets.append(self.path)
            self.close_connection = True
            if proxy.is_down:
                return
            api = proxy.cluster.api
            with closing(http.client.HTTPSConnection("127.0.0.1", proxy.cluster.port, context=api.tls)) as upstream:
                upstream.request(self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {api.token}"})
                answer = upstream.getresponse()
                if "watch=true" not in self.path or answer.status != 200:
                    return self.answer(answer.status, answer.read(), {"Connection": "close"})
                proxy.watches[self.connection] = self.path
                with suppress(OSError):
                    self.stream(itertools.takewhile(lambda _: not proxy.is_down, answer))

        do_GET = do_POST = do_PUT = do_PATCH = forward

    def __init__(self, cluster: Cluster):
        super().__init__(cluster.certificate, self.Handler)
        self.cluster, self.is_down = cluster, False
        self.targets: list[str] = []
        self.watches: dict[socket.socket, str] = {}

    def write_kubeconfig(self, folder: Path) -> Path:
        config = json.loads(self.cluster.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = self.url
        config["users"][0]["user"] = {}
        path = folder / "proxy.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def is_watching(self, *resources: str) -> bool:
        targets = list(self.watches.values())
        return all(any(f"/{resource}?" in target for target in targets) for resource in resources)

    def drop_watches(self) -> None:
        while self.watches:
            with suppress(OSError):
                # Below TLS, as a network would. The TLS socket's own shutdown() would go on to write in the clear.
                socket.socket.shutdown(self.watches.popitem()[0], socket.SHUT_RDWR)

    @contextmanager
    def outage(self) -> Iterator[None]:
        self.is_down = True
        self.drop_watches()
        try:
            yield
        finally:
            self.is_down = False
