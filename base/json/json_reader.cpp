#include "base/json/document_builder.h"

namespace projectgate {
namespace {

// How far the parser has read.
struct JsonProgress {
  const char* at;
  int line = 1;
  int token_line = 1;  // of the last character that was not blank: a number's end is known only one character later
};

// nlohmann's events carry no position, so the input itself counts lines.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  JsonProgress* progress;

  reference operator*() const { return *at; }
  bool operator==(const CountingIterator& other) const { return at == other.at; }
  CountingIterator& operator++() {
    if (*at == '\n') ++progress->line;
    if (static_cast<unsigned char>(*at) > ' ') progress->token_line = progress->line;
    progress->at = ++at;
    return *this;
  }
};

struct JsonEvents {
  DocumentBuilder& builder;
  const JsonProgress& progress;

  bool add(Json value) {
    builder.value(std::move(value), progress.token_line);
    return true;
  }
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  bool binary(Json::binary_t&) { return false; }
  bool key(std::string& name) {
    builder.key(std::move(name), progress.token_line);
    return true;
  }
  bool start(Json container) {
    builder.open(std::move(container), progress.token_line);
    return true;
  }
  bool start_object(std::size_t) { return start(Json::object()); }
  bool start_array(std::size_t) { return start(Json::array()); }
  bool end_object() {
    builder.close();
    return true;
  }
  bool end_array() { return end_object(); }

  // nlohmann's own message quotes the text, which may be a Secret's.
  bool parse_error(std::size_t, const std::string&, const Json::exception&) {
    builder.refuse(progress.token_line, "not valid JSON");
  }
};

// Reads one value and, if `whole`, insists that nothing follows it.
void read_json_value(JsonProgress& progress, const char* end, DocumentBuilder& builder, bool whole) {
  JsonEvents events{builder, progress};
  Json::sax_parse(CountingIterator{progress.at, &progress}, CountingIterator{end, &progress}, &events,
                  Json::input_format_t::json, whole);
}

}  // namespace

void read_json_stream(std::string_view text, DocumentBuilder& builder) {
  const char* end = text.data() + text.find_last_not_of(" \t\r\n") + 1;
  JsonProgress progress{text.data()};
  while (progress.at < end) read_json_value(progress, end, builder, false);
}

Result<Json> parse_json(std::string_view text) {
  DocumentBuilder builder("", {.expand_lists = false});
  JsonProgress progress{text.data()};
  try {
    read_json_value(progress, text.data() + text.size(), builder, true);
  } catch (const Error& error) {
    return fail("{} (line {})", error.message, error.where.line);
  }
  const std::vector<Document> documents = builder.take_documents();
  // The builder made the value mutable, and no one else has seen it.
  return documents.empty() ? Json() : std::move(const_cast<Json&>(documents.front().value()));
}

}  // namespace projectgate
