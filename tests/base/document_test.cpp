#include "base/json/document.h"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <random>

#include "base/json/json_view.h"
#include "base/text.h"

namespace projectgate::document_test {

std::string awkward_text(std::mt19937& random) {
  static const std::vector<std::string_view> pieces = split(
      "a~ ~\n~\t~\r~:~#~-~---~...~<<~'~\"~\\~|~>~&~*~!~%~[~}~,~?~yes~null~0~1e3~.~_~0x1~2027-03-01~é~😀~\x01~\x7f~"
      "\u0085~\u00a0~\u2028~\ufeff",
      '~');
  std::string text;
  for (auto left = random() % 5; left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

Json awkward_value(std::mt19937& random, int depth) {
  const auto choice = random() % (depth > 0 ? 8 : 5);
  if (choice == 0) return Json::array({nullptr, true, -7, 0.25, 1e300, INT64_MAX})[random() % 6];
  if (choice < 5) return awkward_text(random);
  Json container = choice == 5 ? Json::array() : Json::object();
  for (auto left = random() % 5; left > 0; --left) {
    Json& place = container.is_array() ? container.emplace_back() : container[awkward_text(random)];
    place = awkward_value(random, depth - 1);
  }
  return container;
}

TEST_CASE("to_yaml reads back as the same value") {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int round = 0; round < 1500; ++round) {
    const Json value = awkward_value(random, 3);
    const std::string text = to_yaml(value);
    CAPTURE(text);
    const Result<Json> read = parse_yaml(text, "written");
    REQUIRE(read.has_value());
    REQUIRE(to_text(*read) == to_text(value));
  }
}

TEST_CASE("an integer past 64 bits does not change how deep a JsonView may nest") {
  const std::string deep = std::string(300, '[') + "1" + std::string(300, ']');
  const std::string text = R"({"large":-100000000000000000000,"text":"\"100000000000000000000","deep":)" + deep + "}";
  const Result<JsonView> view = JsonView::parse(text, 301);
  REQUIRE(view.has_value());
  CHECK((*view)["large"].to_json().get<double>() == -1e20);
  CHECK((*view)["text"].text() == "\"100000000000000000000");

  CHECK_FALSE(JsonView::parse(text, 300).has_value());
}

}  // namespace projectgate::document_test
