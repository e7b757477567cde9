"""A small Kubernetes REST client: starting kubectl costs more CPU than most tests do."""

import ssl
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

import yaml

from harness.network import Response, fetch
from harness.waiting import eventually


def ref(api_version: str, kind: str, name: str = "", namespace: str = "", **fields: Any) -> dict:
    """An object with no more than its identity and `fields`."""
    metadata = {key: value for key, value in {"name": name, "namespace": namespace}.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


@dataclass(frozen=True)
class Api:
    """Methods take an object, or a `ref` to one. Keyword arguments become query parameters, such as dryRun="All".

    create, replace, patch and delete return the Response, refused or not. apply and list insist on success.
    """

    url: str
    tls: ssl.SSLContext
    token: str
    user: str = ""
    _resources: dict[tuple[str, str], dict] = field(default_factory=dict, repr=False)

    def impersonating(self, user: str) -> "Api":
        """Acts as `user`, with all rights, so that only admission can refuse."""
        return replace(self, user=user)

    def with_token(self, token: str) -> "Api":
        return replace(self, token=token, user="")

    def request(self, method: str, path: str, body: Any = None, content_type: str = "application/json",
                **query: str) -> Response:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        if self.user:
            headers |= {"Impersonate-User": self.user, "Impersonate-Group": "system:masters"}
        return fetch(self.url + path + ("?" + urlencode(query) if query else ""), method, body, headers, self.tls)

    def path(self, obj: dict, subresource: str = "", named: bool = True) -> str:
        prefix = ("/apis/" if "/" in obj["apiVersion"] else "/api/") + obj["apiVersion"]
        key = (prefix, obj["kind"])
        if key not in self._resources:
            eventually(lambda: self._discover(prefix) and key in self._resources, f"{key} to be served")
        resource, metadata = self._resources[key], obj["metadata"]
        scope = f"namespaces/{metadata['namespace']}" if resource["namespaced"] and metadata.get("namespace") else ""
        name = quote(metadata.get("name", "")) if named else ""
        return "/".join(filter(None, [prefix, scope, resource["name"], name, subresource]))

    def _discover(self, prefix: str) -> bool:
        answer = self.request("GET", prefix)
        for resource in answer.json["resources"] if answer.ok else []:
            if "/" not in resource["name"]:
                self._resources[prefix, resource["kind"]] = resource
        return answer.ok

    def get(self, obj: dict) -> dict | None:
        answer = self.request("GET", self.path(obj))
        return None if answer.status == 404 else succeeded(answer)

    def list(self, obj: dict, **query: str) -> list[dict]:
        return succeeded(self.request("GET", self.path(obj, named=False), **query))["items"]

    def create(self, obj: dict, **query: str) -> Response:
        return self.request("POST", self.path(obj, named=False), obj, **query)

    def replace(self, obj: dict, subresource: str = "", **query: str) -> Response:
        return self.request("PUT", self.path(obj, subresource), obj, **query)

    def patch(self, obj: dict, patch: Any, subresource: str = "", **query: str) -> Response:
        """A merge patch or, given a list, a JSON patch."""
        kind = "merge" if isinstance(patch, dict) else "json"
        return self.request("PATCH", self.path(obj, subresource), patch, f"application/{kind}-patch+json", **query)

    def delete(self, obj: dict, **query: str) -> Response:
        return self.request("DELETE", self.path(obj), **query)

    def try_apply(self, obj: dict, **query: str) -> Response:
        return self.request("PATCH", self.path(obj), obj, "application/apply-patch+yaml",
                            **{"fieldManager": "tests", "force": "true", **query})

    def apply(self, *manifests: dict | str) -> dict:
        """Server-side apply of objects or YAML text. Waits until a CRD is served. Returns the last object."""
        for manifest in manifests:
            for obj in filter(None, yaml.safe_load_all(manifest)) if isinstance(manifest, str) else [manifest]:
                stored = succeeded(self.try_apply(obj))
                if obj["kind"] == "CustomResourceDefinition":
                    self._wait_until_served(obj["spec"])
        return stored

    def _wait_until_served(self, crd: dict) -> None:
        path = f"/apis/{crd['group']}/{crd['versions'][0]['name']}/{crd['names']['plural']}"
        eventually(lambda: self.request("GET", path, limit="1").ok, f"{path} to be served")

    def namespaces(self, *names: str) -> None:
        self.apply(*(ref("v1", "Namespace", name) for name in names))


def succeeded(answer: Response) -> dict:
    assert answer.ok, f"{answer.status} {answer.text}"
    return answer.json
