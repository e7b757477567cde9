"""Malformed reviews, and the limits on a request from just below and above."""

import gzip
import http.client
import json
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.binary import is_sanitized
from harness.network import fetch, trusting_anyone
from harness.tenants import config_map_review, replace_file, tenant

MIB = 1 << 20
GOOD = config_map_review("team-a", level="info")


@pytest.fixture(scope="module")
def capped(module_serve, tmp_path_factory):
    policies = replace_file(tmp_path_factory.mktemp("policies") / "all.json", tenant("team-a", '.data.level == "info"'))
    webhook = module_serve("-p", policies)
    if not is_sanitized():
        # Counts what is mapped, which is several times what is used: each thread's stack is 8 MiB.
        resource.prlimit(webhook.pid, resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))
    return webhook


@pytest.fixture
def webhook(capped):
    yield capped
    assert capped.review(GOOD)["allowed"], "the server must carry on"


def with_request(**fields):
    return {**GOOD, "request": {**GOOD["request"], **fields}}


def review_of_size(size):
    text = json.dumps(config_map_review("team-a", level="info", filler=""))
    return text.replace('"filler": "', '"filler": "' + "x" * (size - len(text))).encode()


def post_chunked(webhook, body):
    connection = http.client.HTTPSConnection("127.0.0.1", webhook.port, context=trusting_anyone(), timeout=60)
    connection.request("POST", "/validate", (body[at:at + 50_000] for at in range(0, len(body), 50_000)))
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def post_whole(webhook, body):
    response = webhook.post(body)
    return response.status, response.text


@pytest.mark.parametrize("body, cause", [
    (b"", "empty"),
    (b"{", "not valid JSON"),
    (b'{"kind": "\xff"}', "UTF-8"),
    (json.dumps(GOOD) + "{}", "not valid JSON"),
    ([], "kind must be AdmissionReview"),
    ({**GOOD, "apiVersion": "admission.k8s.io/v1beta1"}, "admission.k8s.io/v1"),
    ({**GOOD, "request": None}, "request must be an object"),
    (with_request(uid=7), "request.uid"),
    (with_request(operation="PATCH"), "request.operation"),
    (with_request(userInfo={}), "request.userInfo.username"),
    (with_request(kind="ConfigMap"), "request.kind.kind"),
    (with_request(namespace=["team-a"]), "request.namespace"),
    (with_request(object=None), "request.object"),
    (with_request(oldObject="text"), "request.oldObject"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "")
def test_a_malformed_review_gets_a_400_that_says_why(webhook, body, cause):
    response = webhook.post(body)
    assert response.status == 400 and cause in response.text


@pytest.mark.parametrize("method, path, headers, status, cause", [
    ("GET", "/validate", {}, 405, "use POST"),
    ("POST", "/mutate", {}, 404, "no such path"),
    ("POST", "/validate", {"Content-Encoding": "gzip"}, 415, "Content-Encoding"),
    ("POST", "/validate", {"Content-Length": "-1"}, 400, "Content-Length"),
    ("POST", "/validate", {"Content-Length": "9" * 30}, 413, "8 MiB"),
    ("POST", "/validate", {"Content-Length": "5", "Transfer-Encoding": "chunked"}, 400, "more than once"),
    ("POST", "/validate", {"Content-Type": "multipart/form-data; boundary=x"}, 400, "not valid JSON"),
    ("POST", "/validate", {f"X-{index}": "x" * 1000 for index in range(33)}, 431, "32 KiB"),
])
def test_a_wrong_request_gets_a_4xx_that_says_why(webhook, method, path, headers, status, cause):
    response = fetch(webhook.url + path, method, gzip.compress(b"{}"), headers)
    assert response.status == status and cause in response.text


def test_headers_below_the_limit_change_nothing(webhook):
    headers = {f"X-{index}": "x" * 1000 for index in range(31)} | {"Accept-Encoding": "gzip, br", "Range": "bytes=0-3"}
    assert fetch(webhook.url + "/validate", "POST", GOOD, headers).json["response"]["allowed"]


@pytest.mark.parametrize("post", [post_whole, post_chunked])
def test_the_limit_on_a_body(webhook, post):
    status, text = post(webhook, review_of_size(8 * MIB))
    assert status == 200 and json.loads(text)["response"]["allowed"]
    status, text = post(webhook, review_of_size(8 * MIB + 1))
    assert status == 413 and "8 MiB" in text


def test_the_limit_on_nesting(webhook):
    def nested(depth):
        inner = depth - 2  # below the object and its `data`
        text = json.dumps(config_map_review("team-a", level="info", deep="?"))
        return webhook.post(text.replace('"?"', "[" * inner + "1" + "]" * inner))

    assert nested(200).json["response"]["allowed"]
    for depth in (201, 1_000_000):
        assert nested(depth).status == 400 and "limit of 200" in nested(depth).text


def test_many_large_bodies_at_once_take_turns(webhook):
    body = review_of_size(8 * MIB)
    with ThreadPoolExecutor(24) as clients:
        answers = list(clients.map(lambda _: webhook.post(body), range(24)))
    statuses = [answer.status for answer in answers]
    print(statuses, "peak", webhook.status_in_bytes("VmHWM") // MIB, "MiB")
    assert 200 in statuses and set(statuses) <= {200, 408, 429}
    assert is_sanitized() or webhook.status_in_bytes("VmHWM") < 384 * MIB
