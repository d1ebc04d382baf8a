#include "toolchain/migration/jobs.hpp"

#include <filesystem>

#include "isa/files.hpp"
#include "toolchain/assembler/assembler.hpp"
#include "toolchain/migration/ir_object.hpp"
#include "toolchain/object/archive.hpp"
#include "toolchain/object/object_file.hpp"

namespace toolchain::migration {
namespace {

void note_symbols(const Object& object, bool is_linked, Request& request) {
  for (const Symbol& symbol : object.symbols) {
    if (symbol.definition == Symbol::Definition::none) {
      request.needed_elsewhere.insert(symbol.name);
    } else if (is_linked && symbol.binding == Symbol::Binding::global) {
      request.defined_elsewhere.insert(symbol.name);
    }
  }
}

void add_object(std::span<const std::uint8_t> bytes, const std::string& name, bool is_member,
                Request& request) {
  const Object object = read_object(bytes, name);
  if (auto ir = ir_within(object, name)) {
    (is_member ? request.members : request.files).push_back(std::move(*ir));
  } else {
    note_symbols(object, !is_member, request);
  }
}

IrFile read_ir(const std::string& path) {
  auto ir = ir_within(read_object(isa::read_bytes(path), path), path);
  if (!ir) isa::fail("{}: it was not compiled for a board with an RV32 core", path);
  return std::move(*ir);
}

}  // namespace

void run(const ProgramJob& job) {
  const Archive library(job.library);
  Request request;
  request.in_library = [&](const std::string& name) { return library.find(rv32_name(name)).has_value(); };
  for (const std::string& path : job.inputs) {
    if (!Archive::is_archive(path)) {
      add_object(isa::read_bytes(path), path, false, request);
      continue;
    }
    const Archive archive(path);
    for (const Archive::MemberId id : archive.members()) {
      const Archive::Member member = archive.member(id);
      add_object(member.bytes, member.name, true, request);
    }
  }
  const Translation translation = translate(request);
  for (const std::string& warning : translation.warnings) fmt::print(stderr, "{}\n", warning);
  isa::write_file(job.output, program_assembly(translation, request, job.settings));
}

// Whatever any of the files defines is given an RV32 entry there. Anything else is called on XS1.
void run(const LibraryJob& job) {
  std::set<std::string> defined;
  Request request{.is_library = true,
                  .in_library = [&](const std::string& name) { return defined.contains(name); }};
  std::vector<std::pair<std::string, Translation>> translations;
  const auto add = [&](const std::string& path) {
    Translation translation;
    if (path.ends_with(".s")) {
      translation.rv32 = isa::read_text(path);
    } else {
      request.files = {read_ir(path)};
      translation = translate(request);
    }
    defined.merge(functions_exported(parse_rv32(translation.rv32)));
    for (const auto& [name, binding] : translation.without_rv32)
      if (binding != Binding::local) defined.insert(name);
    translations.emplace_back(path, std::move(translation));
  };
  for (const std::string& path : job.inputs) add(path);
  const std::size_t with_xs1 = translations.size();
  request.rv32_only = true;
  for (const std::string& path : job.rv32_only) add(path);

  for (std::size_t i = 0; i < translations.size(); ++i) {
    const auto& [path, translation] = translations[i];
    const std::string name = std::filesystem::path(path).stem().string() + (i < with_xs1 ? "" : ".rv32");
    const Object object = assemble(library_assembly(translation, request), name + ".s", {.line_info = false});
    isa::write_file(fmt::format("{}/{}.o", job.folder, name), write_object(object));
  }
}

}  // namespace toolchain::migration
