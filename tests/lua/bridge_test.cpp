#include <doctest/doctest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include "lua/actions/merge_patch.h"
#include "lua/sandbox/runner.h"

namespace lua_bridge_test {

using projectgate::Json;
using projectgate::to_text;

std::string any_text() {
  const auto pieces = rc::gen::element<std::string>("a", "1", "_", " ", "\n", "\"", "\\", "é", "😀", "labels",
                                                    "resource", "__index", std::string(1, '\0'));
  std::string text;
  for (int count = *rc::gen::inRange(0, 4); count > 0; --count) text += *pieces;
  return text;
}

Json any_value(int depth);

Json any_map(int depth) {
  Json map = Json::object();
  for (int count = *rc::gen::inRange(0, 5); count > 0; --count) map[any_text()] = any_value(depth - 1);
  return map;
}

Json any_value(int depth) {
  switch (*rc::gen::inRange(0, depth > 0 ? 10 : 6)) {
    case 0:
      return nullptr;
    case 1:
      return *rc::gen::arbitrary<bool>();
    case 2:
      return *rc::gen::arbitrary<std::int64_t>();
    case 3:
      return *rc::gen::arbitrary<std::uint64_t>();
    case 4:
      return *rc::gen::element(0.0, -0.0, 1.0, 0.1, -2.5, 1e300, 5e-324, 9007199254740992.0);
    case 5:
      return any_text();
    case 6:
    case 7:
      return any_map(depth);
    default:
      Json list = Json::array();
      for (int count = *rc::gen::inRange(0, 5); count > 0; --count) list.push_back(any_value(depth - 1));
      return list;
  }
}

// At full size from the first case on, so that every kind of value turns up.
const auto any_object = rc::gen::resize(100, rc::gen::exec([] { return to_text(any_map(4)); }));

TEST_CASE("any object survives `return obj` unchanged") {
  projectgate::lua::Runner runner;
  CHECK(rc::check([&] {
    const std::string text = *any_object;
    const auto result = runner.run({"return obj", "test"}, projectgate::parse_json(text).value(), {}, {});
    // As text, since 1 and 1.0 are equal as JSON values.
    RC_ASSERT((result ? to_text(*result) : result.error().message) == text);
  }));
}

TEST_CASE("the merge patch between two objects leads where the second does") {
  CHECK(rc::check([] {
    // A merge patch cannot carry a null, so both are first rid of theirs.
    const auto without_nulls = [](const std::string& text) {
      Json map = Json::object();
      map.merge_patch(projectgate::parse_json(text).value());
      return map;
    };
    Json before = without_nulls(*any_object);
    const Json after = without_nulls(*any_object);
    before.merge_patch(projectgate::lua::merge_patch_between(before, after));
    RC_ASSERT(before == after);
  }));
}

TEST_CASE("a runner works again after a script has cost it its worker") {
  projectgate::lua::Runner runner;
  const Json object = Json::object();
  CHECK_FALSE(runner.run({"local s = 'x' while true do s = s .. s end", "bomb"}, object, {}, {}));
  CHECK(to_text(runner.run({"leftover = 1 table.insert = nil return 7", "first"}, object, {}, {}).value()) == "7");
  const auto second = runner.run({"return {type(leftover), type(table.insert)}", "second"}, object, {}, {});
  CHECK(to_text(second.value()) == R"(["nil","function"])");
}

}  // namespace lua_bridge_test
