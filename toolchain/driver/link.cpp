#include "toolchain/driver/link.hpp"

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/driver/translate.hpp"
#include "toolchain/driver/two_cores.hpp"
#include "toolchain/mapper/mapper.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain::driver {
namespace {

mapper::Options mapper_options(const Job& job) {
  mapper::Options options{.report = job.options.report};
  if (!job.options.output.empty()) options.output = job.options.output;
  for (std::span<const std::string> flags = job.options.mapper_flags; !flags.empty();) {
    if (!mapper::take_option(flags, options)) {
      isa::fail("the mapper has no option '{}'; see xmap --help", flags.front());
    }
  }
  job.check_writable(options.output);
  job.check_writable(options.map_file);
  return options;
}

mapper::Input prepare(const Job& job, const Input& input) {
  if (input.language == Language::object) return {input.path};
  if (input.language == Language::library) {
    Arguments folders = job.options.library_folders;
    folders.push_back(job.guest_folder + "/lib");
    return {mapper::find_library(input.path, folders)};
  }
  Object object = to_object(job, input);
  if (job.options.save_temps) isa::write_file(job.intermediate(input, ".o"), write_object(object));
  return {input.path, std::move(object)};
}

}  // namespace

void link(const Job& job) {
  const mapper::Options options = mapper_options(job);
  const std::string supplied = job.guest_folder + "/lib";

  std::vector<mapper::Input> inputs;
  if (job.options.start_files) inputs.push_back({supplied + "/crt0.o"});
  for (const Input& input : job.options.inputs) inputs.push_back(prepare(job, input));
  if (job.has_rv32_core()) generate_code(job, inputs);
  if (job.options.standard_libraries) {
    for (const std::string& archive : archives_in(supplied)) inputs.push_back({archive});
  } else if (job.options.start_files) {
    inputs.push_back({supplied + "/libstart.a"});
  }
  mapper::link(std::move(inputs), job.board, options);
}

}  // namespace toolchain::driver
