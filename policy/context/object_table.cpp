#include "policy/context/object_table.h"

#include "base/text.h"

namespace projectgate {
namespace {

// With about what the allocator and the indexes add.
std::size_t memory_of(const KeptObject& object) {
  std::size_t bytes = 320 + object.namespace_name.size() + object.name.size() + object.text.size();
  for (const std::string& key : object.keys) bytes += 160 + key.size();
  return bytes;
}

SharedObject as_dropped(const KeptObject& object) {
  return std::make_shared<const KeptObject>(KeptObject{
      .namespace_name = object.namespace_name,
      .name = object.name,
      .error = fmt::format("its objects are past the limit of {} MiB; let its rules read fewer of their fields",
                           limits::lookup_memory / limits::mib),
      .dropped = memory_of(object)});
}

// Appends the objects from `first` on, for as long as `matches` says so of their place in the index.
void take_while(const auto& index, const auto& first, const auto& matches, KeptObjects& found) {
  for (auto at = index.lower_bound(first);
       at != index.end() && matches(at->first) && found.size() <= ObjectTable::most_found; ++at) {
    found.push_back(at->second);
  }
}

}  // namespace

Result<std::vector<std::string>> keys_of(const Request& request, const Rule& key, RuleEngine& engine,
                                         const JqBudget& budget) {
  const RuleResult result =
      engine.run(request, {.chains = {{{key.get()}}}, .want_values = true, .budget = budget}).at(0);
  if (result.kind != RuleResult::Kind::values) return fail("{}", result.text);
  std::vector<std::string> keys;
  const JsonView outputs = TRY(JsonView::parse(result.text));
  for (const JsonView& output : outputs.items()) {
    if (!output.is_null()) keys.push_back(output.to_text());
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

SharedObject keep_object(const JsonView& object, const ObjectSource& source, RuleEngine& engine,
                         const SharedObject& before) {
  const ObjectKey key = key_of(object);
  KeptObject kept{std::string(key.namespace_name), std::string(key.name), object.to_text(source.fields)};
  if (before && before->error.empty() && before->text == kept.text) return before;
  kept.text.shrink_to_fit();
  if (const Result<JsonView> readable = JsonView::parse(kept.text); !readable) {
    kept.error = fmt::format("the {} is {}", describe(key), readable.error().message);
  } else if (source.key) {
    const Request request = make_request(Operation::create, object, {}, {});
    const JqBudget budget{.tenant = source.id};
    auto keys = keys_of(request, source.key, engine, budget);
    if (!keys) keys = keys_of(request, source.key, engine, budget);  // its worker may have been killed
    if (keys) {
      kept.keys = std::move(*keys);
    } else {
      kept.error = fmt::format("its key fails on the {}: {}; make the key give a value, or nothing, for every {}",
                               describe(key), keys.error().message, key.kind);
    }
  }
  return std::make_shared<const KeptObject>(std::move(kept));
}

SharedObject with_keys_again(const KeptObject& failed, const ObjectSource& source, RuleEngine& engine) {
  const Result<JsonView> object = JsonView::parse(failed.text);
  if (!object || !source.key) return nullptr;
  auto keys = keys_of(make_request(Operation::create, *object, {}, {}), source.key, engine, {.tenant = source.id});
  if (!keys) return nullptr;
  return std::make_shared<const KeptObject>(
      KeptObject{failed.namespace_name, failed.name, failed.text, std::move(*keys)});
}

void ObjectTable::put(SharedObject object) {
  erase(object->namespace_name, object->name);
  const auto fits = [&] { return bytes_ + memory_of(*object) <= limits::lookup_memory; };
  if (!fits() && !bytes_by_namespace_.empty()) {
    const auto largest =
        std::ranges::max_element(bytes_by_namespace_, {}, [](const auto& each) { return each.second; });
    if (largest->first != object->namespace_name && largest->second > memory_of(*object)) {
      drop_namespace(std::string(largest->first));
    }
  }
  insert(fits() ? std::move(object) : as_dropped(*object));
}

void ObjectTable::drop_namespace(const std::string& namespace_name) {
  KeptObjects objects;
  for (auto at = by_name_.lower_bound({namespace_name, ""}); at != by_name_.end() && at->first.first == namespace_name;
       ++at) {
    if (at->second->dropped == 0) objects.push_back(at->second);
  }
  for (const SharedObject& object : objects) {
    erase(object->namespace_name, object->name);
    insert(as_dropped(*object));
  }
}

void ObjectTable::insert(SharedObject object) {
  dropped_bytes_ += object->dropped;
  if (object->dropped == 0) bytes_by_namespace_[object->namespace_name] += memory_of(*object);
  const Name name(object->namespace_name, object->name);
  bytes_ += memory_of(*object);
  for (const std::string& key : object->keys) by_key_.emplace(std::pair(std::string_view(key), name), object);
  if (!object->error.empty()) errors_.emplace(name, object);
  by_name_.emplace(name, std::move(object));
}

void ObjectTable::erase(std::string_view namespace_name, std::string_view name) {
  const SharedObject object = at(namespace_name, name);
  if (!object) return;
  bytes_ -= memory_of(*object);
  dropped_bytes_ -= object->dropped;
  if (object->dropped == 0 && (bytes_by_namespace_[object->namespace_name] -= memory_of(*object)) == 0) {
    bytes_by_namespace_.erase(object->namespace_name);
  }
  for (const std::string& key : object->keys) by_key_.erase({key, {namespace_name, name}});
  errors_.erase({namespace_name, name});
  by_name_.erase({namespace_name, name});
}

SharedObject ObjectTable::at(std::string_view namespace_name, std::string_view name) const {
  const auto found = by_name_.find({namespace_name, name});
  return found != by_name_.end() ? found->second : nullptr;
}

KeptObjects ObjectTable::find(const ObjectFilter& filter) const {
  if (filter.name) {
    const SharedObject object = at(filter.namespace_name.value_or(""), *filter.name);
    return object ? KeptObjects{object} : KeptObjects();
  }
  const bool is_everywhere = !filter.namespace_name || by_name_.empty() || by_name_.begin()->first.first.empty();
  const Name first(is_everywhere ? std::string_view() : *filter.namespace_name, "");
  const auto is_in_scope = [&](const Name& name) { return is_everywhere || name.first == first.first; };
  KeptObjects found;
  take_while(filter.keys ? errors_ : by_name_, first, is_in_scope, found);
  if (!filter.keys) return found;

  std::map<const KeptObject*, SharedObject> distinct;
  for (const std::string_view key : *filter.keys) {
    KeptObjects with_key;
    const auto matches = [&](const auto& place) { return place.first == key && is_in_scope(place.second); };
    take_while(by_key_, std::pair(key, first), matches, with_key);
    for (const SharedObject& object : with_key) distinct.emplace(object.get(), object);
    if (distinct.size() > most_found) break;
  }
  for (auto& [address, object] : distinct) found.push_back(std::move(object));
  return found;
}

SharedObject ObjectTable::any_error() const {
  return errors_.empty() ? nullptr : errors_.begin()->second;
}

KeptObjects ObjectTable::with_failed_keys() const {
  KeptObjects objects;
  for (const auto& [name, object] : errors_) {
    if (!object->text.empty()) objects.push_back(object);
  }
  return objects;
}

}  // namespace projectgate
