#include "live/watched_documents.h"

#include <nlohmann/json.hpp>

#include "live/cluster_snapshot.h"

namespace projectgate::live {

WatchedDocuments::WatchedDocuments(const kube::Client& client, const kube::Ref& collection, kube::WatchOptions options,
                                   std::function<void()> on_change, std::function<void()> on_current)
    : resource_(collection.resource),
      on_change_(std::move(on_change)),
      watch_(client, collection, std::move(options), handlers(std::move(on_current))) {}

kube::WatchHandlers WatchedDocuments::handlers(std::function<void()> on_current) {
  return {
      .on_list_start = [this] { incoming_ = {}; },
      .on_list_item = [this](const JsonView& item) { put(item, incoming_); },
      .on_list_end =
          [this] {
            current_ = std::exchange(incoming_, {});
            publish();
          },
      .on_put =
          [this](const JsonView& object) {
            put(object, current_);
            publish();
          },
      .on_erase =
          [this](const JsonView& object) {
            current_.erase(std::string(object["metadata"]["name"].text()));
            publish();
          },
      .on_current = std::move(on_current),
  };
}

void WatchedDocuments::put(const JsonView& object, DocumentsByName& into) const {
  const std::string name(object["metadata"]["name"].text());
  Document document = document_of(resource_, object);
  const auto* known = current_.find(name);
  const bool is_same = known != nullptr && (*known)->value() == document.value();
  into.put(name, is_same ? *known : std::make_shared<const Document>(std::move(document)));
}

void WatchedDocuments::publish() {
  {
    const std::lock_guard lock(mutex_);
    published_ = current_;
  }
  on_change_();
}

std::optional<DocumentsByName> WatchedDocuments::all() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

}  // namespace projectgate::live
