#include "lua/actions/action.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>

#include "base/compare/object_diff.h"
#include "base/compare/secret_mask.h"
#include "base/text.h"
#include "cli/flags/request_flags.h"
#include "cli/flags/script_flags.h"
#include "cli/output/terminal.h"
#include "lua/actions/discovery.h"
#include "policy/offline/manifest_requests.h"

namespace projectgate::cli {
namespace {

struct ActionFlags {
  std::string name;
  std::vector<std::string> params;
  bool apply = false;
  ScriptFlags script;
  RequestFlags request;
};

std::string format_offered_actions(const std::vector<lua::OfferedAction>& actions) {
  std::vector<std::array<std::string, 4>> rows = {{"NAME", "DISABLED", "PARAMS", "DISPLAY NAME"}};
  for (const lua::OfferedAction& action : actions) {
    rows.push_back({printable(action.name), action.disabled ? "true" : "false", printable(join(action.params, ",")),
                    printable(action.display_name)});
  }
  std::array<std::size_t, 3> widths{};
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size() + 2);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line =
        fmt::format("{:{}}{:{}}{:{}}{}", row[0], widths[0], row[1], widths[1], row[2], widths[2], row[3]);
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

Result<Exit> list_actions(const ActionFlags& flags) {
  const ScriptSubject subject = TRY(load_subject(flags.script, flags.request.target.namespace_name));
  lua::Runner runner;
  const auto actions = TRY(lua::discover_actions(runner, subject.catalog, subject.object.value(), subject.options));
  if (flags.script.output == "json") {
    Json listed = Json::array();
    for (const lua::OfferedAction& action : actions) listed.push_back(lua::to_json(action));
    print_json({{"actions", listed}});
  } else if (actions.empty()) {
    print_note(fmt::format("no action is offered for this {}", lua::kind_key(subject.object.value())));
  } else {
    print(format_offered_actions(actions));
  }
  return Exit::success;
}

Result<lua::Params> parse_action_params(const std::vector<std::string>& assignments) {
  lua::Params params;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) return fail("--param takes NAME=VALUE, such as replicas=3");
    params[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return params;
}

// Argo CD's API runs an action whatever discovery says of it, so neither a "disabled" nor an error stops us.
void warn_if_disabled(lua::Runner& runner, const ScriptSubject& subject, const std::string& name) {
  const auto offered =
      lua::discover_actions(runner, subject.catalog, subject.object.value(), {.libraries = subject.options.libraries});
  if (offered &&
      std::ranges::any_of(*offered, [&](const auto& action) { return action.name == name && action.disabled; })) {
    print_warning(fmt::format("{} is disabled for this object: Argo CD's UI would not offer it", name));
  }
}

Json writes_as_json(const std::vector<lua::Write>& writes, bool applying) {
  Json operations = Json::array();
  for (const lua::Write& write : writes) {
    operations.push_back({{"operation", lua::name_of(write.operation)},
                          {"resource", mask_secret(*write.after)},
                          {"allowed", write.allowed},
                          {"findings", to_json(write.findings)}});
    if (applying) operations.back()["applied"] = write.applied;
  }
  return {{"allowed", lua::all_allowed(writes)}, {"operations", operations}};
}

std::string format_write(const lua::Write& write, bool gated) {
  const std::string verdict = !write.allowed  ? paint(Colour::red, "denied")
                              : write.applied ? paint(Colour::green, "applied")
                              : gated         ? paint(Colour::green, "allowed")
                                              : paint(Colour::yellow, "ungated");
  std::string text = fmt::format("{}: {}\n{}", printable(write.label()), verdict, format_findings(write.findings));
  const std::string diff = diff_objects(*write.before, *write.after, printable(write.title));
  if (diff.empty() && write.allowed) return text + "  no change\n";
  for (const std::string_view line : split(diff, '\n')) {
    if (line.empty()) continue;
    text += line[0] == '+' ? paint(Colour::green, line) : line[0] == '-' ? paint(Colour::red, line) : std::string(line);
    text += '\n';
  }
  return text;
}

Result<void> note_action_assumptions(Target target, const ScriptSubject& subject, std::span<const Document> inventory,
                                     Snapshot policies) {
  const Candidate candidate = TRY(choose_candidate(target, policies));
  if (subject.cluster) {
    target.inventory_paths = {"the cluster"};
  } else if (target.namespace_name.empty() && namespace_in(subject.object.value()).empty()) {
    const ManifestWrites writes{.manifests = {&subject.object, 1}, .inventory = inventory};
    const ManifestRequests made = TRY(requests_for(writes, target, candidate, policies));
    for (const Error& assumption : made.assumptions) print_note(describe(assumption));
  }
  for (const std::string& gap : context_gaps(target, candidate, policies)) print_note(gap);
  return {};
}

Result<lua::ActionGate> gate_for(const ActionFlags& flags, const ScriptSubject& subject) {
  const Target& target = flags.request.target;
  const Json& source = subject.object.value();
  if (!target.inventory_paths.empty() && (subject.cluster || flags.request.policy_paths.empty())) {
    return fail("--inventory goes with -p and an object from a file; for a live object, rules read its cluster");
  }
  std::optional<Snapshot> policies;
  if (!flags.request.policy_paths.empty()) {
    policies = TRY(load_policies(flags.request.policy_paths, {.argocd_namespace = flags.script.argocd_namespace}));
  } else if (!subject.cluster) {
    if (!target.project.empty() || !target.app.empty())
      return fail("--project and --app need -p, with the files that define them");
    print_note("no -p was given, so the action runs ungated: no project has judged its output");
  }
  const std::vector<Document> inventory = TRY(read_inventory_files(target.inventory_paths));
  if (policies) TRY(note_action_assumptions(target, subject, inventory, *policies));
  return lua::open_gate(source, target, policies, inventory, subject.cluster ? &*subject.cluster : nullptr,
                        or_default_namespace(flags.script.argocd_namespace));
}

Result<Exit> run_named_action(const ActionFlags& flags) {
  const lua::Params params = TRY(parse_action_params(flags.params));
  const ScriptSubject subject = TRY(load_subject(flags.script, flags.request.target.namespace_name));
  if (flags.apply && !subject.cluster) return fail("--apply needs a live object: give KIND/NAME instead of a file");
  const Json& source = subject.object.value();
  const lua::Script script = TRY(lua::find_action_script(subject.catalog, source, flags.name));
  const lua::ActionGate gate = TRY(gate_for(flags, subject));

  lua::Runner runner;
  const auto outputs = TRY(lua::run_action(runner, script, source, params, subject.options));
  warn_if_disabled(runner, subject, flags.name);
  std::vector<lua::Write> writes = TRY(lua::gate_outputs(gate, source, outputs));
  Result<void> applied;
  if (flags.apply && subject.cluster) {
    if (lua::all_allowed(writes)) TRY(lua::dry_run_writes(*subject.cluster, gate, source, writes));
    if (lua::all_allowed(writes)) applied = lua::apply_writes(*subject.cluster, source, writes);
  }

  for (lua::Write& write : writes) lua::mask_values_of(source, write);
  if (flags.script.output == "json") {
    print_json(writes_as_json(writes, flags.apply));
  } else {
    for (const lua::Write& write : writes) print(format_write(write, gate.snapshot.has_value()));
  }
  if (writes.empty()) print_note("the action has no output");
  if (flags.apply && !lua::all_allowed(writes)) print_note("an output was denied, so nothing was applied");
  if (!applied) std::fputs(fmt::format("error: {}\n", applied.error().message).c_str(), stderr);
  return applied && lua::all_allowed(writes) ? Exit::success : Exit::failure;
}

void define_action(Command& command) {
  Command& list = command.subcommand("list", "List the actions that an object offers");
  ActionFlags& list_flags = list.runs(list_actions);
  add_script_flags(list, list_flags.script);
  list.flag("-n,--namespace", list_flags.request.target.namespace_name, "The namespace of KIND/NAME");

  Command& run = command.subcommand("run", "Run an action, and judge what it would write");
  ActionFlags& flags = run.runs(run_named_action);
  run.flag("name", flags.name, "The action, as `action list` names it").required();
  add_script_flags(run, flags.script);
  run.flag("--param", flags.params, "NAME=VALUE, for the script's actionParams");
  run.flag("--apply", flags.apply, "Write to the cluster, once every output has passed the gate and a dry run");
  add_target_flags(run, flags.request);
  for (Flag& flag : run.flags) {
    if (flag.names.starts_with("-n,")) flag.help = "The namespace of KIND/NAME, or of a file's object that names none";
  }
}

const CommandRegistration action_command("action", "List and run Lua resource actions", define_action);

}  // namespace
}  // namespace projectgate::cli
