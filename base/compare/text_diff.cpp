#include "base/compare/text_diff.h"

#include <dtl/dtl.hpp>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/text.h"

namespace projectgate {
namespace {

using DiffLines = std::span<const std::string_view>;

struct LineEdit {
  char mark;  // ' ', '-' or '+'
  std::string_view line;
};

struct LinePair {
  std::size_t before;
  std::size_t after;
};

constexpr std::size_t context_lines = 3;
// dtl takes time and memory in proportion to the product of the two lengths, at worst.
constexpr std::size_t largest_exact_product = 250'000;

std::vector<std::string_view> lines_to_diff(std::string_view text) {
  auto lines = split(text, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

void mark_lines(char mark, DiffLines lines, std::vector<LineEdit>& edits) {
  for (const auto line : lines) edits.push_back({mark, line});
}

// The longest run of lines that occur once on each side, and in the same order.
std::vector<LinePair> find_anchors(DiffLines before, DiffLines after) {
  struct Occurrences {
    std::size_t in_before = 0, in_after = 0, after_index = 0;
  };
  std::unordered_map<std::string_view, Occurrences> seen;
  for (const auto line : before) ++seen[line].in_before;
  for (std::size_t index = 0; index < after.size(); ++index) {
    auto& occurrences = seen[after[index]];
    ++occurrences.in_after;
    occurrences.after_index = index;
  }

  struct Link {
    LinePair pair;
    std::size_t previous;
  };
  constexpr auto none = static_cast<std::size_t>(-1);
  std::vector<Link> links;
  std::vector<std::size_t> run_ends;  // for each length, the link that ends the best run of it
  for (std::size_t index = 0; index < before.size(); ++index) {
    const auto& occurrences = seen[before[index]];
    if (occurrences.in_before != 1 || occurrences.in_after != 1) continue;
    const auto place = std::ranges::partition_point(
        run_ends, [&](std::size_t link) { return links[link].pair.after < occurrences.after_index; });
    links.push_back({{index, occurrences.after_index}, place == run_ends.begin() ? none : *(place - 1)});
    (place == run_ends.end() ? run_ends.emplace_back() : *place) = links.size() - 1;
  }

  std::vector<LinePair> anchors;
  for (auto link = run_ends.empty() ? none : run_ends.back(); link != none; link = links[link].previous) {
    anchors.push_back(links[link].pair);
  }
  std::ranges::reverse(anchors);
  return anchors;
}

void diff_exactly(DiffLines before, DiffLines after, std::vector<LineEdit>& edits) {
  dtl::Diff<std::string_view> diff({before.begin(), before.end()}, {after.begin(), after.end()}, true);
  diff.compose();
  for (const auto& [line, info] : diff.getSes().getSequence()) {
    edits.push_back({info.type == dtl::SES_COMMON ? ' ' : (info.type == dtl::SES_ADD ? '+' : '-'), line});
  }
}

void diff_stretch(DiffLines before, DiffLines after, bool may_anchor, std::vector<LineEdit>& edits) {
  const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  mark_lines(' ', before.first(head), edits);
  before = before.subspan(head);
  after = after.subspan(head);
  const auto tail = before.last(static_cast<std::size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin()));
  before = before.first(before.size() - tail.size());
  after = after.first(after.size() - tail.size());

  const std::size_t product = before.size() * after.size();
  if (product != 0 && product <= largest_exact_product) {
    diff_exactly(before, after, edits);
  } else if (product != 0 && may_anchor) {
    LinePair next = {0, 0};
    for (const auto anchor : find_anchors(before, after)) {
      diff_stretch(before.subspan(next.before, anchor.before - next.before),
                   after.subspan(next.after, anchor.after - next.after), false, edits);
      edits.push_back({' ', before[anchor.before]});
      next = {anchor.before + 1, anchor.after + 1};
    }
    diff_stretch(before.subspan(next.before), after.subspan(next.after), false, edits);
  } else {
    mark_lines('-', before, edits);
    mark_lines('+', after, edits);
  }
  mark_lines(' ', tail, edits);
}

// Just past the context of the last change that shares a hunk with the one at `change`.
std::size_t hunk_end(std::span<const LineEdit> edits, std::size_t change) {
  for (auto index = change; index < edits.size() && index <= change + 2 * context_lines + 1; ++index) {
    if (edits[index].mark != ' ') change = index;
  }
  return std::min(edits.size(), change + 1 + context_lines);
}

std::string format_hunks(std::span<const LineEdit> edits) {
  std::string text;
  LinePair passed = {0, 0};
  std::size_t printed = 0;
  for (std::size_t index = 0; index < edits.size(); ++index) {
    if (index < printed || edits[index].mark == ' ') continue;
    const std::size_t start = index - std::min(index, context_lines);
    passed = {passed.before + start - printed, passed.after + start - printed};
    printed = hunk_end(edits, index);

    std::string body;
    LinePair size = {0, 0};
    for (const auto& edit : edits.subspan(start, printed - start)) {
      if (edit.mark != '+') ++size.before;
      if (edit.mark != '-') ++size.after;
      body.append(1, edit.mark).append(edit.line).append("\n");
    }
    text += fmt::format("@@ -{},{} +{},{} @@\n{}", passed.before + (size.before == 0 ? 0 : 1), size.before,
                        passed.after + (size.after == 0 ? 0 : 1), size.after, body);
    passed = {passed.before + size.before, passed.after + size.after};
  }
  return text;
}

}  // namespace

std::string diff_texts(std::string_view before, std::string_view after, std::string_view label) {
  std::vector<LineEdit> edits;
  diff_stretch(lines_to_diff(before), lines_to_diff(after), true, edits);
  const std::string hunks = format_hunks(edits);
  if (hunks.empty()) return "";
  const std::string name = printable(label);
  return fmt::format("--- {}\n+++ {}\n{}", before.empty() ? "/dev/null" : name, after.empty() ? "/dev/null" : name,
                     hunks);
}

}  // namespace projectgate
