#include "lint/infer/jq_functions.h"

#include <map>
#include <vector>

#include "base/text.h"

namespace projectgate::lint {
namespace {

struct Invocation {
  std::string_view name;
  const Inferred& input;
  std::vector<Inferred> arguments;
};

// What the arguments are run on.
enum class Takes : std::uint8_t {
  values,    // the input; the function runs once for each of their outputs
  streams,   // the input
  elements,  // each element of the input
  chain,     // the first on the input, the second on the first's outputs
  unknown,
};

struct Signature {
  Takes takes;
  Inferred (*gives)(const Invocation&);
};

template <Schema::Type type>
Inferred typed(const Invocation& /*call*/) {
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
Inferred helper_result(const Invocation& call, std::vector<const Schema*> shapes) {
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
  static const Schema::Field part{&plain_schema(Schema::Type::string), false};
  static const Schema schema{Schema::Type::object,
                             {{"registry", part}, {"repository", part}, {"tag", part}, {"digest", part}}};
  return &schema;
}

using Signatures = std::map<std::string_view, Signature>;

// `names` are "name/arity", with spaces between them.
void declare(Signatures& table, std::string_view names, Takes takes, Inferred (*gives)(const Invocation&)) {
  for (const auto name : split(names, ' ')) table.emplace(name, Signature{takes, gives});
}

void declare_helpers(Signatures& table) {
  using Call = const Invocation&;
  declare(table, "podspec/0", Takes::values, [](Call call) { return helper_result(call, {core_type("PodSpec")}); });
  declare(table, "podtemplate/0", Takes::values, [](Call call) {
    return helper_result(call, {core_type("PodTemplateSpec"), core_type("Pod")});
  });
  declare(table, "containers/0", Takes::values, [](Call call) {
    return streamed(helper_result(call, {core_type("Container"), core_type("EphemeralContainer")}));
  });
  declare(table, "images/0 hosts/0", Takes::values,
          [](Call call) { return streamed(helper_result(call, {&plain_schema(Schema::Type::string)})); });
  declare(table, "image/0", Takes::values, [](Call call) { return helper_result(call, {image_reference()}); });
  declare(table, "quantity/0 quantity_sum/1", Takes::streams,
          [](Call /*call*/) { return Inferred{.shapes = {&plain_schema(Schema::Type::number)}, .name = "quantity"}; });
  declare(table, "in_domain/1 glob/1 changed/1", Takes::streams, typed<Schema::Type::boolean>);
}

void declare_scalar_functions(Signatures& table) {
  using Type = Schema::Type;
  declare(table, "not/0 any/0 all/0 has/1 in/1 inside/1 contains/1 startswith/1 endswith/1 test/1 test/2",
          Takes::values, typed<Type::boolean>);
  declare(table, "isempty/1 IN/1 IN/2", Takes::streams, typed<Type::boolean>);
  declare(table, "any/1 all/1", Takes::elements, typed<Type::boolean>);
  declare(table, "any/2 all/2", Takes::chain, typed<Type::boolean>);
  declare(table, "length/0 utf8bytelength/0 tonumber/0 floor/0 ceil/0 round/0 fromdate/0 fromdateiso8601/0",
          Takes::values, typed<Type::number>);
  declare(table, "type/0 tostring/0 tojson/0 ascii_downcase/0 ascii_upcase/0 join/1", Takes::values,
          typed<Type::string>);
  declare(table, "ltrimstr/1 rtrimstr/1 index/1 rindex/1 capture/1 match/1", Takes::values, typed<Type::any>);
}

void declare_collection_functions(Signatures& table) {
  using Call = const Invocation&;
  declare(table, "split/1 split/2", Takes::values, [](Call) { return array_of(value_of_type(Schema::Type::string)); });
  declare(table, "keys/0 keys_unsorted/0 to_entries/0", Takes::values, typed<Schema::Type::array>);
  declare(table, "map/1", Takes::elements, [](Call call) { return array_of(call.arguments[0]); });
  declare(table, "sort/0 unique/0 sort_by/1 unique_by/1", Takes::elements, [](Call call) { return call.input; });
  declare(table, "first/0 last/0 min/0 max/0 min_by/1 max_by/1", Takes::elements,
          [](Call call) { return element_of(call.input); });
}

void declare_stream_functions(Signatures& table) {
  using Call = const Invocation&;
  declare(table, "select/1", Takes::values, [](Call call) { return thinned(call.input); });
  declare(table, "values/0", Takes::values, [](Call call) {
    Inferred value = thinned(call.input);
    value.optional = false;
    return value;
  });
  declare(table, "empty/0", Takes::values, [](Call) { return thinned(no_value()); });
  declare(table, "error/0 error/1", Takes::streams, [](Call) { return no_value(); });
  declare(table, "first/1 last/1 nth/2", Takes::streams, [](Call call) {
    Inferred value = call.arguments.back();
    value.several = false;
    return value;
  });
  declare(table, "limit/2", Takes::streams, [](Call call) { return one_of(call.arguments.back()); });
  declare(table, "range/1 range/2 range/3 recurse/0 paths/0 leaf_paths/0 splits/1 scan/1", Takes::values,
          [](Call) { return streamed({}); });
}

const Signatures& signatures() {
  static const Signatures table = [] {
    Signatures all;
    declare_helpers(all);
    declare_scalar_functions(all);
    declare_collection_functions(all);
    declare_stream_functions(all);
    return all;
  }();
  return table;
}

Inferred input_of_argument(Takes takes, const Invocation& call) {
  if (takes == Takes::unknown) return {};
  if (takes == Takes::elements) return element_of(call.input);
  if (takes == Takes::chain && !call.arguments.empty()) return one_of(call.arguments.back());
  return call.input;
}

}  // namespace

Inferred result_of_call(std::string_view name, std::size_t arity, const Inferred& input, const ArgumentOf& argument) {
  const auto known = signatures().find(fmt::format("{}/{}", name, arity));
  const Signature signature =
      known == signatures().end() ? Signature{Takes::unknown, typed<Schema::Type::any>} : known->second;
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
