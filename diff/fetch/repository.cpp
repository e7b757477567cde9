#include "diff/fetch/repository.h"

#include <algorithm>

#include "base/json/json.h"
#include "base/text.h"
#include "policy/model/glob.h"

namespace projectgate::diff {
namespace {

// "user:password@host:port", as a view into `url`.
std::string_view url_authority(std::string_view url) {
  const auto scheme_end = url.find("://");
  if (scheme_end != std::string_view::npos) url.remove_prefix(scheme_end + 3);
  return url.substr(0, url.find_first_of("/?#"));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const bool may_be_escape = text[index] == '%' && index + 2 < text.size();
    const auto escaped = may_be_escape ? parse_number<unsigned char>(text.substr(index + 1, 2), 16) : std::nullopt;
    decoded += static_cast<char>(escaped.value_or(text[index]));
    if (escaped) index += 2;
  }
  return decoded;
}

// Helm's OCI repositories are written both with and without the scheme.
std::string lookup_key(std::string_view url) {
  if (url.starts_with("oci://")) url.remove_prefix(6);
  if (url.ends_with('/')) url.remove_suffix(1);
  return normalized_url(url);
}

bool has_credentials(const Repository& repository) {
  const auto keys = {"username",      "password",          "bearerToken",
                     "sshPrivateKey", "tlsClientCertData", "githubAppPrivateKey"};
  return std::ranges::any_of(keys, [&](const char* key) { return !repository.setting(key).empty(); });
}

}  // namespace

std::string Repository::setting(std::string_view key) const {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : found->second;
}

Repository KnownRepositories::find(const std::string& url, const std::string& project) const {
  Repository found = split_user_info(url);
  if (!found.setting("password").empty()) return found;
  const std::string key = lookup_key(url);
  const auto adopt = [&](const Repository& from) {
    for (const auto& [name, value] : from.settings) {
      if (!value.empty()) found.settings[name] = value;
    }
  };

  const Repository* own = nullptr;
  for (const auto& repository : repositories) {
    if (lookup_key(repository.url) != key) continue;
    const std::string scope = repository.setting("project");
    if (scope == project || (scope.empty() && own == nullptr)) own = &repository;
  }
  const Repository* longest = nullptr;
  for (const auto& candidate : templates) {
    // The hosts are compared too: "https://git.example.com" is also a prefix of "https://git.example.com.other.net".
    const std::string prefix = lookup_key(candidate.url);
    if (!key.starts_with(prefix) || host_of(prefix) != host_of(key)) continue;
    if (longest == nullptr || candidate.url.size() > longest->url.size()) longest = &candidate;
  }
  if (longest != nullptr && (own == nullptr || !has_credentials(*own))) adopt(*longest);
  if (own != nullptr) adopt(*own);
  return found;
}

std::string KnownRepositories::authority_for(std::string_view url) const {
  const std::string host = host_of(url);
  const auto found = authorities.find(host.substr(0, host.rfind(':')));
  return found == authorities.end() ? "" : found->second;
}

std::string normalized_url(std::string_view url) {
  std::string text = lower_case(trim(url));
  const bool scp_style = !has_text(text, "://") && has_text(text, '@');
  if (const auto colon = text.find(':'); scp_style && colon != std::string::npos) text[colon] = '/';
  if (text.ends_with(".git")) text.resize(text.size() - 4);
  return text.starts_with("ssh://") ? text.substr(6) : text;
}

std::string host_of(std::string_view url) {
  const std::string normalized = normalized_url(url);
  const auto authority = url_authority(normalized);
  return std::string(authority.substr(authority.rfind('@') + 1));
}

Repository split_user_info(const std::string& url) {
  const auto authority = url_authority(url);
  const auto at = authority.rfind('@');
  if (at == std::string_view::npos || !(url.starts_with("http://") || url.starts_with("https://"))) return {url};
  const auto user_info = authority.substr(0, at);
  const auto colon = std::min(user_info.find(':'), user_info.size());
  return {std::string(url).erase(static_cast<std::size_t>(authority.data() - url.data()), at + 1),
          {{"username", percent_decoded(user_info.substr(0, colon))},
           {"password", percent_decoded(user_info.substr(std::min(colon + 1, user_info.size())))}}};
}

Result<void> check_url(const std::string& url) {
  const std::string shown = json_quoted(split_user_info(url).url);
  const std::string decoded = percent_decoded(url);
  const auto is_control = [](unsigned char character) { return std::iscntrl(character) != 0; };
  if (url.starts_with('-') || std::ranges::any_of(decoded, is_control) ||
      url.find_first_of("?#\\") != std::string::npos) {
    return fail("{} is not a repository's URL", shown);
  }
  if (contains(split(decoded, '/'), "..")) return fail("the URL {} has a \"..\" in it; write it without", shown);
  return {};
}

bool permits_repository(std::span<const std::string> source_repos, std::string_view url) {
  const std::string normalized = normalized_url(url);
  bool permitted = false;
  for (const std::string_view entry : source_repos) {
    const bool denies = entry.starts_with('!');
    const std::string pattern = normalized_url(entry.substr(denies ? 1 : 0));
    const bool matches = (!denies && pattern == "*") || destination_glob_matches(pattern, normalized, '/');
    if (denies && matches) return false;
    permitted = permitted || denies || matches;
  }
  return permitted;
}

}  // namespace projectgate::diff
