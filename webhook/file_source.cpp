#include "webhook/file_source.h"

#include <malloc.h>

#include "base/file_watch.h"
#include "base/log.h"
#include "base/text.h"

namespace projectgate::webhook {
namespace {

class FileSource : public Source {
 public:
  explicit FileSource(std::unique_ptr<FileWatch> watch) : watch_(std::move(watch)) {}

  std::optional<Timestamp> last_sync() const override { return watch_->last_current(); }

 private:
  std::unique_ptr<FileWatch> watch_;
};

}  // namespace

Result<std::unique_ptr<Source>> start_file_source(const std::vector<std::string>& paths, const SourceContext& context) {
  const auto load = [paths, context]() -> Result<FileWatch::Install> {
    auto snapshot = std::make_shared<const Snapshot>(TRY(load_snapshot(paths, context.options, context.engine)));
    if (snapshot->projects->projects().empty()) return fail("there is no AppProject in {}", join(paths, ", "));
    return [&feed = context.snapshots, snapshot] {
      for (const Error& each : snapshot->misplaced) log_warning("misplaced document", {{"problem", describe(each)}});
      feed.publish(snapshot);
      // The parsed files were many times the snapshot's size, and glibc would keep their pages.
      malloc_trim(0);
    };
  };
  auto watch = TRY(FileWatch::start("policies", paths, load));
  return std::make_unique<FileSource>(std::move(watch));
}

}  // namespace projectgate::webhook
