#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/model/lookup.h"

namespace projectgate {

// What rules read of one object.
struct KeptObject {
  std::string namespace_name;
  std::string name;
  std::string text = {};  // JSON
  std::vector<std::string> keys = {};
  std::string error = {};   // why there is no telling what it holds, or which keys it has
  std::size_t dropped = 0;  // the memory that it would take, if it was dropped for lack of room
};
using SharedObject = std::shared_ptr<const KeptObject>;
using KeptObjects = std::vector<SharedObject>;

// Which objects of a table. What is left out sets no limit.
struct ObjectFilter {
  std::optional<std::string> namespace_name = {};  // an object that has no namespace is in every one
  std::optional<std::vector<std::string>> keys = {};
  std::optional<std::string> name = {};  // goes with `namespace_name`
};

// The outputs of a lookup's key on the request's object, as JSON texts, without null.
Result<std::vector<std::string>> keys_of(const Request& request, const Rule& key, RuleEngine& engine,
                                         const JqBudget& budget);

// `object` has its apiVersion and kind. Gives `before`, which may be null, if that still holds, and so runs no jq.
SharedObject keep_object(const JsonView& object, const ObjectSource& source, RuleEngine& engine,
                         const SharedObject& before = {});

// For an object whose key failed. Null if it fails again.
SharedObject with_keys_again(const KeptObject& failed, const ObjectSource& source, RuleEngine& engine);

// The objects of one ObjectSource, by name and by key.
class ObjectTable {
 public:
  // More than a lookup may give, since an overlay may yet take some away.
  static constexpr std::size_t most_found = 2 * limits::lookup_objects;

  // Adds or replaces. Past limits::lookup_memory, objects of the largest namespace are kept as errors.
  void put(SharedObject object);
  void erase(std::string_view namespace_name, std::string_view name);

  // Null if there is none.
  SharedObject at(std::string_view namespace_name, std::string_view name) const;
  // In no order. One with an error may have any key. It stops once it has more than `most_found`.
  KeptObjects find(const ObjectFilter& filter) const;
  // One of the objects with an error, or null.
  SharedObject any_error() const;
  // The objects whose key failed. Each still has its text.
  KeptObjects with_failed_keys() const;
  // Whether objects were dropped, and would all fit now.
  bool has_room_again() const { return dropped_bytes_ > 0 && bytes_ + dropped_bytes_ <= limits::lookup_memory; }

 private:
  using Name = std::pair<std::string_view, std::string_view>;  // views of the object's own namespace and name
  using ByName = std::map<Name, SharedObject>;

  void insert(SharedObject object);
  void drop_namespace(const std::string& namespace_name);

  ByName by_name_;
  ByName errors_;
  std::map<std::pair<std::string_view, Name>, SharedObject> by_key_;
  std::size_t bytes_ = 0;
  std::size_t dropped_bytes_ = 0;
  std::map<std::string, std::size_t, std::less<>> bytes_by_namespace_;  // of the objects that are not dropped
};

}  // namespace projectgate
