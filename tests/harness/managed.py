"""Objects as Argo CD would have left them, without running it."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from harness.api import Api, ref


def managed(app: str, api_version: str, kind: str, name: str, namespace: str, **fields: Any) -> dict:
    obj = ref(api_version, kind, name, namespace, **fields)
    tracking_id = f"{app}:{api_version.rpartition('/')[0]}/{kind}:{namespace}/{name}"
    obj["metadata"]["annotations"] = {"argocd.argoproj.io/tracking-id": tracking_id}
    return obj


def create_many(api: Api, objects: list[dict], connections: int = 8) -> None:
    """Over kept connections: a TLS handshake for each would take most of the time."""
    def create(share: list[tuple[str, dict]]) -> None:
        connection = http.client.HTTPSConnection(urlsplit(api.url).netloc, context=api.tls, timeout=120)
        for path, obj in share:
            connection.request("POST", path, json.dumps(obj),
                               {"Authorization": f"Bearer {api.token}", "Content-Type": "application/json"})
            answer = connection.getresponse()
            body = answer.read()
            assert answer.status == 201, body
        connection.close()

    requests = [(api.path(obj, named=False), obj) for obj in objects]
    with ThreadPoolExecutor(connections) as pool:
        list(pool.map(create, (requests[i::connections] for i in range(connections))))
