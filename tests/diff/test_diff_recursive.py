"""An app of apps: root -> middle -> leaf, and leaf renders root again."""

import pytest

from previews import OUTSIDE, app, config_map, edited


@pytest.fixture
def tree(manifests):
    def release(tag):
        root, middle, leaf = (app(manifests.url, name, name, targetRevision=tag) for name in ("root", "middle", "leaf"))
        manifests.commit({
            "root/a.yaml": middle, "middle/a.yaml": leaf, "leaf/a.yaml": [config_map("deepest", at=tag), root]})
        manifests.git("tag", tag)
        return root
    return release("v1"), release("v2")


def changed(preview):
    return [(change["application"], change["change"], change["name"]) for change in preview.report["changes"]]


def test_three_levels_with_a_cycle(diff, tree):
    preview = diff(*tree, "--recursive", "--access", "get")
    assert changed(preview) == [("argocd/root", "modify", "middle"), ("argocd/middle", "modify", "leaf"),
                                ("argocd/leaf", "modify", "root"), ("argocd/leaf", "modify", "deepest")]
    assert "cycle: argocd/root -> argocd/middle -> argocd/leaf -> argocd/root" in preview.stderr


def test_children_are_followed_only_when_asked_and_only_so_deep(diff, tree):
    assert len(changed(diff(*tree))) == 1
    preview = diff(*tree, "--recursive", "--max-depth", "1")
    assert len(
        changed(preview)) == 2 and "argocd/leaf was not followed: it is past the depth limit of 1" in preview.stderr


def test_each_child_has_the_same_access_rules(diff, tree, manifests):
    manifests.commit({
        "root/a.yaml": [app(manifests.url, "private/chart", name, targetRevision="v1") for name in ("middle", "new")]})
    proposed = edited(tree[0], targetRevision="main")
    preview = diff(tree[0], proposed, "--recursive", "--access", "get")
    assert OUTSIDE not in preview.output and preview.report["ignored"] == ["spec.source.path"]
    assert "argocd/middle: the change to spec.source.path" in preview.stderr
    assert "argocd/new was not followed: permission denied" in preview.stderr
    assert ("argocd/new", "add", "private") in changed(diff(tree[0], proposed, "--recursive"))


def test_a_removed_child_shows_its_objects_as_removed(diff, tree):
    assert ("argocd/leaf", "remove", "deepest") in changed(diff(tree[0], edited(tree[0], path="plain"), "--recursive"))


def test_a_changed_child_that_cannot_be_rendered_fails_the_preview(diff, tree, manifests):
    manifests.commit({"root/a.yaml": app(manifests.url, "middle", "middle", targetRevision="gone")})
    diff(tree[0], edited(tree[0], targetRevision="main"), "--recursive").assert_fails("argocd/middle", '"gone"')
