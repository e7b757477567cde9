#include "https/url.h"

#include <algorithm>

#include "base/text.h"
#include "https/client.h"

namespace projectgate::https {

Result<Url> parse_url(std::string_view text) {
  Url url;
  url.tls = text.starts_with("https://");
  if (!url.tls && !text.starts_with("http://")) return fail("the URL must start with https:// or http://");
  if (text.find_first_of("@?#") != std::string_view::npos ||
      std::ranges::any_of(text, [](unsigned char c) { return c <= ' '; })) {
    return fail("the URL must hold no user name, query, fragment or white space");
  }
  text.remove_prefix(text.find("//") + 2);
  while (text.ends_with('/')) text.remove_suffix(1);
  std::string_view host = text.substr(0, text.find('/'));
  url.authority = host;
  url.prefix = text.substr(host.size());

  url.port = url.tls ? 443 : 80;
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    url.port = parse_number<std::uint16_t>(host.substr(colon + 1)).value_or(0);
    if (url.port == 0) return fail("the URL's port must be a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) return fail("the URL names no host");
  url.host = host;
  return url;
}

std::string url_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = is_alphanumeric(byte) || c == '-' || c == '_' || c == '.' || c == '~';
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace projectgate::https
