#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json_view.h"
#include "lint/schemas/schema.h"

namespace projectgate::lint {

// What is known of an expression's outputs without running it. By default: one value, which may be anything.
struct Inferred {
  std::vector<const Schema*> shapes = {&plain_schema(Schema::Type::any)};  // it has one of these
  std::string path = {};  // an expression that gives it; empty if it is computed
  std::string name = {};  // the last field or helper in that path
  std::shared_ptr<const Inferred> parent = {};
  std::shared_ptr<const Inferred> element = {};  // of an array that the rule builds
  std::vector<std::string> texts = {};           // strings that it may be, from the rule or its params
  JsonView constant = {};                        // the part of `$params` that it is
  std::vector<JsonView> samples = {};            // if it is an item of a list in `$params`: each that it may be
  bool optional = false;                         // it is a field that an object may lack
  bool may_be_absent = false;                    // the same goes for it or for a field on the way to it
  bool several = false;                          // there may be more outputs than one
  bool filtered = false;                         // there may be none, on account of `select` or `empty`
  bool assigned = false;                         // it is what `=` gives

  // Whether it is sure to be of that type, unless it is null.
  bool is(Schema::Type type) const;
  bool may_be(Schema::Type type) const;
  // "`.spec.replicas`", or "the value".
  std::string quoted() const;
};

// By name, with its `$`.
using VariableShapes = std::map<std::string, std::vector<const Schema*>>;

Inferred value_of_type(Schema::Type type);
Inferred array_of(Inferred element);
// What `error` and `empty` give.
Inferred no_value();
Inferred either(const Inferred& one, const Inferred& other);
// `value`, with as many outputs as it has when it is run once for each of `source`'s.
Inferred for_each_of(const Inferred& source, Inferred value);
// One of `value`'s outputs.
Inferred one_of(Inferred value);

// Whether it is sure that `value` has no such field.
bool lacks_field(const Inferred& value, std::string_view name);
// Whether `value` is a part of `$params` that, as they are set now, has no such field.
bool param_lacks_field(const Inferred& value, std::string_view name);
// Whether the schema of `value`, or the params, name the field.
bool declares(const Inferred& value, std::string_view name);
Inferred field_of(const Inferred& value, std::string_view name);
// One item of an array or one field of an object. `subscript` is how the path goes on: "[]", "[0]", or "" if unknown.
Inferred element_of(const Inferred& value, std::string_view subscript = "[]");

// How jq spells the field `name` of `path`.
std::string path_to_field(std::string_view path, std::string_view name);

}  // namespace projectgate::lint
