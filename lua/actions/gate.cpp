#include "lua/actions/gate.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/compare/secret_mask.h"
#include "lua/actions/merge_patch.h"
#include "lua/scripts/catalog.h"
#include "policy/applications/tracking_id.h"
#include "policy/decide.h"
#include "policy/offline/listed_scopes.h"

namespace projectgate::lua {
namespace {

// The request of `write`, if it stores `object`.
Result<Request> request_of_write(const ActionGate& gate, const Write& write, const Json& object) {
  const bool creates = write.operation == Output::Kind::create;
  RequestBuilder requests = gate.requests;
  if (gate.snapshot && !gate.attribution.candidates.empty()) {
    TRY(assume_scope(object, gate.attribution.candidates.front().project, *gate.snapshot, requests.scopes));
  }
  return requests.build(creates ? Operation::create : Operation::update, object, write.before.get());
}

JudgedObject judge_write(const ActionGate& gate, const Write& write, const Request& request) {
  const Snapshot* snapshot = gate.snapshot ? &*gate.snapshot : nullptr;
  Attribution attribution = gate.attribution;
  if (write.operation == Output::Kind::create) {
    attribution.claimants.clear();
    attribution.adopts = false;
    // Argo CD sends each create as a dry run before it writes any output.
    if (write.earlier) {
      if (JudgedObject dry_run = judge(request, attribution, snapshot); !dry_run.allowed) return dry_run;
    }
  }
  for (Candidate& candidate : attribution.candidates) candidate.overlay = write.earlier;
  return judge(request, attribution, snapshot);
}

// Null if it would make no difference.
std::shared_ptr<const Overlay> overlay_of_outputs(const ActionGate& gate, const std::vector<JsonView>& objects) {
  if (objects.empty() || !gate.snapshot || gate.snapshot->projects->cluster_sources().empty()) return nullptr;
  return std::make_shared<const Overlay>(Overlay{inventory_of(objects, gate.snapshot->projects->shared_engine())});
}

void refuse_tracking_changes(const ActionGate& gate, Write& write) {
  const auto check = [&](std::string_view map, std::string_view key) {
    if (value_at(*write.before, {"metadata", map, key}) == value_at(*write.after, {"metadata", map, key})) return;
    write.refuse("tracking-id", fmt::format("an action may not change the tracking id of its object: {}", key));
  };
  check("annotations", tracking_id_annotation);
  check("annotations", installation_id_annotation);
  const Settings& settings = gate.snapshot ? gate.snapshot->settings : gate.settings;
  if (settings.tracking == TrackingMethod::label) check("labels", settings.instance_label);
}

}  // namespace

void Write::refuse(std::string rule, std::string message) {
  findings.push_back({.rule = std::move(rule), .message = std::move(message)});
  allowed = false;
}

bool all_allowed(std::span<const Write> writes) {
  return std::ranges::all_of(writes, &Write::allowed);
}

Result<std::vector<Write>> gate_outputs(const ActionGate& gate, const Json& source, std::span<const Output> outputs) {
  std::vector<Write> writes;
  std::set<std::vector<std::string>> created;
  std::vector<JsonView> written;
  auto patched = std::make_shared<const Json>(source);
  for (const Output& output : outputs) {
    Write write{{}, output.kind, std::make_shared<const Json>(), output.resource};
    const bool patches_source = output.kind == Output::Kind::patch && is_same_object(source, *output.resource);
    if (patches_source) {
      auto next = std::make_shared<Json>(*patched);
      next->merge_patch(merge_patch_between(source, *output.resource));
      write.before = std::exchange(patched, next);
      write.after = next;
    } else if (output.kind == Output::Kind::patch) {
      write.before = write.after;  // what it would replace is unknown
    }

    const auto request = request_of_write(gate, write, *write.after);
    if (!request) return fail("output {} of the action: {}", writes.size() + 1, request.error().message);
    write.earlier = overlay_of_outputs(gate, written);
    static_cast<JudgedObject&>(write) = judge_write(gate, write, *request);
    written.push_back(request->object);
    if (output.kind == Output::Kind::patch && !patches_source) {
      write.findings.clear();
      write.refuse("patch-target",
                   fmt::format("an action may patch only its source object, {} {}", kind_in(source), name_in(source)));
    }
    if (patches_source) refuse_tracking_changes(gate, write);

    // Each would pass its own dry run, and the second would fail after the first was written.
    if (output.kind == Output::Kind::create && !write.name.empty() &&
        !created.insert({kind_key(*write.after), write.namespace_name, write.name}).second) {
      write.refuse("duplicate", "an earlier output of the action creates the same object");
    }
    writes.push_back(std::move(write));
  }
  return writes;
}

Result<void> gate_stored_object(const ActionGate& gate, const Json& stored, Write& write) {
  JudgedObject judged = judge_write(gate, write, TRY(request_of_write(gate, write, stored)));
  if (judged.allowed) return {};
  write.allowed = false;
  write.findings = std::move(judged.findings);
  return {};
}

void mask_values_of(const Json& source, Write& write) {
  write.before = std::make_shared<const Json>(mask_copied_values(*write.before, source));
  write.after = std::make_shared<const Json>(mask_copied_values(*write.after, source));
  const SecretMask mask(source);
  if (write.operation == Output::Kind::create) write.title = mask.applied_to(write.title);
  for (Finding& finding : write.findings) finding.message = mask.applied_to(finding.message);
}

}  // namespace projectgate::lua
