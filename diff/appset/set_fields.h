#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json/json.h"

// Reading an ApplicationSet that no API server has checked. An "entry" is an item of a list of `generators`.
namespace projectgate::diff {

// The types of the fields that are read, and how generators are nested.
Result<void> check_application_set(const Json& application_set);
// The types of those fields of a generated Application that check_spec() leaves out.
Result<void> check_generated(const Json& application);

// The keys of an entry that name a generator. Only an entry at the top may have several.
std::vector<std::string> generator_kinds(const Json& entry);
bool is_combining(std::string_view kind);
bool needs_argocd(std::string_view kind);

// Visits the generators of an entry, at any depth, that are neither matrix nor merge.
void for_each_generator(Json& entry, const std::function<void(const std::string& kind, Json& generator)>& visit);

}  // namespace projectgate::diff
