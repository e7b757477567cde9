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
  const bool will_be_denied = judgement.forecast && judgement.forecast != audit::Forecast::existing;
  if (judgement.change == audit::Change::none && !will_be_denied) return {};
  const Colour colour = !judgement.allowed ? Colour::red : judgement.findings.empty() ? Colour::green : Colour::yellow;
  std::string text = fmt::format("{}: {} (application {}, project {})\n{}", paint(colour, status_of(judgement)),
                                 printable(judgement.title), printable(judgement.app), printable(judgement.project),
                                 format_findings(judgement.findings));
  for (const auto& exception : judgement.exceptions) text += fmt::format("  {}\n", describe(exception));
  if (judgement.forecast) text += fmt::format("  {}\n", describe(*judgement.forecast));
  return text;
}

std::string audit_text_closing(const audit::Summary& summary) {
  std::string text;
  if (summary.forecasts) {
    text = describe_forecasts(summary) + "\n";
    for (const auto& [project, each] : *summary.forecasts)
      text += fmt::format("  {}: {}\n", printable(project), describe(each));
  }
  if (!summary.compares) text += paint(Colour::faint, audit::describe_blind_spots(summary.blind_spots)) + "\n";
  return text + describe(summary) + "\n";
}

const audit::Format audit_text_format = {[] { return std::string(); }, audit_text_entry, audit_text_closing};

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
  // Beside a proposal, the text on stdout is only what that changes.
  if (summary.compares && &format_ == &audit_text_format) print_note(audit::describe_blind_spots(summary.blind_spots));
  for (const auto& policy : summary.policies_without_project)
    print_warning(audit::describe_policy_without_project(policy));
  for (const auto& gap : summary.gaps) {
    print_warning(fmt::format("{} {}: {}", gap.what, gap.is_lookup ? "failed" : "was not audited", gap.reason));
  }
}

void AuditOutput::write(std::string_view text) {
  if (shows_progress_) fmt::print(stderr, "{}", erase_line);
  if (!opened_) print(format_.opening());
  opened_ = true;
  print(text);
  if (shows_progress_) std::fflush(stdout);
}

}  // namespace projectgate::cli
