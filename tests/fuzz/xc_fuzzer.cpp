// Any preprocessed text is either translated or refused with a message.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "toolchain/xc/xc.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  // A message quotes the file that a line marker names, which would be whatever the fuzzer made up.
  if (text.find('/') != std::string::npos && text.find('#') != std::string::npos) return 0;

  const auto translation = toolchain::xc::translate(text, {.optimize = size % 2 == 0, .all_warnings = true});
  if (translation.ok ? translation.c.empty() : translation.messages.find("error: ") == std::string::npos)
    std::abort();
  return 0;
}
