import json

import pytest
from lua_scripts import WIDGET, action_arguments

ALL_LIBRARIES = ["--lua-allow-openlib=string", "--lua-allow-openlib=math", "--lua-allow-openlib=coroutine"]


@pytest.fixture
def run(projectgate, tmp_path):
    def run_script(script, *flags, obj=WIDGET):
        return projectgate(*action_arguments(tmp_path, script, obj), "-o", "json", *flags)
    return run_script


def resource(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["operations"][0]["resource"]


@pytest.mark.parametrize("body, expected", [
    ("for i = 1, 3 do if i == 2 then goto skip end n = (n or 0) + i ::skip:: end return n", 4),
    ("return table.getn({1, 2})", 2),
    (r'return "a\.b\x41\65\n" .. [[\.]] -- it\'s', "a.bx41A\n\\."),
    ("return tostring(2 ^ 53)", "9007199254740992"),
    ('return {tonumber("12"), tonumber("1.5"), tonumber("0x10"), tonumber("1e3") == nil, tonumber("nan") == nil}',
     [12, 1.5, 16, True, True]),
    ("local k = {} for key in pairs({c = 1, a = 1, b = 1, 7}) do k[#k + 1] = key end return k", [1, "a", "b", "c"]),
    ('return require("os").date("!%Y-%m-%dT%XZ %% %T", 86400)', "1970-01-02T00:00:00Z % %T"),
    ('return require("os").time({year = "2020", month = 2, day = 29, hour = 0})', 1582934400),
    ('return require("os").date("*t", 0).wday', 5),
    ('return require("os").time() > 1700000000', True),
    ('return loadstring("return 5")()', 5),
    ("return string == nil and math == nil and coroutine == nil", True),
    ('return select(2, pcall(function() error("no") end))', "<string>:1: no"),
])
def test_the_dialect_is_that_of_argo_cd(run, body, expected):
    assert resource(run(f"obj.spec.value = (function() {body}\nend)() return obj"))["spec"]["value"] == expected


def test_every_reachable_function_is_a_known_safe_one(run):
    script = """
      local big, seen, names = 1LL, {}, {}
      local function walk(value, name)
        if type(value) == "function" then names[#names + 1] = name end
        if type(value) ~= "table" or seen[value] then return end
        seen[value] = true
        for key, item in pairs(value) do
          if key ~= "package" then walk(item, value == _G and key or name .. "." .. key) end
        end
      end
      for _, root in ipairs({getfenv(0), getfenv(pairs), package, getmetatable(""), getmetatable(big)}) do
        walk(root, "root")
      end
      obj.spec.names = names
      return obj"""
    names = {name.removeprefix("root.loaded.") for name in resource(run(script, *ALL_LIBRARIES))["spec"]["names"]}
    assert "string.format" in names and "string.dump" not in names
    assert {name for name in names if not name.startswith(("string.", "math.", "table.", "coroutine."))} == set("""
        assert collectgarbage error getfenv getmetatable ipairs load loadstring next pairs pcall print rawequal rawget
        rawset require select setfenv setmetatable tonumber tostring type unpack xpcall os.date os.difftime os.time
        """.split())


@pytest.mark.parametrize("script, cause", [
    ('io.open("absent")', "io is never available"),
    ('dofile("absent")', "dofile is never available"),
    ('require("debug")', "debug is never available"),
    ('local big = 1LL require("ffi")', "ffi is never available"),
    ('require("string.buffer")', "is not available"),
    ("os.exit(0)", "'exit'"),
    ('os.getenv("HOME")', "'getenv'"),
    ('assert(loadstring("\\27LJ"))', "wrong mode"),
    ("\x1bLJ\x02", "bytecode"),
])
def test_nothing_outside_the_script_can_be_reached(run, script, cause):
    result = run(script, *ALL_LIBRARIES)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("expression, library, other", [
    ('string.upper("a")', "string", "math"), ('("a"):upper()', "string", "math"),
    ("math.floor(1.5)", "math", "string"), ('require("math").pi', "math", "string"),
])
def test_a_closed_library_names_the_flag_that_opens_it(run, expression, library, other):
    script = f"obj.spec.value = {expression} return obj"
    refused = run(script, f"--lua-allow-openlib={other}")
    assert refused.returncode == 2 and f"--lua-allow-openlib={library}" in refused.stderr
    assert "value" in resource(run(script, f"--lua-allow-openlib={library}"))["spec"]


def test_an_unsafe_library_cannot_be_opened(run):
    assert run("return obj", "--lua-allow-openlib=io").returncode == 2


@pytest.mark.parametrize("script, cause", [
    ("while true do end", "time limit of 1 s"),
    ("while true do pcall(function() while true do end end) end", "time limit of 1 s"),
    ('("a"):rep(40):find(("a*"):rep(40) .. "b")', "time limit of 1 s"),
    ('local s = "x" while true do s = s .. s end', "memory limit of 128 MiB"),
    ('pcall(string.rep, "x", 2 ^ 30) return obj', "memory limit of 128 MiB"),
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ('local function f() ("a"):gsub(".", f) end f()', "stack overflow"),
    ("obj.spec.owner = obj return obj", ".spec.owner is a cyclic table"),
    ("local t = obj for i = 1, 100000 do t.x = {} t = t.x end return obj", "limit of 200"),
    ('local t = ("x"):rep(99999) for i = 1, 60 do t = {t, t} end obj.spec = t return obj', "limit of 8 MiB"),
])
def test_a_runaway_script_ends_in_a_clear_error(run, script, cause):
    result = run(script, *ALL_LIBRARIES)
    assert (result.returncode, result.stdout) == (2, "")
    assert "action.lua" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("script, message", [
    ('\n\nerror("no")', "action.lua:3: no\n"),
    ('\nerror("no", 0)', "action.lua:2: no\n"),
    ("\nreturn obj.a.b", "action.lua:2: attempt to index field 'a' (a nil value)\n"),
    ("\n\nif then", "action.lua:3: unexpected symbol near 'then'\n"),
    ("\nfor _ in pairs(nil) do end", "action.lua:2: bad argument #1 to 'pairs' (table expected, got nil)\n"),
    ("\nerror({})", "action.lua:2: the script raised a table as its error; raise a string\n"),
    ("obj.spec.f = print return obj", "the result's .spec.f is a function, which JSON cannot hold\n"),
    ("obj.spec.n = 0 / 0 return obj", ".spec.n is not a finite number\n"),
    ("obj.spec[1] = 2 return obj", ".spec mixes list items with named fields\n"),
    ("obj.spec.l = {1, nil, 3} return obj", ".spec.l is a list with no item 2; use table.remove\n"),
    ("return", "the script returned nothing; return a table: obj, or a list of {operation, resource}\n"),
    ('return {{operation = "delete", resource = obj}}', 'operation "delete"; use "create" or "patch"\n'),
    ('return {{operation = "create"}}', "it needs an apiVersion and a kind\n"),
])
def test_an_error_ends_with_its_line_and_cause(run, script, message):
    result = run(script)
    assert result.returncode == 2 and result.stderr.endswith(message), result.stderr


@pytest.mark.parametrize("arguments, cause", [('"%s %d", "a", nil', "#3 to 'format' (number expected, got nil)"),
                                              ("nil", "#1 to 'format' (string expected, got nil)")])
def test_an_error_of_string_format_names_the_scripts_own_argument(run, arguments, cause):
    result = run(f"local text = string.format({arguments})", *ALL_LIBRARIES)
    assert result.stderr.endswith(f"action.lua:1: bad argument {cause}\n")


def test_empty_tables_nulls_and_integers_keep_their_form_through_an_edit(run):
    spec = {"map": {}, "list": [], "gaps": [None, 1, None], "null": None, "big": 2 ** 63 - 1, "was_map": {"a": 1},
            "drained": [1], "count": 2}
    script = """
      assert(obj.spec.null == nil and #obj.spec.gaps == 3 and obj.spec.gaps[2] == 1 and obj.spec.gaps[1].type == nil)
      table.insert(obj.spec.gaps, 4)
      table.remove(obj.spec.drained)
      obj.spec.moved, obj.spec.copied = obj.spec.map, setmetatable({}, getmetatable(obj.spec.map))
      obj.spec.was_map, obj.spec.fresh, obj.metadata.labels = {}, {}, {}
      obj.spec.count = obj.spec.count * 1.5
      return obj"""
    output = resource(run(script, obj={**WIDGET, "spec": spec}))
    expected = {**spec, "gaps": [None, 1, None, 4], "drained": [], "moved": {}, "copied": {}, "was_map": {},
                "fresh": [], "count": 3}
    assert json.dumps(output["spec"], sort_keys=True) == json.dumps(expected, sort_keys=True)
    assert output["metadata"]["labels"] == {}


def test_an_object_at_the_nesting_limit_survives(run):
    deep = {**WIDGET, "spec": json.loads("[" * 199 + "]" * 199)}
    assert resource(run("return obj", obj=deep)) == deep


def test_parameters_stay_text(run):
    output = resource(run("obj.spec = actionParams return obj", "--param", "n=3", "--param", 'q=a=b, "c" ]]'))
    assert output["spec"] == {"n": "3", "q": 'a=b, "c" ]]'}


def test_print_goes_to_stderr_escaped_and_bounded(run):
    result = run('print("hello", 1, nil, "\\27[2J") for i = 1, 2000 do print(("x"):rep(99)) end return obj',
                 *ALL_LIBRARIES)
    assert resource(result) == WIDGET
    assert "hello" in result.stderr and "\x1b" not in result.stderr
    assert "left out" in result.stderr and len(result.stderr) < 100_000


@pytest.mark.parametrize("script", ['obj.data.copy = obj.data.key return obj',
                                    "obj.metadata.annotations = {copy = 'was ' .. obj.data.key} return obj",
                                    "obj.metadata.labels = {[obj.data.key] = 'copy'} return obj",
                                    """return {{operation = "create", resource = {apiVersion = "v1", kind = "ConfigMap",
                                                metadata = {name = "copy" .. obj.data.key}, data = obj.data}}}""",
                                    "print(obj.data.key) error(obj.data.key)"])
@pytest.mark.parametrize("output", ["text", "json"])
def test_the_values_of_a_secret_are_never_shown(projectgate, tmp_path, script, output):
    secret = {**WIDGET, "apiVersion": "v1", "kind": "Secret", "data": {"key": "aHVudGVyMg=="}}
    result = projectgate(*action_arguments(tmp_path, script, secret), "-o", output)
    assert "copy" in result.stdout or "action.lua:1: ***" in result.stderr
    assert "aHVudGVyMg" not in result.stdout + result.stderr


def test_a_short_secret_value_garbles_nothing_that_the_action_left_alone(projectgate, tmp_path):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": WIDGET["metadata"], "stringData": {"key": "e"}}
    result = projectgate(*action_arguments(tmp_path, "return obj", secret), "-o", "json")
    assert resource(result) == {**secret, "stringData": {"key": "********"}}


def test_an_actions_own_numbers_and_booleans_are_not_taken_for_a_secrets_values(projectgate, tmp_path):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": WIDGET["metadata"],
              "stringData": {"tls": "true", "db": "0", "pin": "4711"}}
    script = "obj.spec = {suspend = true, deadline = 300, copy = tonumber(obj.stringData.pin)} return obj"
    result = projectgate(*action_arguments(tmp_path, script, secret), "-o", "json")
    assert resource(result)["spec"] == {"suspend": True, "deadline": 300, "copy": "***"}
