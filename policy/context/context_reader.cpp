#include "policy/context/context_reader.h"

#include "base/text.h"
#include "policy/context/overlay.h"
#include "policy/plan/plan.h"

namespace projectgate {
namespace {

std::string quoted_or_null(const std::string& text) {
  return text.empty() ? "null" : json_quoted(text);
}

// As null, it would pass `$cluster.name != "prod"`.
Result<void> expect_known_halves(const Rule& rule, const Cluster& cluster) {
  const FieldSelection& read = fields_read(rule, RuleVariable::cluster);
  const auto may_read = [&](std::string_view half) {
    return read.members.empty() ? read.whole || read.each : read.members.contains(half);
  };
  if (cluster.name.empty() && may_read("name")) {
    return fail("$cluster.name is unknown; give --server-name offline, and --cluster-name to the webhook");
  }
  if (cluster.server.empty() && may_read("server")) {
    return fail("$cluster.server is unknown; give --server offline, and --cluster-server to the webhook");
  }
  return {};
}

// A plan may never be applied, so it must not stand in for what another project has.
bool is_listed_by_another(const ObjectKey& key, const Candidate& candidate, const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.applications.listing(key), [&](const Application* each) {
    return each->project != candidate.project && deploys_to(*each, snapshot.options.cluster);
  });
}

ObjectFilter scope_of(const Lookup& lookup, const ObjectKey& judged) {
  const std::string_view namespace_name = judged.is_namespace() ? judged.name : judged.namespace_name;
  if (lookup.cluster_wide || namespace_name.empty()) return {};
  return {.namespace_name = std::string(namespace_name)};
}

Result<std::string> as_json_array(KeptObjects objects) {
  std::size_t bytes = 0;
  for (const SharedObject& object : objects) {
    if (!object->error.empty()) return fail("{}", object->error);
    bytes += object->text.size();
  }
  if (objects.size() > limits::lookup_objects || bytes > limits::lookup_result) {
    return fail("it finds more than the limit of {} objects or {} MiB; narrow it with a key", limits::lookup_objects,
                limits::lookup_result / limits::mib);
  }
  std::ranges::sort(objects, {}, [](const SharedObject& each) { return std::tie(each->namespace_name, each->name); });
  return "[" + join(objects, ",", &KeptObject::text) + "]";
}

}  // namespace

Cluster cluster_of(const Candidate& candidate, const GateOptions& options) {
  return full_cluster(candidate.cluster == Cluster{} ? options.cluster : candidate.cluster, options);
}

Result<KeptObjects> ContextReader::find(const Inventory* inventory, const SharedSource& source,
                                        const ObjectFilter& filter, const Overlay* overlay) const {
  if (inventory == nullptr) return fail("projectgate reads no cluster here; pass --inventory");
  // The API server admits no write into a Namespace that does not exist, and no write has a candidate that does not.
  const bool must_exist = filter.name && in_.request.unknowns == nullptr;
  const Waiting waiting = must_exist ? Waiting::for_object : Waiting::for_load;
  KeptObjects found = TRY(inventory->find(source, filter, in_.budget.time.count() > 0 ? waiting : Waiting::none));
  if (overlay == nullptr || found.size() > ObjectTable::most_found) return found;
  const auto is_foreign = [&](const KeptObject& each) {
    return is_listed_by_another({source->of.group, source->of.kind, each.namespace_name, each.name}, in_.candidate,
                                in_.snapshot);
  };
  return overlaid(std::move(found), *overlay, source, filter, is_foreign);
}

Result<JsonView> ContextReader::read_one(const Inventory* inventory, const SharedSource& source,
                                         const ObjectFilter& filter, const Overlay* overlay) const {
  const KeptObjects found = TRY(find(inventory, source, filter, overlay));
  if (found.empty()) return JsonView();
  if (!found.front()->error.empty()) return fail("{}", found.front()->error);
  return JsonView::parse(found.front()->text);
}

