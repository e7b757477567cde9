#include <cstdint>
#include <cstdlib>

#include "webhook/review.h"

// Any body is refused or understood, and what we answer is JSON that carries the same uid.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const auto review = webhook::parse_review({reinterpret_cast<const char*>(data), size});
  if (!review) return 0;
  const std::string description = describe(review->request);
  const auto answer = JsonView::parse(webhook::format_answer(review->uid, {false, description, {description}}));
  if (!answer || (*answer)["response"]["uid"].text() != review->uid) std::abort();
  return 0;
}
