#include "policy/model/entry_reader.h"

#include "base/text.h"
#include "policy/model/workloads.h"

namespace projectgate {
namespace {

using namespace std::string_view_literals;

constexpr std::array validation_keys = {"jq"sv, "name"sv, "message"sv, "messageJq"sv};
constexpr std::array entry_keys = {"group"sv, "kind"sv,       "name"sv,    "namespace"sv, "operations"sv,
                                   "mode"sv,  "validation"sv, "filters"sv, "preflight"sv, "selects"sv};

std::vector<Validation> read_validations(const Field& list) {
  if (list.is_written() && !list.is_set()) {
    list.report("invalid-field", "is empty; indent its rules below it, or remove it");
  }
  std::vector<Validation> validations;
  for (const Field& item : list.items()) {
    if (!item.expect_keys(validation_keys)) continue;
    validations.push_back({.name = item["name"].text(),
                           .jq = item["jq"].required("give an expression that is true or false").text("true"),
                           .message = std::string(trim(item["message"].text())),
                           .message_jq = item["messageJq"].text(),
                           .field = item.path(),
                           .where = item["jq"].where()});
  }
  return validations;
}

std::vector<Operation> read_operations(const Field& list) {
  std::vector<Operation> operations;
  const std::vector<Field> items = list.items();
  if (items.empty()) list.report("invalid-field", "names no operation, so the entry would never apply; remove it");
  for (const Field& item : items) {
    const std::string name = item.text();
    if (name == "*") {
      operations = {Operation::create, Operation::update, Operation::remove};
    } else if (const std::optional<Operation> operation = parse_operation(name)) {
      operations.push_back(*operation);
    } else {
      item.report("invalid-field", fmt::format("{} is no operation; use CREATE, UPDATE or DELETE", json_quoted(name)));
    }
  }
  return operations;
}

void read_selects(const Field& field, ListOwner owner, Entry& entry) {
  if (owner == ListOwner::app_project) {
    field["selects"].report("invalid-field",
                            "Argo CD needs a group and a kind here; move the entry to a ProjectPolicy");
  } else if (field["selects"].text() != "workloads") {
    field["selects"].report("invalid-field", "the only value is `workloads`; for other kinds, write group and kind");
  } else if (field["group"].is_written() || field["kind"].is_written()) {
    field["selects"].report("invalid-field", "stands for a group and a kind; remove those, or remove it");
  }
  entry.group = entry.kind = "*";
  entry.workloads = builtin_workloads();
}

Entry read_entry(const Field& field, ListKind list, ListOwner owner) {
  Entry entry{.field = field.path(), .where = field.where()};
  entry.extended = !is_cluster_list(list) && field["name"].is_written();
  for (const std::string_view key : {"namespace", "operations", "mode", "validation", "filters", "preflight"}) {
    entry.extended = entry.extended || field[key].is_written();
  }
  // In an entry that is all Argo CD's own, a malformed glob does what it does there: it matches nothing.
  const bool lenient = owner == ListOwner::app_project && !entry.extended;
  const auto pattern = [&](const Field& glob) { return lenient ? glob.text() : glob.glob(); };
  if (field["selects"].is_written()) {
    read_selects(field, owner, entry);
  } else {
    entry.group = pattern(field["group"].required(R"(write group: "" for the core group, or "*" for any)"));
    entry.kind = pattern(field["kind"].required(R"(name a kind, or write "*" for any)"));
  }
  entry.name = pattern(field["name"]);
  entry.namespace_name = field["namespace"].glob();
  entry.mode = read_mode(field["mode"]);
  entry.preflight = field["preflight"].boolean(true);
  if (field["validation"].is_written() && field["filters"].is_written()) {
    field["filters"].report("invalid-field", "is the older spelling of validation; put every rule under one of them");
  }
  entry.validations = read_validations(field[field["filters"].is_written() ? "filters" : "validation"]);
  if (field["operations"].is_written()) entry.operations = read_operations(field["operations"]);

  // A template's missing value would otherwise widen the entry to everything.
  for (const std::string_view key : {"name", "namespace"}) {
    if (!lenient && field[key].is_written() && (!field[key].is_set() || to_text(field[key].value()) == R"("")")) {
      field[key].report("invalid-field", "is empty; fill it in, or remove it to mean any");
    }
  }
  if (is_cluster_list(list) && !entry.namespace_name.empty()) {
    field["namespace"].report("invalid-field", "cluster-scoped objects have no namespace; remove it");
  }
  if (is_whitelist(list) && entry.mode) {
    field["mode"].report("invalid-field", "only a require or blacklist entry can have a mode of its own; remove it");
  }
  if (list == ListKind::require && entry.validations.empty() && !field["validations"].is_written()) {
    field.report("invalid-field", "has no validation, so it would require nothing; add one");
  }
  return entry;
}

}  // namespace

std::optional<Mode> read_mode(const Field& field) {
  if (!field.is_set()) return std::nullopt;
  const std::optional<Mode> mode = parse_mode(field.text("enforce"));
  if (!mode) field.report("invalid-field", "must be enforce, warn or audit");
  return mode;
}

EntryLists read_entry_lists(const Field& spec, ListOwner owner) {
  EntryLists lists;
  for (const ListKind list : all_list_kinds) {
    const Field field = spec[name_of(list)];
    if (is_requirement(list) && owner == ListOwner::app_project) continue;
    if (list == ListKind::applications) {
      Entry entry{.group = "argoproj.io", .kind = "Application", .field = field.path()};
      entry.validations = read_validations(field);
      if (entry.validations.empty()) continue;
      entry.where = field.where();
      lists[list] = {std::move(entry)};
      continue;
    }
    if (owner == ListOwner::project_policy && is_whitelist(list) && field.is_written() && !field.is_set()) {
      field.report("invalid-field", "is empty; write [] to deny all, or remove it to set no limit");
    }
    if (!field.is_set()) continue;
    std::vector<Entry>& entries = lists[list].emplace();
    for (const Field& item : field.items()) {
      if (item.expect_keys(entry_keys)) entries.push_back(read_entry(item, list, owner));
    }
  }
  return lists;
}

}  // namespace projectgate
