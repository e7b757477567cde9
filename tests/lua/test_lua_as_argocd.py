"""`health` and `action` against the real `argocd admin settings resource-overrides`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from harness import ROOT
from harness.binary import is_sanitized
from harness.programs import require_programs, run
from lua_scripts import WIDGET, actions, argocd_cm, write

BUILTIN = ROOT / "lua/builtin"
# Argo CD's command looks at a kind's actions only if argocd-cm has some.
MERGED = {f"resource.customizations.actions.{folder.parent.parent.name}_{folder.parent.name}": actions(merge=True)
          for folder in BUILTIN.glob("*/*/actions")}


def compare_all(file_name, key, compare):
    """Calls compare(input, case) for every built-in case, several at a time, since argocd is slow to start."""
    if is_sanitized():
        pytest.skip("`test lua/builtin` runs the same fixtures under the sanitizer")
    cases = [(file.parent / case["inputPath"], case) for file in BUILTIN.rglob(file_name)
             for case in yaml.safe_load(file.read_text()).get(key, []) if "expectedErrorMessage" not in case]
    assert cases
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pair: compare(*pair), cases))


class Both:
    """Runs a command of each program, with one argocd-cm."""

    def __init__(self, projectgate, folder):
        self.projectgate, self.config = projectgate, folder / "argocd-cm.yaml"
        self.configure(MERGED)

    def configure(self, data):
        write(self.config, argocd_cm(data))

    def ours(self, *arguments):
        return self.projectgate(*arguments, "--config", self.config, "-o", "json", check=True)

    def theirs(self, *arguments, check=True):
        # In place of a diff, the last of its two files: the patched object. Go starts faster without its collector.
        return run("argocd", "admin", "settings", "resource-overrides", *arguments, "--argocd-cm-path", self.config,
                   env={"KUBECTL_EXTERNAL_DIFF": """sh -c 'cat "$1"'""", "GOGC": "off", "GOMAXPROCS": 1},
                   check=check)

    def same_health(self, path):
        ours, theirs = json.loads(self.ours("health", path).stdout), self.theirs("health", path, check=False)
        if theirs.returncode == 0:
            assert theirs.stdout == f"STATUS: {ours['status']}\nMESSAGE: {ours['message']}\n", path
        else:
            # The command fails where the controller shows Unknown, with the same words.
            assert ours == {"status": "Unknown", "message": json.loads(theirs.stderr.splitlines()[-1])["msg"]}, path
        return ours


@pytest.fixture
def both(projectgate, tmp_path):
    require_programs("argocd")
    return Both(projectgate, tmp_path)


def test_built_in_health_is_argo_cds(both):
    compare_all("health_test.yaml", "tests", lambda path, _: both.same_health(path))


@pytest.mark.parametrize("finalizer, status", [("example.com/hold", "Progressing"),
                                               ("argocd.argoproj.io/hook-finalizer", "Degraded")])
def test_deletion_comes_before_any_script_except_for_a_hook(both, tmp_path, finalizer, status):
    both.configure({"resource.customizations.health.example.com_Widget": 'return {status = "Degraded"}'})
    metadata = {"name": "w", "deletionTimestamp": "2030-01-02T03:04:05Z", "finalizers": [finalizer]}
    assert both.same_health(write(tmp_path / "widget.yaml", {**WIDGET, "metadata": metadata}))["status"] == status


def test_the_built_in_actions_on_offer_are_argo_cds(both):
    def compare(path, _):
        ours = json.loads(both.ours("action", "list", path).stdout)["actions"]
        theirs = [line.split() for line in both.theirs("list-actions", path).stdout.splitlines()[1:]]
        assert [[action["name"], json.dumps(action["disabled"])] for action in ours] == theirs, path
    compare_all("action_test.yaml", "discoveryTests", compare)


def comparable(value):
    """Without the time of the run, and without empty maps, which Argo CD's create-job drops."""
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if item != {}}
    if isinstance(value, list):
        return [comparable(item) for item in value]
    # A Job's name ends in the year, month, day, hour and minute.
    clock = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ|(?<=-)[2-9]\d[01]\d[0-3]\d[0-2]\d[0-5]\d$"
    return re.sub(clock, "<time>", value) if isinstance(value, str) else value


def test_the_built_in_actions_write_what_argo_cds_do(both):
    def compare(path, case):
        params = [f"--param={name}={value}" for name, value in case.get("parameters", {}).items()]
        [ours] = json.loads(both.ours("action", "run", case["action"], path, *params).stdout)["operations"]
        heading, _, theirs = both.theirs("run-action", path, case["action"], *params).stdout.partition("\n")
        assert ours["operation"] == ("create" if "created" in heading else "patch"), path
        assert comparable(ours["resource"]) == comparable(yaml.safe_load(theirs)), path
    compare_all("action_test.yaml", "actionTests", compare)


