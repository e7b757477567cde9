#include <doctest/doctest.h>

#include <cstdlib>

#include "policy/jq/rule_compiler.h"
#include "tests/policy/jq_rule_generator.h"

namespace projectgate::jq_reach_property_test {

// Runs each rule in libjq twice: on the fields that the analysis selects, with the kept values of shared_pod.jq; and
// on the whole objects, without them. Each side has an engine of its own, because libjq numbers labels across runs, and
// a `catch` of jq 1.6 can see that number.
class BothWays {
 public:
  explicit BothWays(const std::vector<std::string>& texts) {
    std::vector<RuleSource> sources;
    sources.reserve(texts.size());
    for (const std::string& text : texts) sources.push_back({.jq = text});
    rules = selecting_.compile(sources);
    whole_rules_ = reference_.compile(sources);
  }

  RuleResult on_selection(std::size_t i, const Request& request) { return run(selecting_, *rules[i], request); }

  RuleResult on_whole_objects(std::size_t i, const Request& request) {
    const CompiledRule& rule = *whole_rules_[i];
    const CompiledRule whole{.bundle = rule.bundle,
                             .number = rule.number,
                             .variables = rule.variables,
                             .reach = {.object = {.whole = true}, .old_object = {.whole = true}}};
    return run(reference_, whole, request);
  }

  std::vector<Rule> rules;

 private:
  static RuleResult run(RuleEngine& engine, const CompiledRule& rule, const Request& request) {
    // Values are kept only for a batch of several rules.
    const RuleChain chain{.rules = {&rule, &rule, &rule}, .project = "c"};
    return engine.run(request, {.chains = {chain}, .want_values = true, .budget = {.time = std::chrono::seconds(10)}})
        .at(2);
  }

  RuleEngine selecting_{1};
  RuleEngine reference_{1};
  std::vector<Rule> whole_rules_;
};

Request update(std::string_view object, std::string_view old_object) {
  return {.operation = Operation::update,
          .object = JsonView::parse(object).value(),
          .old_object = JsonView::parse(old_object).value()};
}

// Outputs and errors must be the same, but for the start of a value that this one error quotes.
std::string outcome(const RuleResult& result) {
  if (result.kind == RuleResult::Kind::values) return result.text;
  return "error: " + (result.text.starts_with("Invalid path expression") ? "not a path" : result.text);
}

// Every rule starts at `.spec`, so to leave out only what is beside it would be no feat.
bool is_narrow(const JqReach& reach) {
  const auto spec = reach.object.members.find("spec");
  return !reach.object.whole && spec != reach.object.members.end() && !spec->second->whole;
}

TEST_CASE("generated rules give the same on the selected fields as on whole objects") {
  constexpr std::size_t rules_per_seed = 2000;
  constexpr int objects_per_rule = 3;
  const char* wanted = std::getenv("PROJECTGATE_JQ_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : 1;
  for (int seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    jq_rule_generator::Generator generator(seed);
    std::vector<std::string> texts(rules_per_seed);
    for (std::string& text : texts) text = generator.rule();
    std::vector<std::string> objects(20);
    for (std::string& object : objects) object = generator.workload();
    BothWays both(texts);

    std::size_t compiled = 0;
    std::size_t narrow_with_values = 0;
    std::size_t sharing_pod = 0;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (!both.rules[i]->bundle) continue;
      bool gave_values = false;
      for (std::size_t n = i; n < i + objects_per_rule; ++n) {
        const std::string& object = objects[n % objects.size()];
        const std::string& old_object = objects[(n + 7) % objects.size()];
        const Request request = update(object, old_object);
        const RuleResult expected = both.on_whole_objects(i, request);
        INFO("rule: ", texts[i], "\nobject: ", object, "\nold object: ", old_object);
        CHECK(outcome(both.on_selection(i, request)) == outcome(expected));
        gave_values |= expected.kind == RuleResult::Kind::values && expected.text != "[]";
      }
      ++compiled;
      if (gave_values && both.rules[i]->shares_pod) ++sharing_pod;
      if (gave_values && is_narrow(both.rules[i]->reach)) ++narrow_with_values;
    }
    CHECK(compiled > rules_per_seed * 95 / 100);
    CHECK(sharing_pod > rules_per_seed / 20);
    CHECK(narrow_with_values > rules_per_seed / 4);
  }
}

TEST_CASE("what a rule reads by a roundabout way is selected too") {
  const std::vector<std::string> texts = {
      "def recurse: $oldObject.spec; .kind | ..",
      "def format(f): $oldObject.spec; .kind | @text",
      "def _equal(a; b): a; .spec == null",
      "def f($_negate): -(.kind | length); f($oldObject.spec)",
      "try path($oldObject.spec.a) catch .",
      "try changed(.kind and .spec.a) catch .",
      R"("a" | try error("b") catch -1 * $oldObject.spec[.])",
      "[0, 1, 2][.spec.a:.spec.b]",
      ".spec.list[.spec.part]",
      R"(.spec as {(.key): $value} | $value)",
      R"("a" as $key | .spec as {key: $key, ($key): $value} | [$key, $value])",
      R"("a" as $key | reduce "b" as $key (.spec[$key]; .))",
      R"x(.spec | {"\(.key)"})x",
  };
  const std::string object = R"({"kind": "Widget", "spec": {"key": "b", "b": 2, "a": 1, "list": [1, 2], "part": [2]}})";
  const Request request = update(object, object);
  BothWays both(texts);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    CAPTURE(texts[i]);
    REQUIRE(both.rules[i]->error == "");
    CHECK(outcome(both.on_selection(i, request)) == outcome(both.on_whole_objects(i, request)));
  }
}

TEST_CASE("the kept pod stands in for no other input, path or error") {
  const std::vector<std::string> texts = {
      "[images], [$oldObject | images]",
      "[containers.name], (.spec.containers[0].name = \"c\" | [containers.name])",
      "changed(images), changed(containers.name)",
      "del(podspec.volumes) | podspec",
      "null | podspec",
      "first(images)",
      "[containers | .name]",
      "def podspec: 1; podspec, [images]",
  };
  const auto pod = [](std::string_view image, std::string_view volumes) {
    return fmt::format(R"({{"apiVersion": "v1", "kind": "Pod", "spec": {{"containers": [{{"name": "a", "image": "{}"}}],
                           "volumes": {}}}}})",
                       image, volumes);
  };
  BothWays both(texts);
  REQUIRE(both.rules[0]->shares_pod);
  CHECK(both.on_selection(0, update(pod("new", "[]"), pod("old", "[]"))).text == R"([["new"],["old"]])");
  for (const std::string& object : {pod("new", "[]"), pod("new", "5"), std::string(R"({"kind": "Widget"})")}) {
    const Request request = update(object, pod("old", "[]"));
    for (std::size_t i = 0; i < texts.size(); ++i) {
      INFO("rule: ", texts[i], "\nobject: ", object);
      CHECK(outcome(both.on_selection(i, request)) == outcome(both.on_whole_objects(i, request)));
    }
  }
}

}  // namespace projectgate::jq_reach_property_test
