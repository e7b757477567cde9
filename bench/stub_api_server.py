"""Stands in for kube-apiserver, where loading a real etcd would take longer than the whole benchmark."""

import itertools
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable, Iterable, Iterator
from urllib.parse import parse_qsl, urlsplit

from bench.contestants import Contestant, Stage
from bench.objects import Object, compact
from harness.binary import Webhook
from harness.certificate import Certificate
from harness.tls_server import QuietHandler, TlsServer

PLURALS = {"AppProject": "appprojects", "ProjectPolicy": "projectpolicies", "Application": "applications", "Lease": "leases"}


class StubApiServer(TlsServer):
    """Lists in pages, watches, and takes what `serve` writes: Leases, and the status of policies."""

    class Handler(QuietHandler):
        server: "StubApiServer"

        def send_json(self, text: str, status: int = 200) -> None:
            self.answer(status, text.encode(), {"Content-Type": "application/json"})

        def body(self) -> Object:
            return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query, (*_, parent, last) = dict(parse_qsl(url.query)), url.path.split("/")
            if "watch" in query:
                with suppress(OSError):  # `serve` has ended
                    self.stream(self.server.events(last, int(query["resourceVersion"]), int(query["timeoutSeconds"])))
            elif "limit" in query:
                self.send_json(self.server.page(last, int(query.get("continue", 0)), int(query["limit"])))
            else:
                found = self.server.objects[parent].get(last)
                self.send_json(found or "{}", 200 if found else 404)

        def do_PUT(self) -> None:
            self.send_json(self.server.put(self.body()))

        do_POST = do_PUT

        def do_PATCH(self) -> None:
            self.send_json(self.server.set_status(self.path.split("/")[-2], self.body()["status"]))

    def __init__(self, certificate: Certificate, objects: Iterable[Object] = ()):
        super().__init__(certificate, self.Handler)
        self.certificate = certificate
        self.changed = threading.Condition()
        self.version = 1
        self.objects: dict[str, dict[str, str]] = defaultdict(dict)  # as JSON, by resource and name
        self.history: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.observed: dict[str, int] = {}  # each policy's status.observedGeneration
        self.generated: dict[str, tuple[int, Callable[[int], str]]] = {}
        for each in objects:
            self.put(each)

    def generate(self, resource: str, count: int, item: Callable[[int], str]) -> None:
        """A list that is made page by page, since it is too large to hold."""
        self.generated[resource] = (count, item)

    def put(self, obj: Object) -> str:
        with self.changed:
            self.version += 1
            text = compact(obj | {"metadata": obj["metadata"] | {"resourceVersion": str(self.version)}})
            self.objects[PLURALS[obj["kind"]]][obj["metadata"]["name"]] = text
            self.history[PLURALS[obj["kind"]]].append((self.version, text))
            self.changed.notify_all()
        return text

    def policy(self, name: str) -> Object:
        return json.loads(self.objects["projectpolicies"][name])

    def set_status(self, name: str, status: Object) -> str:
        with self.changed:
            self.observed[name] = status["observedGeneration"]
            return self.put(self.policy(name) | {"status": status})

    def await_status(self, name: str) -> None:
        """`serve` writes it once the policy is in force."""
        generation = self.policy(name)["metadata"]["generation"]
        with self.changed:
            if not self.changed.wait_for(lambda: self.observed.get(name) == generation, 300):
                raise SystemExit(f"The policy {name} got no status.")

    def page(self, resource: str, start: int, limit: int) -> str:
        with self.changed:
            stored, version = list(self.objects[resource].values()), self.version
        count, item = self.generated.get(resource, (len(stored), stored.__getitem__))
        end = min(start + limit, count)
        metadata = {"resourceVersion": str(version), "continue": str(end) if end < count else ""}
        return f'{{"kind":"List","metadata":{compact(metadata)},"items":[{",".join(map(item, range(start, end)))}]}}'

    def events(self, resource: str, version: int, seconds: int) -> Iterator[bytes]:
        history, end = self.history[resource], time.monotonic() + seconds
        for sent in itertools.count(sum(at <= version for at, _ in history)):
            with self.changed:
                if not self.changed.wait_for(lambda: len(history) > sent, end - time.monotonic()):
                    return
            yield f'{{"type":"MODIFIED","object":{history[sent][1]}}}\n'.encode()

    def write_kubeconfig(self, path: Path) -> Path:
        path.write_text(compact({
            "current-context": "stub", "contexts": [{"name": "stub", "context": {"cluster": "stub", "user": "stub"}}],
            "users": [{"name": "stub", "user": {"token": "stub"}}],
            "clusters": [{"name": "stub", "cluster": {"server": self.url, "certificate-authority": str(self.certificate.cert)}}]}))
        return path


@contextmanager
def watching_stub(stage: Stage, api: StubApiServer) -> Iterator[Contestant]:
    start, name = time.monotonic(), f"stub-{api.server_port}"
    flags = ["--kubeconfig", api.write_kubeconfig(stage.scratch / f"{name}.kubeconfig"), *stage.certificate.flags]
    with Webhook(flags, stage.scratch / f"{name}.log") as webhook:
        webhook.wait_ready()
        yield Contestant("projectgate", webhook, webhook.port, "/validate", time.monotonic() - start)
