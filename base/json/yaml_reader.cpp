#include <simdjson.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/json/document_builder.h"
#include "base/json/yaml_scalar.h"
#include "base/json/yaml_text.h"
#include "base/limits.h"
#include "base/text.h"

namespace projectgate {
namespace {

struct Extent {
  std::size_t bytes = sizeof(Json);
  std::size_t depth = 0;
};

Extent extent_of(const Json& value) {
  Extent extent;
  if (value.is_string()) extent.bytes += value.get_ref<const std::string&>().size();
  if (!value.is_structured()) return extent;
  for (auto child = value.begin(); child != value.end(); ++child) {
    const Extent inner = extent_of(*child);
    extent.bytes += inner.bytes + (value.is_object() ? child.key().size() : 0);
    extent.depth = std::max(extent.depth, inner.depth);
  }
  ++extent.depth;
  return extent;
}

class YamlEvents : public YAML::EventHandler {
 public:
  // `text` is what yaml-cpp reads of `part`.
  YamlEvents(DocumentBuilder& builder, const YamlPart& part, std::string_view text, AliasBudget& expansion_left)
      : builder_(builder),
        part_(part),
        text_(text),
        expansion_left_(expansion_left),
        is_utf8_(simdjson::validate_utf8(text)) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray `,` yaml-cpp gives empty documents for ever.
    if (mark.pos == last_start_) builder_.refuse(line_of(mark), "not valid YAML: unexpected character");
    is_dropped_ = part_.is_one_document && last_start_ >= 0;
    last_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(Json(), mark, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (text == "<<" && tag == "?" && builder_.expects_key()) return builder_.merge_key(line_of(mark));
    if (hides_line_break(text, text_[std::min<std::size_t>(mark.pos, text_.size() - 1)])) {
      builder_.refuse(line_of(mark),
                      "a Unicode line separator in this value ends a line for kubectl, but not for other "
                      "tools; remove it, or put the value in double quotes");
    }
    if (builder_.is_written_for_us() && text.empty() && tag.size() > 1 && tag.starts_with('!')) {
      builder_.refuse(line_of(mark), "YAML reads a word that starts with ! as a tag, and its value as empty; quote it");
    }
    add(typed(text, tag, mark), mark, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) builder_.refuse(line_of(mark), "an alias stands inside its own anchor");
    if (builder_.depth() + charge(found->second, line_of(mark)).depth > limits::nesting) {
      builder_.refuse(line_of(mark), fmt::format("nested deeper than the limit of {}", limits::nesting));
    }
    add(found->second, mark, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Json::array(), mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Json::object(), mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  Json typed(const std::string& text, const std::string& tag, const YAML::Mark& mark) const {
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    const std::string_view type = tag.starts_with(standard) ? std::string_view(tag).substr(standard.size()) : "";
    if (tag == "?" || type == "int" || type == "float" || type == "bool" || type == "null") {
      if (std::optional<Json> value = resolve_plain_scalar(text)) {
        if (value->is_number_float() && std::isnan(value->get<double>())) {
          builder_.refuse(line_of(mark), "Kubernetes has no infinite or undefined numbers; quote the value");
        }
        return std::move(*value);
      }
    }
    if (type == "binary") {
      Result<std::string> bytes = base64_decode(text);
      if (!bytes) builder_.refuse(line_of(mark), "a !!binary value is not valid base64");
      return std::move(*bytes);
    }
    if (simdjson::validate_utf8(text)) return text;
    if (!is_utf8_) builder_.refuse(line_of(mark), "not valid UTF-8; save the file as UTF-8");
    return with_escapes_as_utf8(text);
  }

  void add(Json value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (is_dropped_ && !value.is_null()) refuse_dropped(mark);
    remember(anchor, value, line_of(mark));
    if (!builder_.expects_key()) return builder_.value(std::move(value), line_of(mark));
    if (value.is_null() || value.is_structured()) refuse_key(mark);
    builder_.key(value.is_string() ? std::move(value.get_ref<std::string&>()) : to_text(value), line_of(mark));
  }

  void open(Json container, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (is_dropped_) refuse_dropped(mark);
    if (builder_.expects_key()) refuse_key(mark);
    builder_.open(std::move(container), line_of(mark));
    open_anchors_.emplace_back(anchor, line_of(mark));
  }

  void close() {
    remember(open_anchors_.back().first, builder_.current(), open_anchors_.back().second);
    open_anchors_.pop_back();
    builder_.close();
  }

  void remember(YAML::anchor_t anchor, const Json& value, int line) {
    if (anchor == YAML::NullAnchor) return;
    charge(value, line);
    anchors_[anchor] = value;
  }

  Extent charge(const Json& copied, int line) {
    const Extent extent = extent_of(copied);
    if ((expansion_left_ -= static_cast<std::int64_t>(extent.bytes)) < 0) {
      builder_.refuse(line, fmt::format("YAML aliases expand past the limit of {} MiB plus {} times the file's size",
                                        limits::alias_expansion / limits::mib, limits::alias_growth));
    }
    return extent;
  }

  [[noreturn]] void refuse_key(const YAML::Mark& mark) const {
    builder_.refuse(line_of(mark), "a key must be a string; quote it, or render the file first if it is a template");
  }

  [[noreturn]] void refuse_dropped(const YAML::Mark& mark) const {
    builder_.refuse(line_of(mark),
                    "kubectl and Argo CD would drop what starts here, since the document above has ended; "
                    "indent the two alike, or part them with a line `---` that has LF or CRLF around it");
  }

  int line_of(const YAML::Mark& mark) const { return part_.first_line + mark.line; }

  DocumentBuilder& builder_;
  const YamlPart& part_;
  std::string_view text_;
  AliasBudget& expansion_left_;
  bool is_utf8_;
  bool is_dropped_ = false;
  int last_start_ = -1;
  std::map<YAML::anchor_t, Json> anchors_;
  std::vector<std::pair<YAML::anchor_t, int>> open_anchors_;
};

void read_yaml_part(const YamlPart& part, DocumentBuilder& builder, AliasBudget& expansion_left) {
  std::istringstream stream(text_for_yaml_cpp(part, builder));
  try {
    YAML::Parser parser(stream);
    YamlEvents events(builder, part, stream.view(), expansion_left);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    // After a colon, yaml-cpp's messages quote the text, which may be a Secret's.
    const std::string cause = error.msg == YAML::ErrorMsg::DOC_IN_SCALAR ? "a quote above this line is never closed"
                                                                         : error.msg.substr(0, error.msg.find(':'));
    // The last line is the marker that we added.
    const int last_line = static_cast<int>(std::ranges::count(stream.view(), '\n')) - 1;
    const int line = std::min(error.mark.line + 1, last_line);
    const std::string_view slip = hidden_slip(stream.view(), line);
    builder.refuse(part.first_line + line - 1,
                   fmt::format("not valid YAML: {}{}{}", cause, slip.empty() ? "" : "; ", slip));
  }
}

}  // namespace

std::int64_t alias_budget_for(std::span<const YamlPart> parts) {
  std::size_t bytes = limits::alias_expansion;
  for (const YamlPart& part : parts) bytes += limits::alias_growth * part.text.size();
  return static_cast<std::int64_t>(bytes);
}

void read_yaml_stream(std::span<const YamlPart> parts, DocumentBuilder& builder, AliasBudget& expansion_left) {
  for (const YamlPart& part : parts) read_yaml_part(part, builder, expansion_left);
}

}  // namespace projectgate
