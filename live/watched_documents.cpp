#include "live/watched_documents.h"

#include "live/cluster_snapshot.h"

namespace projectgate::live {

WatchedDocuments::WatchedDocuments(const kube::Client& client, const kube::Ref& collection, kube::WatchOptions options,
                                   std::function<void()> on_change, std::function<void()> on_current)
    : resource_(collection.resource),
      on_change_(std::move(on_change)),
      watch_(client, collection, std::move(options), handlers(std::move(on_current))) {}

kube::WatchHandlers WatchedDocuments::handlers(std::function<void()> on_current) {
  return {
      .on_list_start = [this] { incoming_.clear(); },
      .on_list_item = [this](const JsonView& item) { put_into(incoming_, item); },
      .on_list_end = [this] { change([this](ByName& documents) { documents = std::exchange(incoming_, {}); }); },
      .on_put = [this](const JsonView& object) { change([&](ByName& documents) { put_into(documents, object); }); },
      .on_erase =
          [this](const JsonView& object) {
            change([&](ByName& documents) { documents.erase(std::string(object["metadata"]["name"].text())); });
          },
      .on_current = std::move(on_current),
  };
}

void WatchedDocuments::put_into(ByName& documents, const JsonView& object) const {
  documents.insert_or_assign(std::string(object["metadata"]["name"].text()), document_of(resource_, object));
}

void WatchedDocuments::change(const std::function<void(ByName&)>& edit) {
  {
    const std::lock_guard lock(mutex_);
    edit(documents_ ? *documents_ : documents_.emplace());
  }
  on_change_();
}

std::optional<std::vector<Document>> WatchedDocuments::all() const {
  const std::lock_guard lock(mutex_);
  if (!documents_) return std::nullopt;
  std::vector<Document> documents;
  documents.reserve(documents_->size());
  for (const auto& [name, document] : *documents_) documents.push_back(document);
  return documents;
}

}  // namespace projectgate::live
