#include "diff/fetch/semver.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "base/text.h"

namespace projectgate::diff {
namespace {

struct Version {
  std::array<std::uint64_t, 3> numbers{};
  std::size_t given = 0;  // how many numbers stand before a wildcard or the end
  bool has_wildcard = false;
  // Numeric identifiers sort first, and by value.
  std::vector<std::tuple<bool, std::uint64_t, std::string_view>> pre_release;

  auto rank() const { return std::tuple(numbers, pre_release.empty(), pre_release); }
};

struct Bound {
  std::string_view op;
  Version version;
};

std::optional<Version> parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  text = text.substr(0, text.find('+'));
  Version version;
  if (const auto dash = text.find('-'); dash != std::string_view::npos) {
    for (const auto part : split(text.substr(dash + 1), '.')) {
      const auto number = parse_number<std::uint64_t>(part);
      version.pre_release.emplace_back(!number, number.value_or(0), part);
    }
    text = text.substr(0, dash);
  }
  const auto parts = split(text, '.');
  if (text.empty() || parts.size() > version.numbers.size()) return std::nullopt;
  for (const auto part : parts) {
    const auto number = parse_number<std::uint64_t>(part);
    if (!number && part != "*" && part != "x" && part != "X") return std::nullopt;
    version.has_wildcard = version.has_wildcard || !number;
    if (number && !version.has_wildcard) version.numbers.at(version.given++) = *number;
  }
  return version;
}

std::optional<std::vector<Bound>> parse_bounds(std::string_view text) {
  std::vector<Bound> bounds;
  const auto take = [&text](std::size_t size) {
    const auto taken = text.substr(0, size);
    text.remove_prefix(taken.size());
    return taken;
  };
  while (take(text.find_first_not_of(" ,")), !text.empty()) {
    auto op = take(text.find_first_not_of("<>=!~^-"));
    take(text.find_first_not_of(' '));
    const auto version = parse_version(take(text.find_first_of(" ,")));
    if (!version) return std::nullopt;
    if (op == "-" && !bounds.empty()) {
      bounds.back().op = ">=";
      op = "<=";
    }
    bounds.push_back({op, *version});
  }
  return bounds;
}

bool is_within(const Version& version, const Bound& bound) {
  const Version& limit = bound.version;
  const auto shares = [&](std::size_t count) {
    return std::equal(limit.numbers.begin(), limit.numbers.begin() + std::min(count, limit.given),
                      version.numbers.begin());
  };
  const bool at_least = version.rank() >= limit.rank();
  const bool equal = limit.given == 3 ? version.rank() == limit.rank() : at_least && shares(3);
  if (bound.op.empty() || bound.op == "=") return equal;
  if (bound.op == "!=") return !equal;
  if (bound.op == ">") return at_least && !equal;
  if (bound.op == "<") return !at_least;
  if (bound.op == ">=" || bound.op == "=>") return at_least;
  if (bound.op == "<=" || bound.op == "=<") return !at_least || equal;
  if (bound.op == "~" || bound.op == "~>") return at_least && shares(2);
  if (bound.op == "^") return at_least && shares(limit.numbers[0] != 0 ? 1 : (limit.numbers[1] != 0 ? 2 : 3));
  return false;
}

bool is_within_all(const Version& version, const std::vector<Bound>& bounds) {
  const auto names_pre_release = [](const Bound& bound) { return !bound.version.pre_release.empty(); };
  if (!version.pre_release.empty() && std::ranges::none_of(bounds, names_pre_release)) return false;
  return std::ranges::all_of(bounds, [&](const Bound& bound) { return is_within(version, bound); });
}

}  // namespace

std::optional<std::string> highest_in_range(std::string_view range, std::span<const std::string> tags) {
  // The revision reaches plugins' scripts as a variable, so a range must not carry other text along.
  const auto belongs = [](char character) {
    return is_alphanumeric(character) || has_text(" ,|<>=!~^*+-.", character);
  };
  if (!std::ranges::all_of(range, belongs)) return std::nullopt;
  if (const auto single = parse_version(range); single && !single->has_wildcard) return std::nullopt;
  std::optional<std::string> best_tag;
  Version best;
  for (const auto alternative : split(range, '|')) {
    const auto bounds = parse_bounds(alternative);
    if (!bounds) return std::nullopt;
    if (bounds->empty()) continue;
    for (const auto& tag : tags) {
      const auto version = parse_version(tag);
      if (!version || version->has_wildcard || !is_within_all(*version, *bounds)) continue;
      if (best_tag && version->rank() <= best.rank()) continue;
      best = *version;
      best_tag = tag;
    }
  }
  return best_tag;
}

std::string plain_version(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  return std::string(version.substr(0, version.find_first_of("-+")));
}

}  // namespace projectgate::diff
