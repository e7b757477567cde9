#include "lint/variables.h"

#include "base/text.h"

namespace projectgate::lint {

Variables::Variables(const Schemas& schemas, std::span<const Lookup> lookups) {
  using Type = Schema::Type;
  const Schema::Field text{&plain_schema(Type::string), false};
  shapes_["$cluster"] = {&nodes_.emplace_back(Schema{Type::object, {{"server", text}, {"name", text}}})};
  holdings_["$cluster"] = {"the destination"};
  shapes_["$namespaceObject"] = shapes_of(*schemas.find("", "Namespace"));
  holdings_["$namespaceObject"] = {"Namespace"};
  add_metadata_and_spec("$application", *schemas.find_or_outline("argoproj.io", "Application"));
  add_metadata_and_spec("$appProject", *schemas.find_or_outline("argoproj.io", "AppProject"));

  std::vector<Schema*> all;
  for (const Lookup& lookup : lookups) {
    const KnownKind* kind = schemas.find_or_outline(lookup.of.group, lookup.of.kind);
    const auto versions = kind != nullptr ? shapes_of(*kind) : std::vector{&builtin_schemas().any_object};
    // The items may be of any version, and a field has one schema, so each version goes into a shape of its own.
    for (std::size_t i = 0; i < versions.size(); ++i) {
      if (i == all.size()) all.push_back(&nodes_.emplace_back(Schema{Type::object}));
      all[i]->fields[lookup.name] = {&nodes_.emplace_back(Schema{Type::array, {}, versions[i]}), false};
    }
    holdings_["$lookups." + lookup.name] = {lookup.of.kind, kind != nullptr && kind->is_outline};
  }
  if (!all.empty()) shapes_["$lookups"] = {all.begin(), all.end()};
}

void Variables::add_metadata_and_spec(const std::string& name, const KnownKind& kind) {
  for (const Schema* whole : shapes_of(kind)) {
    Schema& part = nodes_.emplace_back(Schema{Schema::Type::object});
    for (const char* key : {"metadata", "spec"}) {
      const auto field = whole->fields.find(key);
      part.fields[key] = {field != whole->fields.end() ? field->second.schema : &plain_schema(Schema::Type::any),
                          false};
    }
    shapes_[name].push_back(&part);
  }
  holdings_[name] = {fmt::format("the metadata and spec of an {}", kind.kind), kind.is_outline};
}

const Variables::Holding* Variables::holding_of(const Inferred& value) const {
  const Inferred* named = &value;
  while (named->path.empty() && named->parent) named = named->parent.get();
  const std::string& path = named->path;
  const std::size_t from = path.starts_with("$lookups.") ? path.find('.') + 1 : 0;
  const auto found = holdings_.find(path.substr(0, path.find_first_of(".[ ", from)));
  return found != holdings_.end() ? &found->second : nullptr;
}

}  // namespace projectgate::lint
