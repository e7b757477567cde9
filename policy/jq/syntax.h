#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// jq's syntax tree, for analysis only. libjq alone decides what is valid and what it gives.
namespace projectgate {

struct JqNode {
  enum class Kind : std::uint8_t {
    identity,
    number,         // text
    string,         // text, without its quotes and escapes
    interpolation,  // the expressions within a string
    variable,       // text
    field,          // text, of children[0]
    index,          // children[0][children[1]]
    slice,          // children[0][from:to]
    iterate,        // children[0][]
    attempt,        // try children[0] catch children[1], which may be absent
    array,          // [children[0]], which may be absent
    object,         // keys and values
    call,           // text(children...); `..`, formats and `break` are calls too
    pipe,
    binary,       // children[0] text children[1]; `,` is one too
    conditional,  // if children[0] then children[1] else children[2]
    binding,      // children[0] as names | children[1]
    fold,         // text is reduce or foreach: children[0] as names (children[1]; ...)
    definition,   // def text(names): children[0]; children[1]
  };

  Kind kind = Kind::identity;
  std::string text = {};
  std::vector<JqNode> children = {};
  std::vector<std::string> names = {};  // a variable's starts with `$`
  bool destructures = false;            // `names` are parts of the value, not the whole
  std::size_t height = 1;
};

// Nothing if the source is not jq that this parser knows, or is nested past the limit.
std::optional<JqNode> parse_jq(std::string_view source);

}  // namespace projectgate
