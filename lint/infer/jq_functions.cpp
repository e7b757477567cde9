#include "lint/infer/jq_functions.h"

#include <map>

#include "base/text.h"

namespace projectgate::lint {
namespace {

using Type = Schema::Type;

struct Invocation {
  std::string_view name;
  const Inferred& input;
  std::vector<Inferred> arguments;
};
using Call = const Invocation&;

// What the arguments are run on.
enum class Takes : std::uint8_t {
  values,    // the input; the function runs once for each of their outputs
  streams,   // the input
  elements,  // each element of the input
  chain,     // the first on the input, the second on the first's outputs
  unknown,
};

struct Signature {
  std::string_view functions;  // "name/arity", with spaces between them
  Takes takes;
  Inferred (*gives)(Call);
};

template <Type type>
Inferred typed(Call /*call*/) {
  return value_of_type(type);
}

Inferred streamed(Inferred value) {
  value.several = true;
  return value;
}

Inferred thinned(Inferred value) {
  value.filtered = true;
  return value;
}

// A helper's result has a path, so that messages and `explain` can name it.
Inferred helper_result(Call call, std::vector<const Schema*> shapes) {
  Inferred value{.shapes = std::move(shapes), .name = std::string(call.name)};
  if (call.input.path == ".") {
    value.path = call.name;
  } else if (!call.input.path.empty()) {
    value.path = fmt::format("{} | {}", call.input.path, call.name);
  }
  return value;
}

const Schema* core_type(std::string_view name) {
  return &builtin_schemas().types.at(fmt::format("core.v1.{}", name));
}

const Schema* image_reference() {
  static const Schema::Field part{&plain_schema(Type::string), false};
  static const Schema schema{Type::object, {{"registry", part}, {"repository", part}, {"tag", part}, {"digest", part}}};
  return &schema;
}

Inferred entries(Call /*call*/) {
  static const Schema::Field part{&plain_schema(Type::any), false};
  static const Schema entry{Type::object, {{"key", part}, {"value", part}}};
  return array_of({.shapes = {&entry}});
}

Inferred keys(Call call) {
  return call.input.is(Type::object) ? array_of(value_of_type(Type::string)) : value_of_type(Type::array);
}

Inferred single(Inferred value) {
  value.several = false;
  return value;
}

Inferred present(Inferred value) {
  value.optional = false;
  return value;
}

constexpr Signature signatures[] = {
    // Our helpers.
    {"podspec/0", Takes::values, [](Call call) { return helper_result(call, {core_type("PodSpec")}); }},
    {"podtemplate/0", Takes::values,
     [](Call call) {
       return helper_result(call, {core_type("PodTemplateSpec"), core_type("Pod")});
     }},
    {"containers/0", Takes::values,
     [](Call call) {
       return streamed(helper_result(call, {core_type("Container"), core_type("EphemeralContainer")}));
     }},
    {"images/0 hosts/0", Takes::values,
     [](Call call) { return streamed(helper_result(call, {&plain_schema(Type::string)})); }},
    {"image/0", Takes::values, [](Call call) { return helper_result(call, {image_reference()}); }},
    {"quantity/0 quantity_sum/1", Takes::streams,
     [](Call) { return Inferred{.shapes = {&plain_schema(Type::number)}, .name = "quantity"}; }},
    {"duration/0", Takes::values, typed<Type::number>},
    {"semver/0", Takes::values, typed<Type::array>},
    {"in_domain/1 glob/1 changed/1 in_cidr/1 overlaps_cidr/1 selected_by/1", Takes::streams, typed<Type::boolean>},
    // jq's functions that give a scalar.
    {"not/0 any/0 all/0 has/1 in/1 inside/1 contains/1", Takes::values, typed<Type::boolean>},
    {"startswith/1 endswith/1 test/1 test/2 toboolean/0", Takes::values, typed<Type::boolean>},
    {"isempty/1 IN/1 IN/2", Takes::streams, typed<Type::boolean>},
    {"any/1 all/1", Takes::elements, typed<Type::boolean>},
    {"any/2 all/2", Takes::chain, typed<Type::boolean>},
    {"length/0 utf8bytelength/0 tonumber/0 floor/0 ceil/0 round/0 fromdate/0 fromdateiso8601/0", Takes::values,
     typed<Type::number>},
    {"type/0 tostring/0 tojson/0 ascii_downcase/0 ascii_upcase/0 join/1", Takes::values, typed<Type::string>},
    {"trim/0 ltrim/0 rtrim/0", Takes::values, typed<Type::string>},
    {"ltrimstr/1 rtrimstr/1 trimstr/1 abs/0 index/1 rindex/1 capture/1 match/1", Takes::values, typed<Type::any>},
    {"add/1 pick/1", Takes::streams, typed<Type::any>},
    // Those for arrays.
    {"split/1 split/2", Takes::values, [](Call) { return array_of(value_of_type(Type::string)); }},
    {"keys/0 keys_unsorted/0", Takes::values, keys},
    {"to_entries/0", Takes::values, entries},
    {"map/1", Takes::elements, [](Call call) { return array_of(call.arguments[0]); }},
    {"sort/0 unique/0 sort_by/1 unique_by/1", Takes::elements, [](Call call) { return call.input; }},
    {"first/0 last/0 min/0 max/0 min_by/1 max_by/1", Takes::elements, [](Call call) { return element_of(call.input); }},
    // Those for streams.
    {"select/1", Takes::values, [](Call call) { return thinned(call.input); }},
    {"values/0", Takes::values, [](Call call) { return present(thinned(call.input)); }},
    {"empty/0", Takes::values, [](Call) { return thinned(no_value()); }},
    {"error/0 error/1", Takes::streams, [](Call) { return no_value(); }},
    {"first/1 last/1 nth/2", Takes::streams, [](Call call) { return single(call.arguments.back()); }},
    {"limit/2", Takes::streams, [](Call call) { return one_of(call.arguments.back()); }},
    {"skip/2", Takes::streams, [](Call call) { return call.arguments.back(); }},
    {"range/1 range/2 range/3 recurse/0 paths/0 leaf_paths/0 splits/1 scan/1 scan/2", Takes::values,
     [](Call) { return streamed({}); }},
};

Signature signature_of(std::string_view function) {
  static const auto by_name = [] {
    std::map<std::string_view, Signature> all;
    for (const Signature& signature : signatures) {
      for (const auto name : split(signature.functions, ' ')) all.emplace(name, signature);
    }
    return all;
  }();
  return by_name.contains(function) ? by_name.at(function) : Signature{"", Takes::unknown, typed<Type::any>};
}

Inferred input_of_argument(Takes takes, Call call) {
  if (takes == Takes::unknown) return {};
  if (takes == Takes::elements) return element_of(call.input);
  if (takes == Takes::chain && !call.arguments.empty()) return one_of(call.arguments.back());
  return call.input;
}

}  // namespace

Inferred result_of_call(std::string_view name, std::size_t arity, const Inferred& input, const ArgumentOf& argument) {
  const Signature signature = signature_of(fmt::format("{}/{}", name, arity));
  Invocation call{name, input, {}};
  for (std::size_t i = 0; i < arity; ++i) {
    call.arguments.push_back(argument(i, input_of_argument(signature.takes, call)));
  }
  Inferred result = signature.gives(call);
  if (signature.takes == Takes::values) {
    for (const auto& value : call.arguments) result = for_each_of(value, std::move(result));
  }
  return result;
}

}  // namespace projectgate::lint
