"""Starts the webhook on the examples and posts their manifests to it: run_examples.py COMMAND... EXAMPLES

Exits 1 unless everything in an allowed.yaml is allowed, and everything in a denied.yaml is denied.
"""

import http.client
import json
import ssl
import subprocess
import sys
import uuid
from pathlib import Path
from typing import IO, Any

import yaml

CONTROLLER = "system:serviceaccount:argocd:argocd-application-controller"


def review_of(manifest: dict[str, Any], app: str) -> dict[str, Any]:
    """What the API server sends when Argo CD creates the object."""
    group, _, version = manifest["apiVersion"].rpartition("/")
    kind, metadata = manifest["kind"], manifest["metadata"]
    name, namespace = metadata["name"], metadata.get("namespace", "")
    if kind != "CustomResourceDefinition":  # Argo CD puts no tracking id on a CRD
        tracking_id = f"{app}:{group}/{kind}:{namespace}/{name}"
        metadata.setdefault("annotations", {})["argocd.argoproj.io/tracking-id"] = tracking_id
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": str(uuid.uuid4()), "operation": "CREATE", "userInfo": {"username": CONTROLLER},
        "kind": {"group": group, "version": version, "kind": kind},
        "name": name, "namespace": namespace, "object": manifest}}


def connect(log: IO[str]) -> http.client.HTTPSConnection:
    """Waits for the webhook to say where it listens."""
    lines = []
    for line in log:
        if '"listening"' in line:
            self_signed = ssl.create_default_context()
            self_signed.check_hostname = False
            self_signed.verify_mode = ssl.CERT_NONE
            address = json.loads(line)["address"]
            print(f"projectgate is serving https://{address}/validate")
            return http.client.HTTPSConnection(address, context=self_signed, timeout=60)
        lines.append(line)
    sys.exit("".join(lines) + "The webhook did not start.")


def post(connection: http.client.HTTPSConnection, review: dict[str, Any]) -> dict[str, Any]:
    connection.request("POST", "/validate", json.dumps(review).encode(), {"Content-Type": "application/json"})
    answer = connection.getresponse()
    if answer.status != 200:
        sys.exit(f"The webhook answered {answer.status}: {answer.read().decode()}")
    return json.load(answer)["response"]


def run_example(connection: http.client.HTTPSConnection, folder: Path) -> int:
    """Returns the number of unexpected verdicts."""
    print(f"\n{folder}")
    app = yaml.safe_load((folder / "application.yaml").read_bytes())["metadata"]["name"]
    unexpected = 0
    for expected in ("allowed", "denied"):
        for manifest in filter(None, yaml.safe_load_all((folder / f"{expected}.yaml").read_bytes())):
            response = post(connection, review_of(manifest, app))
            verdict = "allowed" if response["allowed"] else "denied"
            name = "/".join(filter(None, map(manifest["metadata"].get, ("namespace", "name"))))
            print(f"  {verdict:8}{manifest['kind']} {name}" + ("" if verdict == expected else f"  (expected {expected})"))
            if not response["allowed"]:
                print(f"          {response['status']['message']}")
            unexpected += verdict != expected
    return unexpected


def main(projectgate: list[str], examples: str) -> int:
    folders = sorted(path.parent for path in Path(examples).glob("*/application.yaml"))
    policies = [f"--policy={folder / name}" for folder in folders for name in ("policy.yaml", "application.yaml")]
    command = [*projectgate, "serve", *policies, "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as webhook:
        try:
            connection = connect(webhook.stderr)
            unexpected = sum(run_example(connection, folder) for folder in folders)
        finally:
            webhook.terminate()
            log = webhook.communicate()[1]
    if webhook.returncode != 0:
        sys.exit(f"{log}The webhook exited with status {webhook.returncode}.")
    print(f"\nUnexpected verdicts: {unexpected}." if unexpected else "\nEvery verdict was the expected one.")
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:-1], sys.argv[-1]))
