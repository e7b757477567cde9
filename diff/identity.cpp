#include "diff/identity.h"

#include <nlohmann/json.hpp>

namespace projectgate::diff {

Result<ObjectsByIdentity> identify(const std::vector<Document>& manifests, const Scopes& scopes,
                                   const std::string& default_namespace, std::vector<std::string>& warnings) {
  ObjectsByIdentity objects;
  std::map<ObjectIdentity, int> generated;
  for (const auto& manifest : manifests) {
    const Json& object = manifest.value();
    const std::string group(group_of(api_version_in(object)));
    const std::string kind = kind_in(object);
    std::string namespace_name = namespace_in(object);
    if (namespace_name.empty()) namespace_name = default_namespace;
    if (!scopes.is_namespaced(group, kind).value_or(true)) namespace_name.clear();

    ObjectIdentity identity = {namespace_name, kind, group, name_in(object)};
    if (identity.name.empty()) {
      identity.name = text_at(object, {"metadata", "generateName"});
      if (identity.name.empty()) return fail_at(manifest.where, "a {} has no string as metadata.name", kind);
      identity.count = ++generated[identity];
    }
    if (!objects.insert_or_assign(identity, manifest).second) {
      warnings.push_back(describe(identity.key()) + " is rendered more than once; the last one counts");
    }
  }
  return objects;
}

}  // namespace projectgate::diff
