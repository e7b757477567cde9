#pragma once

#include <span>
#include <string>

// Argo CD has two glob dialects. In both, a malformed pattern matches nothing.
namespace projectgate {

// Go's filepath.Match, for groups, kinds and names: `*`, `?`, `[a-z]`, `[^a-z]` and `\`.
bool name_glob_matches(std::string_view pattern, std::string_view text);
bool any_glob_matches(std::span<const std::string> patterns, std::string_view text);
bool name_glob_is_valid(std::string_view pattern);

// The dialect of destinations and repositories: `*`, `**`, `?`, `[a-z]`, `[!a-z]`, `{a,b}` and `\`.
// `*` and `?` stop at `separator`, if one is given. A leading `!` is the caller's business.
bool destination_glob_matches(std::string_view pattern, std::string_view text, char separator = '\0');
bool destination_glob_is_valid(std::string_view pattern);

}  // namespace projectgate
