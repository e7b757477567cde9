#include "kube/watch_stream.h"

#include "base/text.h"
#include "kube/list.h"

namespace projectgate::kube {

ApiResult<void> WatchStream::feed(std::string_view bytes) {
  while (true) {
    const auto end = bytes.find('\n');
    line_ += bytes.substr(0, end);
    if (line_.size() > event_limit) return fail("an event is larger than {} MiB", event_limit / limits::mib);
    if (end == std::string_view::npos) return {};
    if (!trim(line_).empty()) TRY(read_event(line_));
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

ApiResult<void> WatchStream::read_event(std::string_view line) {
  const auto event = JsonView::parse(line, served_nesting);
  if (!event) return fail("an event is unreadable: {}", event.error().message);
  const std::string_view type = (*event)["type"].text();
  const JsonView object = (*event)["object"];
  if (type == "ERROR") {
    return fail_with(static_cast<int>(object["code"].integer().value_or(0)), std::string(object["message"].text()));
  }
  if (object["metadata"]["resourceVersion"].text().empty()) return fail("an event has no resourceVersion");
  if (type == "ADDED" || type == "MODIFIED") {
    on_event_({WatchEvent::Kind::put, object});
  } else if (type == "DELETED") {
    on_event_({WatchEvent::Kind::erase, object});
  } else if (type == "BOOKMARK") {
    on_event_({WatchEvent::Kind::bookmark, object});
  } else {
    return fail("an event is of an unknown type");
  }
  return {};
}

}  // namespace projectgate::kube
