#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "kube/watch.h"

namespace projectgate::live {

// The objects of a collection in one namespace, whole.
class WatchedDocuments {
 public:
  // `on_change` and `on_current` are called on the watch's thread.
  WatchedDocuments(const kube::Client& client, const kube::Ref& collection, kube::WatchOptions options,
                   std::function<void()> on_change, std::function<void()> on_current);

  // In name order. Nothing until the first list is complete.
  std::optional<std::vector<Document>> all() const;

 private:
  using ByName = std::map<std::string, Document, std::less<>>;

  kube::WatchHandlers handlers(std::function<void()> on_current);
  void put_into(ByName& documents, const JsonView& object) const;
  void change(const std::function<void(ByName&)>& edit);

  kube::Resource resource_;
  std::function<void()> on_change_;
  ByName incoming_;
  mutable std::mutex mutex_;
  std::optional<ByName> documents_;
  kube::Watch watch_;
};

}  // namespace projectgate::live
