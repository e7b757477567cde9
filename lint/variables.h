#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "lint/infer/inferred.h"
#include "policy/model/lookup.h"

namespace projectgate::lint {

// The shapes of $cluster, $application, $appProject, $namespaceObject and one policy's $lookups.
class Variables {
 public:
  // What a variable, or one lookup, holds.
  struct Holding {
    std::string noun;
    bool is_outline = false;  // see KnownKind
  };

  Variables(const Schemas& schemas, std::span<const Lookup> lookups);
  Variables(const Variables&) = delete;

  const VariableShapes& shapes() const { return shapes_; }
  // Null unless `value` is a part of one of them.
  const Holding* holding_of(const Inferred& value) const;

 private:
  void add_metadata_and_spec(const std::string& name, const KnownKind& kind);

  std::deque<Schema> nodes_;
  VariableShapes shapes_;
  std::map<std::string, Holding> holdings_;  // by path
};

}  // namespace projectgate::lint
