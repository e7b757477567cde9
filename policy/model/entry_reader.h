#pragma once

#include <optional>

#include "policy/model/entry.h"
#include "policy/model/field.h"

namespace projectgate {

enum class ListOwner { app_project, project_policy };

// The lists of an AppProject's or a ProjectPolicy's spec.
EntryLists read_entry_lists(const Field& spec, ListOwner owner);

std::optional<Mode> read_mode(const Field& field);

}  // namespace projectgate
