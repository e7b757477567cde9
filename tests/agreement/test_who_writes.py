"""What rules see as $user, $groups and $app, command by command."""

import pytest

from probes import ACTORS, JUDGING, flags_for, probe, shop, stock_actor, web


def installed_in(namespace):
    return [shop(namespace), probe(namespace), web(namespace)]


COMMANDS = [*JUDGING, "eval without a file"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("namespace, expected", [("argocd", "argocd"), ("gitops", "gitops"), ("", "argocd")])
def test_the_default_user_is_argo_cds_own_in_the_namespace_of_the_appprojects(ask, command, namespace, expected):
    assert ask(command, installed_in(namespace)).actor == stock_actor(command, expected)


@pytest.mark.parametrize("command", [each for each in COMMANDS if each != "test"])
@pytest.mark.parametrize("namespace", ["", "argocd"])
def test_the_default_user_follows_the_namespace_flag_rather_than_the_files(ask, command, namespace):
    answer = ask(command, [shop(namespace), probe(namespace), web("gitops")], "--argocd-namespace", "gitops")
    assert answer.actor == stock_actor(command, "gitops")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("user, groups, expected", ACTORS.values(), ids=ACTORS)
def test_groups_follow_the_user_unless_they_are_given(ask, command, user, groups, expected):
    if command == "test":
        fields = {key: value for key, value in {"user": user, "groups": groups}.items() if value}
        answer = ask(command, installed_in("gitops"), **fields)
    else:
        answer = ask(command, installed_in("gitops"), *flags_for(user, groups))
    assert answer.actor == (user or stock_actor(command, "gitops")[0], expected)


@pytest.mark.parametrize("command", ["check", "explain", "eval", "action run"])
@pytest.mark.parametrize("home, given, expected", [
    ("gitops", "web", "web"), ("gitops", "gitops/web", "web"), ("", "web", "web"),
    ("apps", "web", "apps/web"), ("apps", "apps/web", "apps/web"), ("gitops", "unheld", "unheld")])
def test_an_application_in_the_files_has_the_name_that_the_webhook_gives_it(ask, command, home, given, expected):
    assert ask(command, [shop("gitops"), probe("gitops"), web(home)], "--app", given).app == expected


@pytest.mark.parametrize("home, expected", [("gitops", "web"), ("", "web"), ("apps", "apps/web")])
def test_diff_gives_its_application_the_name_that_the_webhook_gives_it(ask, home, expected):
    assert ask("diff", [shop("gitops"), probe("gitops"), web(home)]).app == expected


@pytest.mark.parametrize("flags", [[], ["--argocd-namespace", "gitops"]], ids=["from the files", "from the flag"])
def test_explain_attributes_a_write_when_argo_cd_is_in_another_namespace(ask, flags):
    answer = ask("explain", installed_in("gitops"), "--attribute", *flags)
    assert "attributed to project shop, Application web (evidence: tracking-id)" in answer.output
    assert answer.actor == stock_actor("explain", "gitops")
