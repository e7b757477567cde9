#include "policy/applications/application_index.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace projectgate {
namespace {

// A destination is indexed as if it were one more listed object, of a kind that no real object has.
ObjectHash destination_hash(std::string_view namespace_name) {
  return hash_of({"", "", namespace_name, ""});
}

std::vector<ObjectHash> indexed_objects(const Application* application) {
  if (application == nullptr) return {};
  std::vector<ObjectHash> objects = application->listed;
  const ObjectHash destination = destination_hash(application->destination_namespace);
  if (!application->lists(destination)) objects.insert(std::ranges::lower_bound(objects, destination), destination);
  return objects;
}

std::vector<ObjectHash> only_in_first(const std::vector<ObjectHash>& first, const std::vector<ObjectHash>& second) {
  std::vector<ObjectHash> difference;
  std::ranges::set_difference(first, second, std::back_inserter(difference));
  return difference;
}

bool comes_first_by_name(const Application* left, const Application* right) {
  return std::tie(left->namespace_name, left->name) < std::tie(right->namespace_name, right->name);
}

}  // namespace

bool ApplicationIndex::put(Application application) {
  std::vector<Relation> added;
  const bool changed = put(std::move(application), added);
  relate(std::move(added));
  return changed;
}

void ApplicationIndex::erase(std::string_view namespace_name, std::string_view name) {
  const std::tuple<std::string, std::string> key(namespace_name, name);
  const Id* id = ids_.find(key);
  if (id == nullptr) return;
  std::vector<Relation> none;
  replace(*id, nullptr, none);
  ids_.erase(key);
}

void ApplicationIndex::assign(std::vector<Application> applications) {
  std::vector<Application*> sorted;
  sorted.reserve(applications.size());
  std::size_t new_relations = 0;
  for (Application& each : applications) {
    sorted.push_back(&each);
    if (find(each.namespace_name, each.name) == nullptr) new_relations += each.listed.size() + 1;
  }
  std::stable_sort(sorted.begin(), sorted.end(), comes_first_by_name);
  for (const Application* known : all()) {
    if (!std::binary_search(sorted.begin(), sorted.end(), known, comes_first_by_name)) {
      erase(known->namespace_name, known->name);
    }
  }

  std::vector<Relation> added;
  added.reserve(new_relations);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool is_superseded = i + 1 < sorted.size() && !comes_first_by_name(sorted[i], sorted[i + 1]);
    if (!is_superseded) put(std::move(*sorted[i]), added);
  }
  relate(std::move(added));
}

const Application* ApplicationIndex::find(std::string_view namespace_name, std::string_view name) const {
  const Id* id = ids_.find(std::tuple<std::string, std::string>(namespace_name, name));
  return id != nullptr ? by_id_.find(*id)->get() : nullptr;
}

const Application* ApplicationIndex::find_instance(std::string_view instance, std::string_view argocd_namespace) const {
  if (instance.empty()) return nullptr;
  const std::size_t separator = instance.find('_');
  if (separator != std::string_view::npos) return find(instance.substr(0, separator), instance.substr(separator + 1));
  const Application* found = find(argocd_namespace, instance);
  return found != nullptr ? found : find("", instance);  // a file need not name the namespace
}

std::vector<const Application*> ApplicationIndex::listing(const ObjectKey& object) const {
  const ObjectHash hash = hash_of(object);
  auto found = related_to(hash);
  std::erase_if(found, [&](const Application* each) { return !each->lists(hash); });
  return found;
}

std::vector<const Application*> ApplicationIndex::destined_for(std::string_view namespace_name) const {
  auto found = related_to(destination_hash(namespace_name));
  std::erase_if(found, [&](const Application* each) { return each->destination_namespace != namespace_name; });
  return found;
}

std::vector<const Application*> ApplicationIndex::all() const {
  std::vector<const Application*> applications;
  applications.reserve(ids_.size());
  for (const auto& [name, id] : ids_) applications.push_back(by_id_.find(id)->get());
  return applications;
}

std::vector<const Application*> ApplicationIndex::related_to(ObjectHash object) const {
  std::vector<const Application*> found;
  for (auto at = relations_.lower_bound(Relation(object, 0)); at != relations_.end() && at->key.first == object; ++at) {
    found.push_back(by_id_.find(at->key.second)->get());
  }
  std::ranges::sort(found, comes_first_by_name);
  return found;
}

bool ApplicationIndex::put(Application application, std::vector<Relation>& added) {
  const Application* before = find(application.namespace_name, application.name);
  if (before != nullptr && *before == application) return false;
  const std::tuple key(application.namespace_name, application.name);
  if (before == nullptr) ids_.put(key, ++last_id_);
  replace(*ids_.find(key), std::make_shared<const Application>(std::move(application)), added);
  return true;
}

void ApplicationIndex::replace(Id id, const std::shared_ptr<const Application>& after, std::vector<Relation>& added) {
  const auto* held = by_id_.find(id);
  const std::shared_ptr<const Application> before = held != nullptr ? *held : nullptr;
  const auto old_objects = indexed_objects(before.get());
  const auto new_objects = indexed_objects(after.get());
  for (const ObjectHash object : only_in_first(old_objects, new_objects)) relations_.erase({object, id});
  for (const ObjectHash object : only_in_first(new_objects, old_objects)) added.emplace_back(object, id);

  if (after) {
    by_id_.put(id, after);
  } else {
    by_id_.erase(id);
  }
  if (before && before->sync) std::erase(before->sync->assumed ? hand_written_ : syncing_, before.get());
  if (before && before->sync && !after) last_abandoned_sync_ = std::chrono::system_clock::now();
  if (after && after->sync) {
    std::vector<const Application*>& active = after->sync->assumed ? hand_written_ : syncing_;
    active.insert(std::ranges::lower_bound(active, after.get(), comes_first_by_name), after.get());
  }
}

// In order, since millions of puts at random places would each miss the processor's cache, and leave nodes half empty.
void ApplicationIndex::relate(std::vector<Relation> added) {
  std::ranges::sort(added);
  for (const Relation& relation : added) relations_.put(relation, {});
}

}  // namespace projectgate
