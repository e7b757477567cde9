#include <span>

#include "base/embedded.h"
#include "base/text.h"
#include "lint/schemas/schema.h"

namespace projectgate::lint {
namespace {

using Words = std::span<const std::string_view>;

// "string", "[]core.v1.Container" or "{}quantity". A named type may be used before its own line fills it in.
Schema& type_named(BuiltinSchemas& schemas, std::string_view name) {
  const auto [place, is_new] = schemas.types.try_emplace(std::string(name), Schema{Schema::Type::object});
  Schema& schema = place->second;
  if (is_new && (name.starts_with("[]") || name.starts_with("{}"))) {
    if (name.starts_with("[]")) schema.type = Schema::Type::array;
    schema.element = &type_named(schemas, name.substr(2));
  }
  return schema;
}

// GROUP/KIND SCOPE TYPE...
void read_kind_line(BuiltinSchemas& schemas, Words words) {
  const auto name = split(words[0], '/');
  KnownKind kind{std::string(name[0]), std::string(name[1]), words[1] == "namespaced"};
  for (const auto type : words.subspan(2)) kind.versions.push_back(&type_named(schemas, type));
  if (kind.versions.empty()) kind.versions.push_back(&schemas.any_object);
  schemas.kinds.push_back(std::move(kind));
}

// NAME FIELD:TYPE[!]...
void read_type_line(BuiltinSchemas& schemas, Words words) {
  Schema& schema = type_named(schemas, words[0]);
  for (auto field : words.subspan(1)) {
    const bool required = field.ends_with('!');
    if (required) field.remove_suffix(1);
    const auto halves = split(field, ':');
    schema.fields.emplace(halves[0], Schema::Field{&type_named(schemas, halves[1]), !required});
  }
}

struct LoadedSchemas : BuiltinSchemas {
  LoadedSchemas() {
    using Type = Schema::Type;
    types = {{"any", {Type::any}},
             {"boolean", {Type::boolean}},
             {"number", {Type::number}},
             {"string", {Type::string}},
             {"quantity", {Type::quantity}}};
    for (const auto line : split(embedded::builtin_schemas().front().text, '\n')) {
      const auto words = split(line, ' ');
      if (words.size() < 2) continue;
      if (words[0] == "version") version = words[1];
      if (words[0] == "kind") read_kind_line(*this, Words(words).subspan(1));
      if (words[0] == "type") read_type_line(*this, Words(words).subspan(1));
    }
    any_object = {Type::object,
                  {{"apiVersion", {&types.at("string"), false}},
                   {"kind", {&types.at("string"), false}},
                   {"metadata", {&types.at("meta.v1.ObjectMeta"), false}}},
                  &types.at("any")};
  }
};

}  // namespace

const Schema& plain_schema(Schema::Type type) {
  using Type = Schema::Type;
  static const Schema any;
  static const std::map<Type, Schema> plain = {{Type::null, {Type::null}},
                                               {Type::boolean, {Type::boolean}},
                                               {Type::number, {Type::number}},
                                               {Type::string, {Type::string}},
                                               {Type::quantity, {Type::quantity}},
                                               {Type::array, {Type::array, {}, &any}},
                                               {Type::object, {Type::object, {}, &any}}};
  return type == Type::any ? any : plain.at(type);
}

const BuiltinSchemas& builtin_schemas() {
  static const LoadedSchemas schemas;
  return schemas;
}

}  // namespace projectgate::lint
