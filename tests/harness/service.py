"""Does kube-proxy's job for one Service, since no node runs."""

import contextlib
import itertools
import socket
import threading


class ServiceProxy:
    """Hands each new connection to the next port in `endpoints`. Open connections outlive their endpoint's removal."""

    def __init__(self, address: str, port: int):
        self.endpoints: list[int] = []
        self._turns = itertools.count()
        self._listener = socket.create_server((address, port), backlog=128)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._forward, args=[self._listener.accept()[0]], daemon=True).start()

    def _forward(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            if not (endpoints := list(self.endpoints)):
                return
            with socket.create_connection(("127.0.0.1", endpoints[next(self._turns) % len(endpoints)])) as server:
                answers = threading.Thread(target=_copy, args=[server, client], daemon=True)
                answers.start()
                _copy(client, server)
                answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
