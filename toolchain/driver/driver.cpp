#include "toolchain/driver/driver.hpp"

#include <utility>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/driver/clang.hpp"
#include "toolchain/driver/link.hpp"
#include "toolchain/driver/translate.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain::driver {
namespace {

// Whether the input has anything left to go through before the stage ends.
bool takes_part(const Input& input, Stage last_stage) {
  return input.language < (last_stage == Stage::assemble ? Language::object : Language::assembly);
}

void write_product(const std::string& path, std::string_view contents) {
  if (path == "-") {
    fmt::print("{}", contents);
  } else {
    isa::write_file(path, contents);
  }
}

void translate_alone(const Job& job, const Input& source) {
  const Options& options = job.options;
  if (options.last_stage == Stage::preprocess) {
    preprocess(job, source, options.output.empty() ? "-" : job.product(source, ".i"));
  } else if (options.last_stage == Stage::compile) {
    write_product(job.product(source, ".s"), to_assembly(job, source));
  } else {
    isa::write_file(job.product(source, ".o"), write_object(to_object(job, source)));
  }
}

}  // namespace

void run(Options options) {
  if (options.inputs.empty()) isa::fail("no input files; see xcc --help");
  const Job job(std::move(options));
  if (job.options.last_stage == Stage::map) return link(job);

  for (const Input& input : job.options.inputs) {
    if (takes_part(input, job.options.last_stage)) {
      translate_alone(job, input);
    } else if (input.language != Language::library) {
      fmt::print(stderr, "xcc: warning: {} is not used, because xcc stops before it would be\n", input.path);
    }
  }
}

}  // namespace toolchain::driver
