#include "policy/jq/value.h"

#include <array>

#include "base/limits.h"

namespace projectgate {
namespace {

jv make_string(std::string_view text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

// Objects use the same few keys over and over. One that is kept costs no allocation, UTF-8 check or hash.
jv make_key(std::string_view text) {
  struct Kept {
    std::string text;
    JqValue key;
  };
  constexpr std::size_t longest = 64;
  static std::array<Kept, 4096> keys;
  if (text.empty() || text.size() > longest) return make_string(text);
  Kept& kept = keys[std::hash<std::string_view>{}(text) % keys.size()];
  if (kept.text != text) kept = {std::string(text), JqValue(make_string(text))};
  return kept.key.copy();
}

jv unpack_jv(PackedReader& in, std::size_t depth) {
  // No parser of ours lets such depth through, but the stack should not depend on that.
  if (depth > 2 * limits::nesting) return jv_null();
  switch (in.take<PackedTag>()) {
    case PackedTag::no:
      return jv_false();
    case PackedTag::yes:
      return jv_true();
    case PackedTag::number:
      return jv_number(in.take<double>());
    case PackedTag::string:
      return make_string(in.take_text());
    case PackedTag::array: {
      const std::uint32_t count = in.take_count();
      jv array = jv_array_sized(static_cast<int>(std::min<std::uint32_t>(count, 1024)));
      for (std::uint32_t i = 0; i < count && in.intact(); ++i) array = jv_array_append(array, unpack_jv(in, depth + 1));
      return array;
    }
    case PackedTag::object: {
      jv object = jv_object();
      for (std::uint32_t left = in.take_count(); left > 0 && in.intact(); --left) {
        const jv key = make_key(in.take_text());
        object = jv_object_set(object, key, unpack_jv(in, depth + 1));
      }
      return object;
    }
    default:
      return jv_null();
  }
}

}  // namespace

std::string JqValue::to_text() const {
  const JqValue text(kind() == JV_KIND_STRING ? copy() : jv_dump_string(copy(), 0));
  return {jv_string_value(text.value_), static_cast<std::size_t>(jv_string_length_bytes(text.copy()))};
}

JqValue unpack_value(PackedReader& in) {
  return JqValue(unpack_jv(in, 0));
}

JqValue unpack_text(PackedReader& in) {
  return JqValue(make_string(in.take_text()));
}

}  // namespace projectgate
