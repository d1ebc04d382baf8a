// xsim: runs a program for XMOS's multithreaded processors.
#include <fmt/core.h>
#include <sysc/kernel/sc_externs.h>

#include <cstdlib>

#include "sim/cli/xsim.hpp"

int sc_main(int argc, char** argv) try {
  const auto options = sim::parse_options(argc, argv);
  return options ? sim::xsim(*options) : 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "xsim: {}\n", error.what());
  return 1;
}

// SystemC's own `main` would print a banner among the program's output.
int main(int argc, char** argv) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}
