"""One project in the middle of a sync, whose ConfigMaps must have a permitted colour."""

import itertools

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import CONTROLLER
from harness.chart import project_policy
from harness.waiting import eventually

MESSAGE = "That colour is not permitted."
_numbers = itertools.count()


def colour_policy(*colours):
    rule = {"name": "colour", "jq": ".data.colour | IN($params.colours[])", "message": MESSAGE}
    return project_policy("team-a", params={"colours": colours},
                          require=[{"group": "", "kind": "ConfigMap", "validation": [rule]}])


def add_tenant(cluster):
    cluster.api.namespaces("team-a")
    syncing = application("web", "team-a") | {"operation": {"sync": {}}}
    cluster.api.apply(app_project("team-a"), colour_policy("green"), syncing)


def config_map(colour):
    name = f"{colour}-{next(_numbers)}"
    obj = ref("v1", "ConfigMap", name, "team-a", data={"colour": colour})
    obj["metadata"]["annotations"] = {"argocd.argoproj.io/tracking-id": f"web:/ConfigMap:team-a/{name}"}
    return obj


def verdict(cluster, colour, user=CONTROLLER):
    """"allowed", "warned", "denied" by the rule, or else what went wrong."""
    answer = cluster.api.impersonating(user).create(config_map(colour))
    if answer.ok:
        return "warned" if any(MESSAGE in warning for warning in answer.warnings) else "allowed"
    return "denied" if answer.status == 403 and MESSAGE in answer.message else answer.message


def wait_for_verdict(cluster, colour, expected, user=CONTROLLER):
    def given():
        assert verdict(cluster, colour, user) == expected
        return True
    eventually(given, f"{colour} to be {expected}", timeout=120, interval=0.01)
