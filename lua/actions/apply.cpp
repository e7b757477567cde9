#include "lua/actions/apply.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "base/text.h"
#include "lua/actions/merge_patch.h"

namespace projectgate::lua {
namespace {

// One request to the API server.
struct Step {
  Output::Kind kind;
  kube::Ref ref;
  Json body;
  std::string label;
};

// The requests that make a write. A patch starts from `before`; as in Argo CD, its status goes first.
Result<std::vector<Step>> steps_of(const ApplyTarget& target, const Write& write, const Json& before) {
  const kube::ServedResource served = TRY(target.discovery.for_object(*write.after));
  kube::Ref ref{served.resource, write.namespace_name};
  if (write.operation == Output::Kind::create)
    return std::vector{Step{write.operation, ref, *write.after, write.label()}};

  ref.name = name_in(before);
  Json changes = merge_patch_between(before, *write.after);
  std::vector<Step> steps;
  if (changes.contains("status") && served.has_subresource("status")) {
    steps.push_back({write.operation, ref, Json{{"status", changes["status"]}}, write.label() + " (status)"});
    steps.back().ref.subresource = "status";
    changes.erase("status");
  }
  if (!changes.empty()) steps.push_back({write.operation, ref, std::move(changes), write.label()});
  return steps;
}

// `version` is the source object's resourceVersion, which a patch must meet and then moves on.
kube::ApiResult<Json> send_step(const kube::Client& client, Step step, std::string& version, bool dry_run) {
  if (step.kind == Output::Kind::create) return client.create(step.ref, step.body, {.dry_run = dry_run});
  step.body["metadata"]["resourceVersion"] = version;
  Json stored = TRY(client.patch(step.ref, kube::PatchType::merge, step.body, {.dry_run = dry_run}));
  if (!dry_run) version = text_at(stored, {"metadata", "resourceVersion"});
  return stored;
}

std::string explain_refusal(const kube::ApiError& error, const Step& step, const Json& source) {
  const bool conflict = error.status == 409 && step.kind == Output::Kind::patch;
  return SecretMask(step.body).applied_to(SecretMask(source).applied_to(error.message)) +
         (conflict ? " (it changed after it was read)" : "");
}

}  // namespace

Result<void> dry_run_writes(const ApplyTarget& target, const ActionGate& gate, const Json& source,
                            std::span<Write> writes) {
  std::string version = text_at(source, {"metadata", "resourceVersion"});
  for (Write& write : writes) {
    // A dry run stores nothing, so each patch carries those before it.
    const auto steps = steps_of(target, write, source);
    if (!steps) {
      write.refuse("dry-run", steps.error().message);
      continue;
    }
    for (const Step& step : *steps) {
      const auto stored = send_step(target.client, step, version, true);
      if (!stored && stored.error().status == 0) return fail("{}; nothing was applied", stored.error().message);
      if (!stored) {
        write.refuse("dry-run", explain_refusal(stored.error(), step, source));
        break;
      }
      if (step.ref.subresource.empty()) TRY(gate_stored_object(gate, *stored, write));
    }
  }
  return {};
}

Result<void> apply_writes(const ApplyTarget& target, const Json& source, std::span<Write> writes) {
  std::vector<std::vector<Step>> plan;
  for (const Write& write : writes) plan.push_back(TRY(steps_of(target, write, *write.before)));

  std::string version = text_at(source, {"metadata", "resourceVersion"});
  std::string failure;
  std::string account;
  for (std::size_t index = 0; index < writes.size(); ++index) {
    for (const Step& step : plan[index]) {
      std::string_view fate = "not applied";
      if (failure.empty()) {
        const auto stored = send_step(target.client, step, version, false);
        if (stored) {
          fate = "applied";
        } else {
          failure = fmt::format("{} failed: {}", step.label, explain_refusal(stored.error(), step, source));
          // After a time-out or a server error, the write may have gone through all the same.
          if (stored.error().status == 0 || stored.error().status >= 500) fate = "may have been applied";
        }
      }
      account += fmt::format("\n  {}: {}", fate, printable(step.label));
    }
    writes[index].applied = failure.empty();
  }
  if (failure.empty()) return {};
  return fail("{}{}", printable(failure), account);
}

}  // namespace projectgate::lua
