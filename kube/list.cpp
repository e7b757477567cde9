#include "kube/list.h"

#include <nlohmann/json.hpp>

namespace projectgate::kube {

Result<https::HttpRequest> collection_request(const Ref& collection, const ListOptions& options, bool watch) {
  https::HttpRequest request = {.target = TRY(path_of({collection.resource, collection.namespace_name}))};
  request.target += watch ? "?watch=true&allowWatchBookmarks=true" : fmt::format("?limit={}", options.page_size);
  if (!options.label_selector.empty()) request.target += "&labelSelector=" + https::url_escaped(options.label_selector);
  if (!options.field_selector.empty()) request.target += "&fieldSelector=" + https::url_escaped(options.field_selector);
  if (options.metadata_only) {
    request.headers.emplace(
        "Accept", fmt::format("application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1,application/json",
                              watch ? "" : "List"));
  }
  return request;
}

ApiResult<std::string> list(const Client& client, const Ref& collection, const ListOptions& options,
                            const ItemHandler& on_item) {
  const https::HttpRequest first = TRY(collection_request(collection, options, false));
  const std::string action = "list " + describe(collection);
  https::HttpRequest request = first;
  while (true) {
    const auto page = JsonView::parse(TRY(client.send(request, action)), served_nesting);
    if (!page) return fail("cannot {}: the answer is unreadable: {}", action, page.error().message);
    // Anything else, such as a proxy's own page, must not pass for an empty list.
    if (!(*page)["kind"].text().ends_with("List") && !(*page)["items"].is_array()) {
      return fail("cannot {}: the answer is no list", action);
    }
    for (const JsonView& item : (*page)["items"].items()) TRY(on_item(item));
    const JsonView metadata = (*page)["metadata"];
    if (metadata["continue"].text().empty()) return std::string(metadata["resourceVersion"].text());
    request.target = first.target + "&continue=" + https::url_escaped(metadata["continue"].text());
  }
}

Json typed_object(const Resource& resource, const JsonView& item) {
  Json object = item.is_object() ? item.to_json() : Json::object();
  object["apiVersion"] = resource.api_version();
  object["kind"] = resource.kind;
  return object;
}

Result<JsonView> typed_view(const Resource& resource, const JsonView& item, std::size_t max_nesting) {
  const std::string text = item.to_text();
  if (!item["kind"].is_null()) return JsonView::parse(text, max_nesting);
  return JsonView::parse(fmt::format(R"({{"apiVersion":{},"kind":{},{})", json_quoted(resource.api_version()),
                                     json_quoted(resource.kind), std::string_view(text).substr(1)),
                         max_nesting);
}

}  // namespace projectgate::kube
