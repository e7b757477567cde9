#include "base/compare/object_diff.h"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include "base/compare/secret_mask.h"
#include "base/compare/text_diff.h"
#include "base/text.h"

namespace object_diff_test {
using namespace projectgate;

std::string numbered_lines(const std::vector<int>& numbers) {
  std::string text;
  for (const int number : numbers) text += fmt::format("{}\n", number);
  return text;
}

// Applies a unified diff, checking its line numbers and its context.
std::string patched(const std::string& before, const std::string& diff) {
  const auto source = split(before, '\n');
  const auto lines = split(diff, '\n');
  std::string result;
  std::size_t next = 0;
  for (std::size_t index = 2; index + 1 < lines.size(); ++index) {
    const std::string line(lines[index]);
    if (line[0] == '@') {
      for (const auto start = std::stoul(line.substr(4)); next + 1 < start;) result.append(source.at(next++)) += '\n';
      continue;
    }
    if (line[0] != '+' && source.at(next++) != line.substr(1)) return "wrong context";
    if (line[0] != '-') result += line.substr(1) + '\n';
  }
  while (next + 1 < source.size()) result.append(source[next++]) += '\n';
  return result;
}

TEST_CASE("a diff has three lines of context and joins changes whose context touches") {
  CHECK(diff_texts(numbered_lines({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
                   numbered_lines({0, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15}), "x") ==
        "--- x\n+++ x\n@@ -1,11 +1,10 @@\n-1\n+0\n 2\n 3\n 4\n 5\n 6\n 7\n-8\n 9\n 10\n 11\n"
        "@@ -13,4 +12,3 @@\n 13\n 14\n 15\n-16\n");
}

TEST_CASE("applying a diff gives the second text") {
  const auto numbers = rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 4));
  CHECK(rc::check([&] {
    const auto before = numbered_lines(*numbers);
    const auto after = numbered_lines(*numbers);
    RC_ASSERT(patched(before, diff_texts(before, after, "x")) == after);
  }));
}

TEST_CASE("large texts give a correct diff, and a short one if little has changed") {
  std::vector<int> numbers(20'000);
  for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = static_cast<int>(index);
  const auto before = numbered_lines(numbers);
  const auto reversed = numbered_lines({numbers.rbegin(), numbers.rend()});
  CHECK(patched(before, diff_texts(before, reversed, "x")) == reversed);

  numbers.front() = numbers[10'000] = numbers.back() = -1;
  const auto diff = diff_texts(before, numbered_lines(numbers), "x");
  CHECK(patched(before, diff) == numbered_lines(numbers));
  CHECK(split(diff, '\n').size() == 24);
}

TEST_CASE("a Secret's values are masked and a changed one still shows") {
  const Json before = {{"kind", "Secret"}, {"stringData", {{"kept", "marker1"}, {"rotated", "marker2"}}}};
  Json after = before;
  after["stringData"]["rotated"] = "marker3";
  after["data"] = "marker4";
  after["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = "marker5";

  const auto diff = diff_objects(before, after, "Secret a/b");
  CHECK(diff.find("marker") == std::string::npos);
  CHECK(diff.find("\n   kept: ") != std::string::npos);
  CHECK(diff.find("\n-  rotated: ") != std::string::npos);
  CHECK(diff.find("\n+  rotated: ") != std::string::npos);
  CHECK(to_text(mask_secret(after)).find("marker") == std::string::npos);
  CHECK(diff_objects(Json(), after, "x").starts_with("--- /dev/null\n+++ x\n@@ -0,0 +1,"));
  CHECK(diff_objects(after, after, "x").empty());
}

}  // namespace object_diff_test
