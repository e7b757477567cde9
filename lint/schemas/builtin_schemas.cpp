#include <algorithm>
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
KnownKind read_kind_line(BuiltinSchemas& schemas, Words words) {
  const auto name = split(words[0], '/');
  KnownKind kind{std::string(name[0]), std::string(name[1]), words[1] == "namespaced"};
  for (const auto type : words.subspan(2)) {
    const std::string version(split(type, '.')[1]);
    // A cluster serves the others only if it is told to.
    const bool is_stable = !has_text(version, "alpha") && !has_text(version, "beta");
    kind.versions.push_back({version, &type_named(schemas, type), is_stable});
  }
  if (kind.versions.empty()) kind.versions.push_back({"", &schemas.any_object});
  return kind;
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
    for (const EmbeddedFile& file : embedded::builtin_schemas()) {
      for (const auto line : split(file.text, '\n')) read_line(split(line, ' '));
    }
    any_object = {Type::object,
                  {{"apiVersion", {&types.at("string"), false}},
                   {"kind", {&types.at("string"), false}},
                   {"metadata", {&types.at("meta.v1.ObjectMeta"), false}}},
                  &types.at("any")};
  }

  void read_line(Words words) {
    if (words.size() < 2) return;
    if (words[0] == "version") version = words[1];
    if (words[0] == "kind") kinds.push_back(read_kind_line(*this, words.subspan(1)));
    if (words[0] == "outline") outlines.emplace_back(read_kind_line(*this, words.subspan(1))).is_outline = true;
    if (words[0] == "type") read_type_line(*this, words.subspan(1));
  }
};

const KnownKind* kind_among(const std::vector<KnownKind>& kinds, std::string_view group, std::string_view kind) {
  const auto found =
      std::ranges::find_if(kinds, [&](const KnownKind& each) { return each.kind == kind && each.group == group; });
  return found != kinds.end() ? &*found : nullptr;
}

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

std::vector<const Schema*> shapes_of(const KnownKind& kind) {
  std::vector<const Schema*> shapes;
  shapes.reserve(kind.versions.size());
  for (const KindVersion& version : kind.versions) shapes.push_back(version.schema);
  return shapes;
}

const KnownKind* Schemas::find(std::string_view group, std::string_view kind) const {
  return kind_among(kinds_, group, kind);
}

const KnownKind* Schemas::find_or_outline(std::string_view group, std::string_view kind) const {
  const KnownKind* known = find(group, kind);
  return known != nullptr ? known : kind_among(builtin_schemas().outlines, group, kind);
}

}  // namespace projectgate::lint
