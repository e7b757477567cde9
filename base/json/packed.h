#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// The byte layout of messages to and from workers. Both ends are the same program, so values travel as they lie in
// memory, and a text is a 32-bit length and its bytes.
namespace projectgate {

// A JSON value starts with its tag. A number is followed by a double; a string by a text; an array by a 32-bit count
// and its items; an object by a count and, for each member, a text and a value.
enum class PackedTag : std::uint8_t { null, no, yes, number, string, array, object };

class PackedWriter {
 public:
  template <typename T>
  void put(T value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }
  void put_count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }
  void put_text(std::string_view text) {
    put_count(text.size());
    std::copy(text.begin(), text.end(), extend(text.size()));
  }

  // For a count that is known only after what it counts.
  std::size_t reserve_count() {
    put_count(0);
    return size_ - sizeof(std::uint32_t);
  }
  void set_count(std::size_t at, std::uint32_t count) { std::memcpy(&buffer_[at], &count, sizeof count); }

  std::string_view bytes() const { return {buffer_.data(), size_}; }

 private:
  char* extend(std::size_t size) {
    if (size_ + size > buffer_.size()) buffer_.resize(std::max<std::size_t>(2 * (size_ + size), 512));
    size_ += size;
    return &buffer_[size_ - size];
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

// Past the end it reads zeros and empty texts, and is no longer intact.
class PackedReader {
 public:
  explicit PackedReader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  T take() {
    T value{};
    if (const std::string_view bytes = take_bytes(sizeof value); !bytes.empty()) {
      std::memcpy(&value, bytes.data(), sizeof value);
    }
    return value;
  }
  // Of things that follow, each at least one byte long.
  std::uint32_t take_count() {
    const auto count = take<std::uint32_t>();
    intact_ = intact_ && count <= rest_.size();
    return intact_ ? count : 0;
  }
  std::string_view take_text() { return take_bytes(take<std::uint32_t>()); }

  bool intact() const { return intact_; }
  bool at_end() const { return rest_.empty() || !intact_; }

 private:
  std::string_view take_bytes(std::size_t size) {
    intact_ = intact_ && size <= rest_.size();
    if (!intact_) return "";
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view rest_;
  bool intact_ = true;
};

}  // namespace projectgate
