// Bad input is reported by throwing an `Error` whose text names the file and the cause. Each tool's `main`
// prints it after the tool's name and fails.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace isa {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace isa
