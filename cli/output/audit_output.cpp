#include "cli/output/audit_output.h"

#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/output/terminal.h"

namespace projectgate::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::string audit_text_entry(const audit::Judgement& judgement, bool /*is_first*/) {
  // Beside a proposal, what it leaves as it is would only hide what it changes.
  if (judgement.change == audit::Change::none) return {};
  const Colour colour = !judgement.allowed ? Colour::red : judgement.findings.empty() ? Colour::green : Colour::yellow;
  return fmt::format("{}: {} (application {}, project {})\n{}", paint(colour, status_of(judgement)),
                     printable(judgement.title), printable(judgement.app), printable(judgement.project),
                     format_findings(judgement.findings));
}

const audit::Format audit_text_format = {[] { return std::string(); }, audit_text_entry,
                                         [](const audit::Summary& summary) { return describe(summary) + "\n"; }};

const audit::Format& audit_format_named(std::string_view name) {
  if (name == "json") return audit::json_format;
  return name == "html" ? audit::html_format : audit_text_format;
}

}  // namespace

AuditOutput::AuditOutput(std::string_view format)
    : format_(audit_format_named(format)), shows_progress_(isatty(STDERR_FILENO) != 0) {}

void AuditOutput::show(const audit::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!shows_progress_ || now < progress_due_) return;
  progress_due_ = now + std::chrono::milliseconds(100);
  fmt::print(stderr, "{}{} objects read; kind {} of {}: {}", erase_line, progress.objects_read, progress.kinds_done + 1,
             progress.kinds, shortened(printable(progress.kind), 32));
}

void AuditOutput::add(const audit::Judgement& judgement) {
  if (judgement.is_noteworthy()) write(format_.entry(judgement, !opened_));
}

void AuditOutput::finish(const audit::Summary& summary) {
  write(format_.closing(summary));
  for (const auto& gap : summary.gaps) print_warning(fmt::format("{} was not audited: {}", gap.what, gap.reason));
}

void AuditOutput::write(std::string_view text) {
  if (shows_progress_) fmt::print(stderr, "{}", erase_line);
  if (!opened_) print(format_.opening());
  opened_ = true;
  print(text);
  if (shows_progress_) std::fflush(stdout);
}

}  // namespace projectgate::cli
