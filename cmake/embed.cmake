# Writes the source file behind projectgate_embed().
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${ROOT} ${file})
  file(SIZE ${file} size)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${path}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <vector>

#include \"base/embedded.h\"

namespace projectgate::embedded {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static const std::vector<EmbeddedFile> files = {
${entries}  };
  return files;
}
}
")