Result<JsonView> ContextReader::read(RuleVariable variable) const {
  const Candidate& candidate = in_.candidate;
  const Snapshot& snapshot = in_.snapshot;
  if (variable == RuleVariable::cluster) {
    const Cluster cluster = cluster_of(candidate, snapshot.options);
    return JsonView::parse(
        fmt::format(R"({{"server":{},"name":{}}})", quoted_or_null(cluster.server), quoted_or_null(cluster.name)));
  }
  if (variable == RuleVariable::app_project) {
    const GovernedProject* governed = snapshot.projects->find(candidate.project);
    return governed != nullptr ? JsonView::parse(governed->project.manifest) : JsonView();
  }
  if (variable == RuleVariable::namespace_object) {
    if (in_.request.namespace_name.empty()) return JsonView();
    // At a write the Namespace is there, and what a plan would make of it does not count.
    return read_one(snapshot.inventory.get(), in_.sources.namespaces, {.name = in_.request.namespace_name},
                    candidate.overlay.get());
  }
  if (!candidate.application.is_null() || candidate.app.empty()) return candidate.application;
  const auto [home, name] = split_app_name(candidate.app, snapshot.options.argocd_namespace);
  return read_one(snapshot.application_objects.get(), in_.sources.applications, {.namespace_name = home, .name = name},
                  nullptr);
}

Result<std::string> ContextReader::read_lookup(const Lookup& lookup) const {
  const ObjectKey judged = in_.request.key();
  ObjectFilter filter = scope_of(lookup, judged);
  if (lookup.key) {
    auto keys = keys_of(in_.request, lookup.key, in_.snapshot.projects->engine(), in_.budget);
    if (!keys) return fail("its key fails on this object: {}", keys.error().message);
    filter.keys = std::move(*keys);
  }
  const Candidate& candidate = in_.candidate;
  const Overlay* overlay = candidate.plan ? candidate.plan->overlay.get() : candidate.overlay.get();
  KeptObjects found = TRY(find(in_.snapshot.inventory.get(), lookup.source, filter, overlay));
  // What has no key shares none, not even with an object whose own keys are unknown.
  if (filter.keys && filter.keys->empty()) found.clear();
  std::erase_if(found, [&](const SharedObject& each) {
    return each->name == judged.name && each->namespace_name == judged.namespace_name &&
           judged.is(lookup.of.group, lookup.of.kind);
  });
  return as_json_array(std::move(found));
}

Result<void> ContextReader::provide(RuleVariable variable, const Rule& rule) {
  if (variable == RuleVariable::cluster)
    TRY(expect_known_halves(rule, cluster_of(in_.candidate, in_.snapshot.options)));
  if (!values_.contains(variable)) values_.emplace(variable, read(variable));
  const Result<JsonView>& value = values_.at(variable);
  if (!value) return fail("${} is not to be had: {}", rule_variable_names[index_of(variable)], value.error().message);
  return {};
}

Result<void> ContextReader::provide_for(const Rule& rule) {
  for (const RuleVariable variable : context_variables) {
    if (variable != RuleVariable::lookups && reads(rule, variable)) TRY(provide(variable, rule));
  }
  for (const Lookup& lookup : in_.lookups) {
    if (!reads_lookup(rule, lookup.name)) continue;
    if (!lookups_.contains(lookup.name)) lookups_.emplace(lookup.name, read_lookup(lookup));
    const Result<std::string>& list = lookups_.at(lookup.name);
    if (!list) return fail("the lookup {} is not to be had: {}", lookup.name, list.error().message);
  }
  return {};
}

std::shared_ptr<const RuleContext> ContextReader::finish() {
  RuleContext context;
  for (const auto& [variable, value] : values_) context[variable] = value.value_or(JsonView());
  std::erase_if(lookups_, [](const auto& each) { return !each.second; });
  const std::string members =
      join(lookups_, ",", [](const auto& each) { return json_quoted(each.first) + ":" + *each.second; });
  // Each object was readable by itself, and here stands two levels down.
  context[RuleVariable::lookups] = JsonView::parse("{" + members + "}", limits::nesting + 2).value_or(JsonView());
  return std::make_shared<const RuleContext>(std::move(context));
}

}  // namespace projectgate
