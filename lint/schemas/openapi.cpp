#include <utility>

#include "base/ranges.h"
#include "lint/schemas/schema.h"

namespace projectgate::lint {
namespace {

// Turns OpenAPI schemas into ours. What it does not understand may hold anything.
class OpenApiReader {
 public:
  explicit OpenApiReader(std::deque<Schema>& nodes) : nodes_(nodes) {}

  // Every name gets its node first, so that references, circular ones too, are plain look-ups.
  void define(const JsonView& definitions) {
    const auto members = definitions.members();
    for (const auto& [name, definition] : members) named_[name] = &nodes_.emplace_back();
    for (const auto& [name, definition] : members) {
      *named_[name] = name.ends_with(".resource.Quantity") ? Schema{Schema::Type::quantity} : shape_of(definition);
    }
  }

  // A whole object. A CRD need not spell out the fields that every object has.
  const Schema* read_object(const JsonView& node) {
    Schema schema = shape_of(node);
    if (schema.type != Schema::Type::object) return &builtin_schemas().any_object;
    add_object_fields(schema);
    return &nodes_.emplace_back(std::move(schema));
  }

 private:
  static void add_object_fields(Schema& schema) {
    for (const auto& [name, field] : builtin_schemas().any_object.fields) schema.fields[name] = field;
  }

  const Schema* read(const JsonView& node) {
    const auto reference = node["$ref"].text();
    if (reference.empty()) return &nodes_.emplace_back(shape_of(node));
    const auto found = named_.find(reference.substr(reference.rfind('/') + 1));
    return found == named_.end() ? &plain_schema(Schema::Type::any) : found->second;
  }

  Schema shape_of(const JsonView& node) {
    if (node["x-kubernetes-int-or-string"].is_true() || node["format"].text() == "int-or-string") {
      // The pattern is all that marks a quantity in a CRD.
      const bool is_quantity = node["pattern"].text().find("[KMGTPE]i") != std::string_view::npos;
      return {is_quantity ? Schema::Type::quantity : Schema::Type::any};
    }
    const auto type = node["type"].text();
    if (type == "string") return {Schema::Type::string};
    if (type == "boolean") return {Schema::Type::boolean};
    if (type == "integer" || type == "number") return {Schema::Type::number};
    if (type == "array") return {Schema::Type::array, {}, read(node["items"])};
    const bool has_fields = node["properties"].is_object() || node["additionalProperties"].is_object();
    return has_fields ? object_shape_of(node) : Schema{};
  }

  Schema object_shape_of(const JsonView& node) {
    Schema schema{Schema::Type::object};
    for (const auto& [name, property] : node["properties"].members()) {
      schema.fields.emplace(name, Schema::Field{read(property), property["default"].is_null()});
    }
    for (const auto& name : node["required"].items()) {
      const auto field = schema.fields.find(name.text());
      if (field != schema.fields.end()) field->second.optional = false;
    }
    if (node["x-kubernetes-embedded-resource"].is_true()) add_object_fields(schema);
    const JsonView others = node["additionalProperties"];
    if (others.is_object() || others.is_true() || node["x-kubernetes-preserve-unknown-fields"].is_true()) {
      schema.element = read(others);
    }
    return schema;
  }

  std::deque<Schema>& nodes_;
  std::map<std::string_view, Schema*> named_;
};

using KindsByName = std::map<std::pair<std::string_view, std::string_view>, KnownKind>;

// The kinds that can be written. Only their paths tell their scope.
KindsByName writable_kinds(const JsonView& paths) {
  KindsByName kinds;
  for (const auto& [path, operations] : paths.members()) {
    for (const auto* method : {"post", "put"}) {
      const JsonView name = operations[method]["x-kubernetes-group-version-kind"];
      if (name.is_null()) continue;
      kinds.try_emplace({name["group"].text(), name["kind"].text()},
                        KnownKind{std::string(name["group"].text()), std::string(name["kind"].text()),
                                  has_text(path, "{namespace}")});
    }
  }
  return kinds;
}

}  // namespace

void Schemas::put(KnownKind kind) {
  if (kind.versions.empty()) kind.versions.push_back({"", &builtin_schemas().any_object});
  std::erase_if(kinds_, [&](const KnownKind& known) { return known.kind == kind.kind && known.group == kind.group; });
  kinds_.push_back(std::move(kind));
}

void Schemas::add_crd(const JsonView& object) {
  const JsonView spec = object["spec"];
  KnownKind kind{std::string(spec["group"].text()), std::string(spec["names"]["kind"].text()),
                 spec["scope"].text() != "Cluster"};
  if (kind.group.empty() || kind.kind.empty()) return;
  OpenApiReader reader(nodes_);
  for (const auto& version : spec["versions"].items()) {
    kind.versions.push_back({std::string(version["name"].text()),
                             reader.read_object(version["schema"]["openAPIV3Schema"]), version["served"].is_true()});
  }
  put(std::move(kind));
}

void Schemas::add_cluster(const JsonView& openapi) {
  OpenApiReader reader(nodes_);
  reader.define(openapi["definitions"]);
  KindsByName kinds = writable_kinds(openapi["paths"]);
  for (const auto& [type, definition] : openapi["definitions"].members()) {
    for (const auto& name : definition["x-kubernetes-group-version-kind"].items()) {
      const auto kind = kinds.find({name["group"].text(), name["kind"].text()});
      if (kind == kinds.end()) continue;
      kind->second.versions.push_back({std::string(name["version"].text()), reader.read_object(definition)});
    }
  }
  for (auto& [name, kind] : kinds) put(std::move(kind));
  knows_cluster_ = true;
}

}  // namespace projectgate::lint
