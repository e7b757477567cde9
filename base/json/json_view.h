#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json/field_selection.h"
#include "base/json/json.h"
#include "base/json/packed.h"
#include "base/limits.h"

namespace projectgate {

// A read-only JSON value, parsed by simdjson: what the request path uses instead of Json. Copies are cheap, and each
// keeps the whole parsed text alive. Reads never fail: what is missing or of another type is null or empty.
class JsonView {
 public:
  JsonView() = default;  // null

  static Result<JsonView> parse(std::string_view text, std::size_t max_nesting = limits::nesting);
  static Result<JsonView> from(const Json& value);

  bool is_null() const;
  bool is_object() const;
  bool is_array() const;
  bool is_string() const;
  bool is_true() const;
  std::string_view text() const;
  std::optional<std::int64_t> integer() const;

  JsonView operator[](std::string_view key) const;
  std::vector<JsonView> items() const;
  std::vector<std::pair<std::string_view, JsonView>> members() const;

  // Deep equality, whatever the order of keys.
  bool operator==(const JsonView& other) const;
  // Whether both view the very same value of the same parsed text.
  bool is_same_as(const JsonView& other) const { return element_ == other.element_; }

  std::string to_text() const;
  // Of what pack() would write.
  std::string to_text(std::vector<const FieldSelection*> selections) const;
  Json to_json() const;
  // Appends the form in which values travel to a worker. Leaves out `metadata.managedFields`.
  void pack(PackedWriter& out) const;
  // The same, of no more than one of `selections` needs.
  void pack(PackedWriter& out, std::vector<const FieldSelection*> selections) const;

 private:
  friend struct JsonViewAccess;

  std::shared_ptr<const void> document_;
  std::array<std::uintptr_t, 2> element_{};  // a simdjson::dom::element, kept opaque for the sake of compile time
};

}  // namespace projectgate
