#pragma once

#include <functional>
#include <string>

#include "base/json/json_view.h"
#include "kube/client.h"

namespace projectgate::kube {

// The API server stores objects nested 10,000 deep, and one such object must not make its whole list unreadable.
constexpr std::size_t served_nesting = 10'100;

struct ListOptions {
  std::string label_selector = {};
  std::string field_selector = {};
  bool metadata_only = false;  // items hold `metadata` alone, and their kind is PartialObjectMetadata
  int page_size = 500;
};

// The options that select one object, which is how RBAC's resourceNames permit a list or a watch.
inline ListOptions only_named(const std::string& name) {
  return {.field_selector = "metadata.name=" + name};
}

// An item keeps its whole page alive, so copy out what you need. An error ends the list.
using ItemHandler = std::function<Result<void>(const JsonView& item)>;

// Calls `on_item` for each object of a collection, a page at a time, and returns the list's resourceVersion.
// Items of built-in kinds lack apiVersion and kind: see typed_object(). A list that outlives the server's history fails
// with status 410.
ApiResult<std::string> list(const Client& client, const Ref& collection, const ListOptions& options,
                            const ItemHandler& on_item);

// A list's item with its apiVersion and kind.
Json typed_object(const Resource& resource, const JsonView& item);

// The same, and no longer tied to its page.
Result<JsonView> typed_view(const Resource& resource, const JsonView& item, std::size_t max_nesting);

// The GET that list() and Watch start from. Its target ends in a query, to which more can be added with "&".
Result<https::HttpRequest> collection_request(const Ref& collection, const ListOptions& options, bool watch);

}  // namespace projectgate::kube
