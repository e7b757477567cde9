#pragma once

#include <functional>
#include <string>
#include <vector>

#include "audit/judgement.h"
#include "audit/snapshots.h"
#include "kube/client.h"

namespace projectgate::audit {

struct Progress {
  std::string_view kind;
  std::size_t kinds_done;
  std::size_t kinds;
  std::size_t objects_read;
};

struct ScanOptions {
  std::vector<std::string> projects = {};       // globs; empty: all
  std::vector<std::string> skipped_kinds = {};  // globs of "Kind" or "Kind.group"
  Actor actor = {};                             // see complete_actor()
  std::function<void(const Judgement&)> on_judgement = {};
  std::function<void(const Progress&)> on_progress = {};

  bool includes(const std::string& project) const;
};

// Lists every kind, a page at a time, and judges each object that an Application manages as an update that leaves it
// unchanged: what its next sync would meet. On the hub, `applications` rules judge every Application too. It keeps no
// object and no judgement.
Result<Summary> scan(const kube::Client& client, const Snapshots& snapshots, const ScanOptions& options);

}  // namespace projectgate::audit
