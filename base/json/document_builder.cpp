#include "base/json/document_builder.h"

#include "base/limits.h"
#include "base/text.h"

namespace projectgate {
namespace {

// Whatever the kind is, kubectl and Argo CD apply the items and not what holds them.
bool is_list(const Json& value) {
  const std::string kind = kind_in(value);
  if (kind.empty() || !value.contains("items")) return false;
  return value["items"].is_array() || (value["items"].is_null() && kind.ends_with("List"));
}

}  // namespace

void DocumentBuilder::refuse(int line, std::string message) const {
  throw Error{std::move(message), {file_, line}};
}

void DocumentBuilder::key(std::string name, int line) {
  open_.back().key = std::move(name);
  open_.back().key_line = line;
}

void DocumentBuilder::merge_key(int line) {
  key("<<", line);
  open_.back().merging = true;
}

// Notes the line of the value that starts here, and gives its path, or "" if no one will ask for it.
std::string DocumentBuilder::begin_value(int line) {
  if (open_.empty()) {
    first_line_ = line;
    return {};
  }
  const Container& parent = open_.back();
  const bool may_be_list_item = parent.value.is_array() ? open_.size() == 1 || parent.path == "items"
                                                        : open_.size() == 1 && parent.key == "items";
  const bool wanted = options_.field_lines && parent.path.size() < 256 && (open_.size() == 1 || !parent.path.empty());
  if (!wanted && !may_be_list_item) return {};

  std::string path = parent.key ? fmt::format("{}{}{}", parent.path, parent.path.empty() ? "" : ".", *parent.key)
                                : fmt::format("{}[{}]", parent.path, parent.value.size());
  lines_[path] = parent.key ? parent.key_line : line;
  return path;
}

void DocumentBuilder::value(Json value, int line) {
  begin_value(line);
  place(std::move(value));
}

void DocumentBuilder::open(Json empty_container, int line) {
  if (open_.size() >= limits::nesting) refuse(line, fmt::format("nested deeper than the limit of {}", limits::nesting));
  std::string path = begin_value(line);
  open_.push_back({std::move(empty_container), std::move(path)});
}

void DocumentBuilder::close() {
  Json finished = std::move(open_.back().value);
  open_.pop_back();
  place(std::move(finished));
}

void DocumentBuilder::place(Json value) {
  if (open_.empty()) return finish(std::move(value), first_line_, std::exchange(lines_, {}));
  Container& parent = open_.back();
  if (!parent.key) return parent.value.push_back(std::move(value));

  std::string name = *std::exchange(parent.key, std::nullopt);
  if (std::exchange(parent.merging, false)) return merge(parent, std::move(value));
  if (options_.field_lines && std::erase(parent.merged_keys, name) == 0 && parent.value.contains(name) &&
      parent.value[name] != value) {
    refuse(parent.key_line, fmt::format("the key {} is given twice; keep one", json_quoted(shortened(name, 80))));
  }
  parent.value.get_ref<Json::object_t&>().insert_or_assign(std::move(name), std::move(value));
}

// As in kubectl and Argo CD, and unlike the YAML standard, `<<` also overrides the keys written before it.
void DocumentBuilder::merge(Container& target, Json source) {
  Json::array_t maps = source.is_array() ? std::move(source.get_ref<Json::array_t&>()) : Json::array_t{source};
  Json::object_t merged;
  for (Json& map : maps) {
    if (!map.is_object()) refuse(target.key_line, "`<<` takes a mapping or a list of mappings");
    merged.merge(map.get_ref<Json::object_t&>());
  }
  for (auto& [name, member] : merged) {
    if (options_.field_lines && target.value.contains(name) && target.value[name] != member) {
      refuse(target.key_line, fmt::format("`<<` overrides the key {} before it for kubectl, but not for other tools; "
                                          "move `<<` to the top of the mapping",
                                          json_quoted(shortened(name, 80))));
    }
    if (options_.field_lines) target.merged_keys.push_back(name);
    target.value[name] = std::move(member);
  }
}

void DocumentBuilder::finish(Json value, int line, std::map<std::string, int, std::less<>> lines) {
  if (value.is_null()) return;
  if (!options_.expand_lists || !(value.is_array() || is_list(value))) {
    documents_.push_back({std::make_shared<Json>(std::move(value)), {file_, line}, std::move(lines)});
    if (options_.on_document) options_.on_document(documents_.back());
    return;
  }
  std::string item_kind = kind_in(value);
  if (item_kind.ends_with("List")) item_kind.resize(item_kind.size() - 4);
  Json& items = value.is_array() ? value : value["items"];
  for (std::size_t i = 0; i < items.size(); ++i) {
    // The API leaves the kind off the items of a typed list, such as a PodList.
    if (!item_kind.empty() && items[i].is_object() && !items[i].contains("kind")) {
      items[i]["kind"] = item_kind;
      items[i]["apiVersion"] = api_version_in(value);
    }
    const std::string path = fmt::format("{}[{}]", value.is_array() ? "" : "items", i);
    const std::string prefix = path + ".";
    std::map<std::string, int, std::less<>> item_lines;
    for (auto at = lines.lower_bound(prefix); at != lines.end() && at->first.starts_with(prefix); ++at) {
      item_lines.emplace(at->first.substr(prefix.size()), at->second);
    }
    const auto own = lines.find(path);
    finish(std::move(items[i]), own != lines.end() ? own->second : line, std::move(item_lines));
  }
}

}  // namespace projectgate