SAME_RESULT = r"""
string.format("%v %v %v %v %v|%5v|%-5v|%05v|%.2v|%.2v", 1, 1.5, "a", nil, true, 1, "a", 7, 3.14159, "abc")
string.format("%v %s %v %v %v %v %v", 1 / 3, 2 ^ 53, 1234567.5, 1e19, 1e-5, -1 / 0, 0 / 0)
string.format("%q %q %t %d %i %x %5.2f 100%%", 'a\n"\1\\', 1, true, 1.7, 3, 255, 1 / 3)
string.format("%s %d", "a") .. string.format("%s", "a", "b") .. ("1%"):format()
tostring(0.1 + 0.2) .. " " .. tostring(-0.00012)
math.mod(-5, 3) .. " " .. math.mod(5.5, -3) .. " " .. math.mod(6, "3")
(function() local s = "" for k, v in string.gfind("a=1, b=2", "(%w)=(%w)") do s = s .. v .. k end return s end)()
select("#", ("a"):match("%d")) .. select("#", ("a1"):match("(%a)(%d)"))
tostring(tonumber((("a"):match("%d")))) .. ("ab"):rep(2):sub(2, 3) .. os.date("!%Y", 0)
0xFF + 1e-3 + .5 + 3. + ({["goto"] = 1})["goto"] .. "é 1LL" --[[ é 0b1 ]]
""".strip().splitlines()

# Each works here, with a warning that has these words.
FAILS_THERE = {
    'tonumber(("a"):match("%d"))': "tonumber got no value",
    'tostring(("a"):match("%d"))': "tostring got no value",
    'type(("a"):match("%d"))': "type got no value",
    'table.insert({}, ("a"):match("%d"))': "table.insert got no value",
    '("a"):rep("2")': "argument 2 of string.rep",
    '("a"):sub(1, "2")': "argument 3 of string.sub",
    'math.random("2")': "argument 1 of math.random",
    'table.remove({1}, "1")': "argument 2 of table.remove",
    'table.insert({}, "1", 1)': "position of table.insert",
    'os.date("%Y", "5")': "argument 2 of os.date",
    'os.date("%Y", nil)': "takes no nil",
    'string.char(65, "66")': "string.char takes no string",
    "table.remove({1}, nil)": "nil as its position",
    "table.sort({}, nil)": "takes no nil",
    "table.concat({1, 2}, 3)": "separator",
    '(function() local t = {} for i = 1, 2600 do t[i] = "" end return table.concat(t) end)()': "overflows",
    '("a"):gsub("a", 1)': "replacement",
    '("a"):gmatch("a")()': "only in a for loop",
    "table.foreach({}, print)": "no table.foreach",
    "table.move({}, 1, 1, 1)": "no table.move",
    'load("return 1")': "use loadstring",
    "assert(xpcall(function(n) return n + 1 end, tostring, 1))": "xpcall",
}


def open_health_script(both, script):
    both.configure({"resource.customizations.health.example.com_Widget": script,
                    "resource.customizations.useOpenLibs.example.com_Widget": "true"})


def test_the_libraries_give_gopher_luas_results_with_no_warning(both, tmp_path):
    lines = "".join(f"({expression}\n),\n" for expression in SAME_RESULT)
    open_health_script(both, f'return {{status = "Healthy", message = table.concat({{{lines}}}, "\\n")}}')
    widget = write(tmp_path / "widget.yaml", WIDGET)
    assert both.same_health(widget)["status"] == "Healthy"
    assert both.ours("health", widget).stderr == ""


def test_each_call_that_fails_only_in_argo_cd_gets_a_warning_with_its_line(both, tmp_path):
    calls = "".join(f'ran = (ran or "") .. (pcall(function() local _ = {call} end) and "y" or "n")\n'
                    for call in FAILS_THERE)
    open_health_script(both, calls + 'return {status = "Healthy", message = ran}')
    widget = write(tmp_path / "widget.yaml", WIDGET)
    ours = both.ours("health", widget)
    assert json.loads(ours.stdout)["message"] == "y" * len(FAILS_THERE)
    assert both.theirs("health", widget).stdout.split()[-1] == "n" * len(FAILS_THERE)
    for line, (warning, words) in enumerate(zip(ours.stderr.splitlines(), FAILS_THERE.values(), strict=True), 1):
        assert f"]:{line}: " in warning and words in warning


@pytest.mark.parametrize("script, warning", [
    ('local os = require("os") obj.spec.at = os.time()', None),
    ('os = require("os") obj.spec.at = os.time()', None),
    ('require("os")\nobj.spec.at = os.date()', ":2: os.date fails in Argo CD"),
    ("local labels = {a = 'b'} obj.metadata.labels, obj.spec.labels = labels, labels", "also holds elsewhere"),
    ("\ufefflocal unused", ":1: Argo CD cannot read a byte order mark"),
    ("--[[\n]] local big = 1LL", ":2: Argo CD cannot read this form of number"),
    ("obj.spec.goto = 1", "goto is a keyword"),
])
def test_an_action_gets_a_warning_if_it_fails_in_argo_cd(both, tmp_path, script, warning):
    both.configure({"resource.customizations.actions.example.com_Widget": actions(go=script + " return obj")})
    widget = write(tmp_path / "widget.yaml", WIDGET)
    ours = both.ours("action", "run", "go", widget).stderr
    assert (both.theirs("run-action", widget, "go", check=False).returncode != 0) == bool(warning)
    assert warning in ours if warning else "warning" not in ours


def test_an_empty_table_that_argo_cd_writes_as_a_list_gets_a_warning(both, tmp_path):
    both.configure({"resource.customizations.actions.example.com_Widget":
                    actions(go="obj.metadata.labels, obj.spec = {}, {} return obj")})
    widget = write(tmp_path / "widget.yaml", WIDGET)
    assert "labels: []\n" in both.theirs("run-action", widget, "go").stdout
    warnings = both.ours("action", "run", "go", widget).stderr
    assert re.findall(r"(\S+) is an empty table", warnings) == [".metadata.labels"]
