#include "policy/attribution/inquiry.h"

#include <regex.h>

#include <algorithm>

#include "policy/model/glob.h"

namespace projectgate {
namespace {

// An entry of sourceNamespaces is a glob or, between slashes, a regular expression. One that POSIX would read
// differently is taken to match, since overlooking an Application would let its writes pass as another's.
bool source_namespace_matches(const std::string& pattern, const std::string& namespace_name) {
  if (pattern.size() < 2 || !pattern.starts_with('/') || !pattern.ends_with('/')) {
    return destination_glob_matches(pattern, namespace_name);
  }
  const std::string expression = pattern.substr(1, pattern.size() - 2);
  if (expression.find_first_of("\\{") != std::string::npos || expression.find("(?") != std::string::npos) return true;
  regex_t compiled;
  if (regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return true;
  const bool matches = regexec(&compiled, namespace_name.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return matches;
}

// As a stock Argo CD reads a list: it knows names on cluster-scoped kinds only, and no other condition. A blacklist
// entry with such a condition must be absent from the AppProject that it sees.
bool argocd_finds(const Project& project, ListKind list, const ObjectKey& key) {
  const EntryList& entries = project.lists[list];
  if (!entries) return list == ListKind::namespace_whitelist;
  return std::any_of(entries->begin(), entries->end(), [&](const Entry& entry) {
    if (is_blacklist(list) && entry.extended) return false;
    return name_glob_matches(entry.group, key.group) && name_glob_matches(entry.kind, key.kind) &&
           (entry.name.empty() || !key.namespace_name.empty() || name_glob_matches(entry.name, key.name));
  });
}

// A deletecollection names no object, but carries each in turn.
ObjectKey written_key(const Request& request) {
  const std::string_view name = request.name.empty() ? request.subject()["metadata"]["name"].text() : request.name;
  return {request.group, request.kind, request.namespace_name, name};
}

}  // namespace

Inquiry::Inquiry(const Request& write, Role asker, const Snapshot& known)
    : request(write), role(asker), snapshot(known), key(written_key(write)), hash(hash_of(key)) {}

const Project* Inquiry::project_of(const Application& application) const {
  const GovernedProject* governed = snapshot.projects->find(application.project);
  return governed == nullptr ? nullptr : &governed->project;
}

bool Inquiry::writes_here(const Application& application) const {
  if (!deploys_to(application, snapshot.options.cluster)) return false;
  if (application.namespace_name.empty() || application.namespace_name == snapshot.options.argocd_namespace)
    return true;
  const Project* project = project_of(application);
  return project != nullptr && std::any_of(project->source_namespaces.begin(), project->source_namespaces.end(),
                                           [&](const std::string& each) {
                                             return source_namespace_matches(each, application.namespace_name);
                                           });
}

const Application* Inquiry::stamped_on(const JsonView& object, const ObjectKey& object_key) const {
  const Application* application = snapshot.applications.find_instance(
      tracked_by(object, object_key, snapshot.settings), snapshot.options.argocd_namespace);
  return application != nullptr && writes_here(*application) ? application : nullptr;
}

std::vector<const Application*> Inquiry::listing(const ObjectKey& object_key) const {
  auto applications = snapshot.applications.listing(object_key);
  std::erase_if(applications, [&](const Application* each) { return !writes_here(*each); });
  return applications;
}

bool Inquiry::argocd_admits(const Application& application) const {
  const Project* project = project_of(application);
  if (project == nullptr) return false;
  if (!project->problems.empty()) return true;  // its lists may be incomplete
  if (key.namespace_name.empty()) {
    return argocd_finds(*project, ListKind::cluster_whitelist, key) &&
           !argocd_finds(*project, ListKind::cluster_blacklist, key);
  }
  return argocd_finds(*project, ListKind::namespace_whitelist, key) &&
         !argocd_finds(*project, ListKind::namespace_blacklist, key) &&
         permits_destination(*project, snapshot.options.cluster, key.namespace_name);
}

bool Inquiry::acts_as_user(const Application& application) const {
  if (role != Role::impersonated) return true;
  const Project* project = project_of(application);
  return project != nullptr && impersonates(*project, application, request.user);
}

Candidate Inquiry::candidate(const Application& application, std::string_view evidence) const {
  const bool at_home =
      application.namespace_name.empty() || application.namespace_name == snapshot.options.argocd_namespace;
  return {.project = application.project,
          .app = at_home ? application.name : application.namespace_name + "/" + application.name,
          .cluster = snapshot.options.cluster,
          .evidence = std::string(evidence)};
}

}  // namespace projectgate
