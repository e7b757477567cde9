#include "kube/discovery.h"

#include <algorithm>
#include <set>

#include "base/json/json_view.h"
#include "base/text.h"

namespace projectgate::kube {
namespace {

constexpr const char* aggregated_discovery =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";

ServedResource read_served_resource(std::string_view group, std::string_view version, const JsonView& item) {
  ServedResource served = {
      .resource = {std::string(group), std::string(version), std::string(item["resource"].text()),
                   std::string(item["responseKind"]["kind"].text()), item["scope"].text() == "Namespaced"},
      .aliases = {std::string(item["singularResource"].text())}};
  for (const JsonView& name : item["shortNames"].items()) served.aliases.emplace_back(name.text());
  for (const JsonView& verb : item["verbs"].items()) served.verbs.emplace_back(verb.text());
  for (const JsonView& sub : item["subresources"].items()) served.subresources.emplace_back(sub["subresource"].text());
  return served;
}

void add_group(const JsonView& group, Discovery& discovery) {
  const std::string_view name = group["metadata"]["name"].text();
  std::set<std::string> plurals;
  for (const JsonView& version : group["versions"].items()) {
    const std::string_view version_name = version["version"].text();
    if (version["freshness"].text() == "Stale") {
      discovery.unavailable.push_back(Resource{std::string(name), std::string(version_name)}.api_version());
      continue;
    }
    for (const JsonView& item : version["resources"].items()) {
      ServedResource served = read_served_resource(name, version_name, item);
      if (served.resource.kind.empty()) continue;  // it stands only for its subresources
      served.preferred = plurals.insert(served.resource.plural).second;
      discovery.resources.push_back(std::move(served));
    }
  }
}

// `qualifier` is empty, a group, or "version.group".
bool answers_to(const ServedResource& served, std::string_view qualifier) {
  const Resource& resource = served.resource;
  if (qualifier == resource.version + "." + resource.group) return true;
  return served.preferred && (qualifier.empty() || qualifier == resource.group);
}

}  // namespace

bool ServedResource::supports(std::string_view verb) const {
  return contains(verbs, verb);
}

bool ServedResource::has_subresource(std::string_view name) const {
  return contains(subresources, name);
}

const ServedResource* Discovery::find_kind(std::string_view group, std::string_view version,
                                           std::string_view kind) const {
  const auto found = std::ranges::find_if(resources, [&](const ServedResource& served) {
    return served.resource.group == group && served.resource.kind == kind &&
           (version.empty() ? served.preferred : served.resource.version == version);
  });
  return found == resources.end() ? nullptr : &*found;
}

Result<ServedResource> Discovery::for_object(const Json& object) const {
  const std::string api_version = api_version_in(object);
  const std::string kind = kind_in(object);
  for (const ServedResource& served : resources) {
    if (served.resource.kind == kind && served.resource.api_version() == api_version) return served;
  }
  if (contains(unavailable, api_version)) return fail("the cluster's {} API is unavailable", api_version);
  return fail("the cluster does not serve kind {} in {}", json_quoted(kind), json_quoted(api_version));
}

Result<ServedResource> Discovery::for_name(std::string_view name) const {
  const std::string lower = lower_case(name);
  const std::string word = lower.substr(0, lower.find('.'));
  const std::string qualifier = lower.substr(std::min(word.size() + 1, lower.size()));
  const ServedResource* by_alias = nullptr;
  for (const ServedResource& served : resources) {
    if (word.empty() || !answers_to(served, qualifier)) continue;
    if (word == served.resource.plural || word == lower_case(served.resource.kind)) return served;
    if (by_alias == nullptr && contains(served.aliases, word)) by_alias = &served;
  }
  if (by_alias != nullptr) return *by_alias;
  return fail("the cluster has no resource type {}; `kubectl api-resources` lists them", json_quoted(name));
}

ApiResult<Discovery> discover(const Client& client) {
  Discovery discovery;
  for (const char* root : {"/api", "/apis"}) {
    const std::string body = TRY(
        client.send({.target = root, .headers = {{"Accept", aggregated_discovery}}}, "discover the cluster's APIs"));
    const JsonView groups = JsonView::parse(body).value_or(JsonView());
    if (groups["kind"].text() != "APIGroupDiscoveryList") {
      return fail("{} offers no aggregated discovery; it needs Kubernetes 1.27 or later",
                  client.credentials().endpoint.url);
    }
    for (const JsonView& group : groups["items"].items()) add_group(group, discovery);
  }
  return discovery;
}

}  // namespace projectgate::kube
