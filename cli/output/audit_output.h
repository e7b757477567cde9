#pragma once

#include <chrono>
#include <string_view>

#include "audit/formats.h"
#include "audit/scan.h"

namespace projectgate::cli {

// Writes an audit's results to stdout as they come and, if stderr is a terminal, its progress there.
class AuditOutput {
 public:
  // `format` is text, json or html.
  explicit AuditOutput(std::string_view format);

  void show(const audit::Progress& progress);
  void add(const audit::Judgement& judgement);
  void finish(const audit::Summary& summary);

 private:
  void write(std::string_view text);

  const audit::Format& format_;
  const bool shows_progress_;
  bool opened_ = false;
  std::chrono::steady_clock::time_point progress_due_{};
};

}  // namespace projectgate::cli
