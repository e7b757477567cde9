"""Files are read as kubectl reads them, however they were saved."""

import json
import textwrap

import pytest
import yaml

from harness.check import findings_of, project, requiring, results_of
from harness.programs import require_programs, run as run_program

POLICY = """\
# The shop's rules
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop}
spec:
  destinations: [{server: "*", namespace: shop}]
---
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {name: shop}
spec:
  require:
    - group: ""
      kind: ConfigMap
      validation:
        - name: menu
          jq: |
            # Both lines, and no more.
            .data.menu
              == "tea
            café\\n"
          message: >
            Serve tea
            and café.
"""
MANIFESTS = """\
# Rendered
apiVersion: v1
kind: ConfigMap
metadata: {name: good, namespace: shop}
data:
  menu: |
    tea
    café
---
apiVersion: v1
kind: ConfigMap
metadata: {name: bad, namespace: shop}
data:
  menu: tea
"""
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n"


def documents(text):
    return list(yaml.safe_load_all(text))


def with_merges(text):
    return "---\n".join(f"status: &all {json.dumps(document)}\n<<: *all\n" for document in documents(text))


SAVED_AS = {
    "plain": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "NEL": lambda text: text.replace("\n", "\x85"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "UTF-16 LE": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no last line break": lambda text: text.rstrip("\n"),
    "comment-only documents": lambda text: "---\n# Source: a\n---\n" + text.replace("---\n", "...\n--- # b\n---\n") + "---\n# c",
    "a comment glued to the separator": lambda text: text.replace("---\n", "---# note: x\n"),
    "a no-break space after the separator": lambda text: text.replace("---\n", "---\xa0\n"),
    "files with a BOM each, joined": lambda text: "\ufeff" + text.replace("---\n", "---\n\ufeff"),
    "anchors and merges": with_merges,
    "JSON array": lambda text: json.dumps(documents(text), indent="\t"),
    "JSON stream with a BOM": lambda text: "\ufeff" + "\r\n".join(map(json.dumps, documents(text))),
    "JSON stream in UTF-16": lambda text: "\r\n".join(map(json.dumps, documents(text))).encode("utf-16"),
    "List": lambda text: yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": documents(text)}),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_how_files_were_saved_does_not_change_the_verdicts(check, save):
    results = results_of(check(save(POLICY), save(MANIFESTS)))
    assert [(result["name"], [finding["message"] for finding in result["findings"]]) for result in results] == [
        ("good", []), ("bad", ["Serve tea and café."])]


# What `kubectl label --local -o json` makes of each.
TYPED = {
    "[y, Yes, ON, TRUE, n, No, off]": [True] * 4 + [False] * 3,
    "[oN, tRUE, nULL, 'yes', \"1\"]": ["oN", "tRUE", "nULL", "yes", "1"],
    "[~, null, Null]": [None] * 3,
    "[0644, 0o644, 089, 0x1F, -0b11, +12, 1_000, -0]": [420, 420, 89, 31, -3, 12, 1000, 0],
    "[1e3, 12e03, 1.0, 1., .5, -1.5e+3, 1e21]": [1000, 12000, 1, 1, 0.5, -1500, 1e21],
    "[_1, 1e, 0x, 1.2.3, 1e400, 0x1p3, =]": ["_1", "1e", "0x", "1.2.3", "1e400", "0x1p3", "="],
    "2027-03-01": "2027-03-01",
    "1:30": "1:30",
    '[!!str 1, !!str null, !!int "3", ! 12, !!binary aGk=]': ["1", "null", 3, "12", "hi"],
    r'"à\_é\N\x41"': "à\xa0é\x85A",
    "{yes: 1, 010: 2, '<<': 3}": {"true": 1, "8": 2, "<<": 3},
    "{a: {b: 1}, a: {c: 2}}": {"a": {"c": 2}},
    "{<<: {a: 1, b: 1}, a: 2}": {"a": 2, "b": 1},
    "{a: 2, <<: {a: 1}}": {"a": 1},
    "{<<: [{a: 1}, {a: 2, b: 2}]}": {"a": 1, "b": 2},
}


def test_yaml_is_typed_as_kubectl_types_it(check):
    manifest = HEAD + "spec:\n" + "".join(f"  - {text}\n" for text in TYPED)
    rules = [f".spec[{number}] == {json.dumps(value)}" for number, value in enumerate(TYPED.values())]
    assert findings_of(check(requiring(*rules), manifest)) == []


@pytest.mark.parametrize("content, expected", [
    (HEAD + 'data: "hunter2\nkind: Pod\n', "5: not valid YAML: a quote above this line is never closed"),
    (HEAD + "data: 'hunter2", "4: not valid YAML: a quote above this line is never closed"),
    ((HEAD + 'data: "hunter2\nkind: Pod\n').encode("utf-16"), "5: not valid YAML: a quote above this line is never closed"),
    (HEAD.encode("utf-16")[:-1], " not valid UTF-16"),
    ((HEAD + "data: \ud83d\n").encode("utf-16", "surrogatepass"), " not valid UTF-16"),
    (HEAD.encode("utf-16-le"), "1: not valid YAML: a control character"),
    ((HEAD + "data: hunter2é\n").encode("latin-1"), "4: not valid UTF-8"),
    (HEAD + "data: hunter2\0a\n", "4: not valid YAML: a control character"),
    (HEAD + "# hidden:\u2028kind: Pod\n", "4: a Unicode line separator ends a comment"),
    (HEAD + "data:\n\ta: hunter2\n", "5: not valid YAML: illegal map value; indent with spaces"),
    (HEAD.replace(" ", "\xa0", 1), "2: not valid YAML: illegal map value; replace the no-break space"),
    (f"```yaml\n{HEAD}```\n", "1: not valid YAML: unknown token; remove the Markdown fence"),
    (HEAD + 'data: "\\hunter2"\n', "4: not valid YAML: unknown escape character"),
    (HEAD + "data: .inf\n", "4: Kubernetes has no infinite"),
    (HEAD + "data: &a [*a]\n", "4: an alias stands inside its own anchor"),
    (HEAD + "data: {<<: hunter2}\n", "4: `<<` takes a mapping"),
    (HEAD + "---# a\n" + HEAD + "data: .inf\n", "8: Kubernetes has no infinite"),
    (HEAD + "---\n" + HEAD + "data:\n\ta: hunter2\n", "9: not valid YAML: illegal map value; indent with spaces"),
    ("---# hunter2\n" + HEAD, "2: not valid YAML: illegal map value; put a space between `---` and `#`"),
    (HEAD + "--- {data: hunter2}\n", "4: kubectl and Argo CD allow only a comment after `---`"),
    (HEAD + "---hunter2: a\n" + HEAD, "4: kubectl and Argo CD allow only a comment after `---`"),
    (HEAD + "...\n" + HEAD, "5: kubectl and Argo CD would drop what starts here"),
    (HEAD + "data: hunter2\r---\r" + HEAD, "6: kubectl and Argo CD would drop what starts here"),
    (textwrap.indent(HEAD, "  ") + HEAD, "4: kubectl and Argo CD would drop what starts here"),
    (HEAD + "data: |\n  hunter2\u2028kind: Pod\n", "4: a Unicode line separator in this value"),
    (HEAD + "immutable: true\u2029\n", "4: a Unicode line separator in this value"),
    (",", "1: not valid YAML"),
])
def test_what_cannot_be_read_is_refused_with_its_line_and_without_its_text(check, content, expected):
    run = check(project(), content)
    assert run.returncode == 2 and run.stderr.startswith("error: app.yaml:" + expected)
    assert "hunter2" not in run.stderr


def test_a_json_file_is_refused_as_json(check):
    run = check.run("-p", check.write("p.yaml", project()), check.write("a.json", '{\n"a": 1,\n"b" hunter2}'))
    assert (run.returncode, run.stderr) == (2, "error: a.json:3: not valid JSON\n")


SEPARATORS = ["---", "--- # a", "---# a: b", "---#", "---\t#a", "---\r", "---\u3000# a", "...\n---#a", "---\n\n---# a", "---\n---"]


def test_documents_are_cut_where_kubectl_cuts_them(check):
    require_programs("kubectl")
    text = "".join(HEAD.replace("name: a", f"name: a{number}") + f"data:\n  a: |\n    ---\n{separator}\n"
                   for number, separator in enumerate(SEPARATORS))
    names = run_program("kubectl", "label", "--local", "-f-", "a=b", "-o", "jsonpath={.metadata.name} ", stdin=text,
                        env={"KUBECONFIG": "/dev/null"}).stdout.split()
    results = results_of(check(requiring('.data == {a: "---\\n"}'), text))
    assert [result["name"] for result in results if result["allowed"]] == names and len(names) == len(SEPARATORS)


def test_a_line_separator_that_hides_nothing_is_read(check):
    manifest = HEAD + 'data:\n  a: "b\u2028c: d"\n  e: |\n    f\u2028    prose\n    g: h\n'
    assert findings_of(check(requiring('.data | keys == ["a", "e"]'), manifest)) == []


def test_a_policy_may_start_on_its_separator(check):
    policies = "".join(f"--- {json.dumps(document)}\n" for document in requiring("false"))
    assert findings_of(check(policies)) == ["r0 fail"]
