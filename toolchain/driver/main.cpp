#include <fmt/core.h>

#include <cstdlib>

#include "toolchain/driver/driver.hpp"
#include "toolchain/driver/system.hpp"

int main(int argc, char** argv) try {
  using namespace toolchain::driver;
  const Options options = parse_options(Arguments(argv + 1, argv + argc));
  if (options.show_help) {
    fmt::print("{}", usage());
  } else if (options.show_version || (options.verbose && options.inputs.empty())) {
    fmt::print("xcc {}\n", XSIM_VERSION);
  } else {
    run(options);
  }
  return EXIT_SUCCESS;
} catch (const toolchain::driver::Reported&) {
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  fmt::print(stderr, "xcc: {}\n", error.what());
  return EXIT_FAILURE;
}
