#include "toolchain/driver/link.hpp"

#include <set>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "toolchain/driver/dependencies.hpp"
#include "toolchain/driver/kept_source.hpp"
#include "toolchain/driver/translate.hpp"
#include "toolchain/driver/two_cores.hpp"
#include "toolchain/driver/versions.hpp"
#include "toolchain/mapper/mapper.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain::driver {
namespace {

struct Request {
  mapper::Options mapper;
  std::string dependency_file;  // for a rule that names the objects and libraries
};

Request request_of(const Job& job) {
  constexpr std::string_view dependency_option = "--dependency-file=";
  Request request{{.report = job.options.report}};
  if (!job.options.output.empty()) request.mapper.output = job.options.output;
  if (!job.options.xscope_file.empty()) request.mapper.xscope = isa::read_text(job.options.xscope_file);
  for (std::span<const std::string> flags = job.options.mapper_flags; !flags.empty();) {
    if (flags.front().starts_with(dependency_option)) {
      request.dependency_file = flags.front().substr(dependency_option.size());
      flags = flags.subspan(1);
    } else if (!mapper::take_option(flags, request.mapper)) {
      isa::fail("the mapper has no option '{}'; see xmap --help", flags.front());
    }
  }
  return request;
}

void check_outputs(const Job& job, const Request& request) {
  std::set<std::string> rules{request.dependency_file};
  for (const Input& input : job.options.inputs) {
    if (input.language < Language::object) rules.insert(job.dependency_file(input));
  }
  rules.erase("-");
  Arguments outputs(rules.begin(), rules.end());
  outputs.insert(outputs.end(), {request.mapper.map_file, request.mapper.json_file});
  isa::check_outputs(outputs);
  outputs.push_back(request.mapper.output);
  isa::check_outputs(outputs, ".xe");
}

// Each chip's libraries are in a folder that is named after it, but for XS1's. A chip also uses those of an
// older one with the same ABI, for whatever it would gain nothing by having its own.
Arguments supplied_folders(const Job& job) {
  Arguments folders;
  for (const isa::GenerationNames& names : isa::generations) {
    if (!can_link(names.generation, job.chip().generation) ||
        chip_of(names.generation).stack_alignment != job.chip().stack_alignment)
      continue;
    const bool is_first = names.generation == isa::generations.front().generation;
    folders.insert(folders.begin(),
                   job.guest_folder + "/lib" + (is_first ? "" : "/" + std::string(names.architecture)));
  }
  return folders;
}

mapper::Input prepare(const Job& job, const Input& input) {
  if (input.language == Language::object) return {input.path};
  if (input.language == Language::library) {
    Arguments folders = job.options.library_folders;
    for (const std::string& folder : supplied_folders(job)) folders.push_back(folder);
    return {mapper::find_library(input.path, folders)};
  }
  const std::size_t first = isa::inputs_so_far().size();
  Object object = to_object(job, input);
  job.write_dependencies(input, job.files_read_since(first));
  if (job.options.save_temps)
    isa::write_file(job.intermediate(input, ".o"),
                    write_object(job.options.keeps_source ? object : without_source(object)));
  return {input.path, std::move(object)};
}

}  // namespace

void link(const Job& job) {
  const Request request = request_of(job);
  check_outputs(job, request);
  const std::size_t first = isa::inputs_so_far().size();
  const Arguments supplied = supplied_folders(job);

  std::vector<mapper::Input> inputs;
  if (job.options.start_files) inputs.push_back({supplied.front() + "/crt0.o"});
  for (const Input& input : job.options.inputs) inputs.push_back(prepare(job, input));
  if (job.has_rv32_core()) generate_code(job, inputs);
  make_versions(job, inputs);
  if (job.options.standard_libraries) {
    for (const std::string& folder : supplied)
      for (const std::string& archive : archives_in(folder)) inputs.push_back({archive});
  } else if (job.options.start_files) {
    inputs.push_back({supplied.front() + "/libstart.a"});
  }

  // Only now are all the headers and libraries known.
  for (const mapper::Input& input : inputs) {
    if (!input.object) isa::protect_input(input.name);
  }
  check_outputs(job, request);
  if (!request.dependency_file.empty()) {
    isa::write_file(request.dependency_file,
                    dependency_rule({make_word(request.mapper.output)}, job.files_read_since(first), false));
  }
  mapper::link(std::move(inputs), job.board, request.mapper);
}

}  // namespace toolchain::driver
