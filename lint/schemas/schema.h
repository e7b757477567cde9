#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json_view.h"

namespace projectgate::lint {

// The shape of a value: field names and types, and nothing else.
struct Schema {
  enum class Type : std::uint8_t { any, null, boolean, number, string, quantity, array, object };
  struct Field {
    const Schema* schema;
    bool optional = true;
  };

  Type type = Type::any;
  std::map<std::string, Field, std::less<>> fields = {};
  // Of an array's items, or of an object's other fields. Null for an object that has no others.
  const Schema* element = nullptr;
};

// A value of that type, of which no more is known.
const Schema& plain_schema(Schema::Type type);

struct KindVersion {
  std::string name;  // "v1"
  const Schema* schema;
  bool is_served = true;
};

struct KnownKind {
  std::string group;
  std::string kind;
  bool namespaced = true;
  std::vector<KindVersion> versions = {};
  bool is_outline = false;  // the schema is ours, and the release in a cluster may have more fields
};

// One for each version.
std::vector<const Schema*> shapes_of(const KnownKind& kind);

// The API of one release of Kubernetes. Read at first use.
struct BuiltinSchemas {
  std::string version;
  std::vector<KnownKind> kinds;
  std::vector<KnownKind> outlines;  // of Argo's kinds
  std::map<std::string, Schema, std::less<>> types;
  Schema any_object;  // has apiVersion, kind and metadata, and may have anything else
};
const BuiltinSchemas& builtin_schemas();

// The kinds that lint knows: the built-in ones, and those added here, which replace them.
class Schemas {
 public:
  Schemas() : kinds_(builtin_schemas().kinds) {}
  Schemas(const Schemas&) = delete;

  // Does nothing unless `object` is a CustomResourceDefinition.
  void add_crd(const JsonView& object);
  // An API server's /openapi/v2.
  void add_cluster(const JsonView& openapi);

  const std::vector<KnownKind>& kinds() const { return kinds_; }
  // Null if it is not known.
  const KnownKind* find(std::string_view group, std::string_view kind) const;
  const KnownKind* find_or_outline(std::string_view group, std::string_view kind) const;
  bool knows_cluster() const { return knows_cluster_; }

 private:
  void put(KnownKind kind);

  std::vector<KnownKind> kinds_;
  std::deque<Schema> nodes_;
  bool knows_cluster_ = false;
};

}  // namespace projectgate::lint
