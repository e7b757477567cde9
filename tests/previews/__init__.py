"""Repositories, servers and Applications for the tests of `diff`, here and in tests/diff/.

The modules of this package need a real Argo CD. Its start-up is slow, so they share one.
"""

import base64
import copy
import json
import os
import ssl
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

from harness.argocd import application
from harness.binary import run_projectgate
from harness.programs import run

OUTSIDE = "marker-from-outside-the-path"


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def app(url, path, name="web", project="team", **source):
    made = application(name, project, url, path, "team")
    made["spec"]["source"].update(source)
    return made


def edited(live, spec=None, **source):
    proposed = copy.deepcopy(live)
    proposed["spec"].get("source", {}).update(source)
    proposed["spec"].update(spec or {})
    return proposed


def chart(folder, template, values="", **metadata):
    return {f"{folder}/Chart.yaml": {"apiVersion": "v2", "name": Path(folder).name, "version": "1.0.0", **metadata},
            f"{folder}/values.yaml": values, f"{folder}/templates/all.yaml": template}


DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {
    "replicas": 1, "selector": {"matchLabels": {"app": "web"}},
    "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "web", "image": "web:1"}]}}}}
VALUES_TEMPLATE = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name | quote }}}
data:
  namespace: {{ .Release.Namespace }}
  kubernetes: {{ .Capabilities.KubeVersion.Version }}
    {{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/AppProject" }}
  {{- range $key, $value := .Values }}
  {{ $key }}: {{ toJson $value | quote }}
  {{- end }}
"""
CRD = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
       "metadata": {"name": "widgets.example.com"},
       "spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"}}}
FILES = {
    **chart("chart", VALUES_TEMPLATE, "colour: red\nsize: 1\n"),
    "chart/crds/widget.yaml": CRD,
    "chart/large.yaml": "size: 9\n",
    "chart/note.txt": "from a file\n",
    "base/kustomization.yaml": {"resources": ["deployment.yaml"]},
    "base/deployment.yaml": DEPLOYMENT,
    "overlay/kustomization.yaml": {"resources": ["../base"]},
    "component/kustomization.yaml": {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component",
                                     "configMapGenerator": [{"name": "extra", "literals": ["a=b"]}]},
    "plain/a.yaml": [config_map("kept", key="same"), config_map("edited", key="old")],
    "plain/b.json": json.dumps(config_map("dropped")),
    "plain/list.yml": {"apiVersion": "v1", "kind": "List", "items": [config_map("listed")]},
    "plain/values.yaml": "not: a manifest\n",
    "plain/skipped.yaml": "# +argocd:skip-file-rendering\n" + yaml.safe_dump(config_map("skipped")),
    "plain/deep/c.yaml": config_map("deep"),
    "plain/deep/excluded.yaml": config_map("excluded"),
    "private/values.yaml": f"colour: {OUTSIDE}\n",
    "private/chart/all.yaml": config_map("private", key=OUTSIDE),
}


class Preview:
    """A run of `diff -o json`."""

    def __init__(self, result):
        self.code, self.stdout, self.stderr = result.returncode, result.stdout, result.stderr
        self.output = self.stdout + self.stderr

    @property
    def report(self):
        assert self.code in (0, 1), self.stderr
        return json.loads(self.stdout)

    @property
    def changes(self):
        return {f"{change['change']} {change['kind']} {change['name']}": change for change in self.report["changes"]}

    def lines(self, sign):
        """The added or removed lines of every diff."""
        return [line[1:].strip() for change in self.report["changes"] for line in change["diff"].splitlines()[2:]
                if line.startswith(sign)]

    def added_objects(self):
        return [yaml.safe_load("".join(line[1:] for line in change["diff"].splitlines(True)[3:]))
                for change in self.report["changes"] if change["change"] == "add"]

    def assert_fails(self, *phrases):
        assert (self.code, self.stdout) == (2, ""), self.output
        assert all(phrase in self.stderr for phrase in phrases), self.stderr


def write(path, *objects):
    path.write_text(yaml.safe_dump_all(objects))
    return path


def run_diff(folder, live, proposed, *flags, output="json", env=None):
    """`live` is an Application, a list of them, or None to leave out --live."""
    if live is not None:
        flags = ("--live", write(folder / "live.yaml", *(live if isinstance(live, list) else [live])), *flags)
    return Preview(
        run_projectgate("diff", "--app", write(folder / "proposed.yaml", proposed), "-o", output, *flags,
                        env={"HOME": folder, "XDG_CACHE_HOME": None, "ARGOCD_AUTH_TOKEN": None, **(env or {})}))


class FileServer(ThreadingHTTPServer):
    """Serves a folder's git repositories and plain files on loopback. Paths under /locked need PASSWORD or TOKEN.

    With a certificate it speaks TLS, and only to clients that show that same certificate."""

    PASSWORD = "marker-pa$$ \"word"
    TOKEN = "marker-token#;="

    def __init__(self, folder, certificate=None):
        super().__init__(("127.0.0.1", 0), lambda *request: _Handler(*request, directory=folder))
        self.folder, self.url, self.requests = folder, f"http://127.0.0.1:{self.server_port}", []
        if certificate:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate.cert)
            tls.load_cert_chain(certificate.cert, certificate.key)
            tls.verify_mode = ssl.CERT_REQUIRED
            self.socket, self.url = tls.wrap_socket(self.socket, server_side=True), self.url.replace("http", "https")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def publish_chart(self, source, version, repository):
        run("helm", "package", source, "--version", version, "--destination", self.folder / repository)
        run("helm", "repo", "index", self.folder / repository)
        return f"{self.url}/{repository}"


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(self.path)
        login = "Basic " + base64.b64encode(f"robot:{FileServer.PASSWORD}".encode()).decode()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        logged_in = self.headers.get("Authorization") in (login, f"Bearer {FileServer.TOKEN}")
        if self.path.startswith("/locked") and not logged_in:
            self.wfile.write(b"HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=git\r\n"
                             b"Content-Length: 0\r\n\r\n")
        elif "git-upload-pack" in self.path:
            self._run_git(body)
        else:
            super().do_GET()

    do_POST = do_GET

    def _run_git(self, body):
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": self.directory, "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query, "CONTENT_TYPE":
            self.headers.get("Content-Type", ""), "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", "")}
        answer = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True, check=False).stdout
        status = b"404 Not Found" if answer.startswith(b"Status: 4") else b"200 OK"
        size = len(answer.partition(b"\r\n\r\n")[2])
        self.wfile.write(b"HTTP/1.0 %s\r\nContent-Length: %d\r\n%s" % (status, size, answer))
