#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/json/document.h"
#include "base/shared_map.h"
#include "kube/watch.h"

namespace projectgate::live {

// A document keeps its address for as long as it stays the same.
using DocumentsByName = SharedMap<std::string, std::shared_ptr<const Document>>;

// The objects of a collection in one namespace, whole.
class WatchedDocuments {
 public:
  // `on_change` and `on_current` are called on the watch's thread.
  WatchedDocuments(const kube::Client& client, const kube::Ref& collection, kube::WatchOptions options,
                   std::function<void()> on_change, std::function<void()> on_current);

  // Nothing until the first list is complete.
  std::optional<DocumentsByName> all() const;

 private:
  kube::WatchHandlers handlers(std::function<void()> on_current);
  void put(const JsonView& object, DocumentsByName& into) const;
  void publish();

  kube::Resource resource_;
  std::function<void()> on_change_;
  DocumentsByName incoming_;  // the watch thread's own, like `current_`
  DocumentsByName current_;
  mutable std::mutex mutex_;
  std::optional<DocumentsByName> published_;
  kube::Watch watch_;
};

}  // namespace projectgate::live
