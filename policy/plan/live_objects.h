#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "base/json/json_view.h"
#include "policy/request.h"

namespace projectgate {

// What is known of a sync's destination: the objects of the Application's last comparison, with Secrets masked.
class LiveObjects {
 public:
  // `json` is "null" for an object that does not exist. One that `is_rendered` was made from a manifest, and so has no
  // managedFields and nothing that others have set.
  void add(const ObjectKey& key, std::string json, bool is_rendered = false);
  bool is_rendered(const ObjectKey& key) const;

  // Null if the object does not exist; nothing if that is unknown.
  std::optional<JsonView> find(const ObjectKey& key) const;
  // Going by the objects of the kind.
  std::optional<bool> is_namespaced(std::string_view group, std::string_view kind) const;

  // Calls `visit` with each object that exists, until it says false.
  void for_each(const auto& visit) const {
    for (const auto& [key, json] : objects_) {
      const JsonView object = JsonView::parse(json).value_or(JsonView());
      if (object.is_object() && !visit(object)) return;
    }
  }

 private:
  using Name = std::tuple<std::string, std::string, std::string, std::string>;  // group, kind, namespace and name

  std::map<Name, std::string> objects_;
  std::set<Name> rendered_;
};

}  // namespace projectgate
