#include "lua/actions/gate.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "lua/actions/merge_patch.h"
#include "lua/scripts/catalog.h"
#include "policy/decide.h"
#include "policy/offline/manifest.h"

namespace projectgate::lua {
namespace {

Result<Request> request_for_write(const ActionGate& gate, const Write& write, const Json& object) {
  const bool creates = write.kind == Output::Kind::create;
  Request request =
      TRY(request_for_manifest(creates ? Operation::create : Operation::update, object,
                               creates ? nullptr : write.before.get(), gate.scopes, gate.default_namespace));
  request.user = gate.user;
  return request;
}

std::vector<Finding> findings_for(const ActionGate& gate, const Request& request) {
  if (!gate.snapshot) return {};
  Attribution attribution = gate.attribution;
  if (request.operation == Operation::create) {
    attribution.taken_from.reset();
    attribution.adopts = false;
  }
  return decide(request, attribution, *gate.snapshot).findings;
}

void refuse_tracking_changes(const ActionGate& gate, Write& write) {
  const auto check = [&](std::string_view map, std::string_view key) {
    if (value_at(*write.before, {"metadata", map, key}) == value_at(*write.after, {"metadata", map, key})) return;
    write.refuse("tracking-id", fmt::format("an action may not change the tracking id of its object: {}", key));
  };
  check("annotations", "argocd.argoproj.io/tracking-id");
  check("annotations", "argocd.argoproj.io/installation-id");
  if (gate.snapshot && gate.snapshot->settings.tracking == TrackingMethod::label) {
    check("labels", gate.snapshot->settings.instance_label);
  }
}

}  // namespace

bool Write::allowed() const {
  return std::none_of(findings.begin(), findings.end(), [](const Finding& one) { return one.mode == Mode::enforce; });
}

void Write::refuse(std::string rule, std::string message) {
  findings.push_back({.rule = std::move(rule), .message = std::move(message)});
}

bool all_allowed(std::span<const Write> writes) {
  return std::all_of(writes.begin(), writes.end(), [](const Write& write) { return write.allowed(); });
}

Result<std::vector<Write>> gate_outputs(const ActionGate& gate, const Json& source, std::span<const Output> outputs) {
  std::vector<Write> writes;
  std::set<std::vector<std::string>> created;
  auto patched = std::make_shared<const Json>(source);
  for (const Output& output : outputs) {
    Write write{output.kind, std::make_shared<const Json>(), output.resource};
    const bool patches_source = output.kind == Output::Kind::patch && is_same_object(source, *output.resource);
    if (patches_source) {
      auto next = std::make_shared<Json>(*patched);
      next->merge_patch(merge_patch_between(source, *output.resource));
      write.before = std::exchange(patched, next);
      write.after = next;
    } else if (output.kind == Output::Kind::patch) {
      write.before = write.after;  // what it would replace is unknown
    }

    const auto request = request_for_write(gate, write, *write.after);
    if (!request) return fail("output {} of the action: {}", writes.size() + 1, request.error().message);
    write.namespace_name = request->namespace_name;
    write.label = fmt::format("{} {}", name_of(write.kind), describe(*request));

    if (output.kind == Output::Kind::patch && !patches_source) {
      write.refuse("patch-target", fmt::format("an action may patch only its source object, {} {}",
                                               text_at(source, {"kind"}), text_at(source, {"metadata", "name"})));
    } else {
      write.findings = findings_for(gate, *request);
    }
    if (patches_source) refuse_tracking_changes(gate, write);

    // Each would pass its own dry run, and the second would fail after the first was written.
    const std::string name = text_at(*write.after, {"metadata", "name"});
    if (output.kind == Output::Kind::create && !name.empty() &&
        !created.insert({kind_key(*write.after), write.namespace_name, name}).second) {
      write.refuse("duplicate", "an earlier output of the action creates the same object");
    }
    writes.push_back(std::move(write));
  }
  return writes;
}

Result<void> gate_stored_object(const ActionGate& gate, const Json& stored, Write& write) {
  Write judged = write;
  judged.findings = findings_for(gate, TRY(request_for_write(gate, write, stored)));
  if (!judged.allowed()) write = std::move(judged);
  return {};
}

}  // namespace projectgate::lua
