#pragma once

extern "C" {
#include <jv.h>
}

#include <string>
#include <utility>

#include "base/json/packed.h"

namespace projectgate {

// Owns one reference to a libjq value. libjq's functions consume their arguments: give them copy() or release().
class JqValue {
 public:
  JqValue() : value_(jv_null()) {}
  explicit JqValue(jv value) : value_(value) {}
  JqValue(JqValue&& other) noexcept : value_(other.release()) {}
  JqValue& operator=(JqValue&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~JqValue() { jv_free(value_); }

  jv_kind kind() const { return jv_get_kind(value_); }
  jv copy() const { return jv_copy(value_); }
  jv release() { return std::exchange(value_, jv_null()); }

  // A string's own text, or else the value as JSON.
  std::string to_text() const;

 private:
  jv value_;
};

// The next value that JsonView::pack() wrote.
JqValue unpack_value(PackedReader& in);
JqValue unpack_text(PackedReader& in);

}  // namespace projectgate
