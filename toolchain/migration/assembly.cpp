#include "toolchain/migration/assembly.hpp"

#include <algorithm>

#include "isa/error.hpp"
#include "toolchain/assembler/assembler.hpp"
#include "toolchain/migration/proof.hpp"

namespace toolchain::migration {
namespace {

using Proved = std::map<std::size_t, ProvedSite>;
using Lines = std::vector<std::string>;

// See runtime/migrate/entries.c.
constexpr isa::Word pointer_check = 0x5a3c96e1;

Lines split_lines(std::string_view text) {
  Lines lines;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.emplace_back(text.substr(0, end + 1));
  return lines;
}

// A function pointer is the address of XS1 code, so that XS1 code can call it as it is. The words before that
// code give the function's other entries.
void add_entries_before_functions(Lines& xs1, const std::vector<PointerTarget>& targets) {
  std::map<std::string, const PointerTarget*> by_line;
  for (const PointerTarget& target : targets) by_line[target.name + ":\n"] = &target;
  for (std::string& line : xs1) {
    if (!by_line.contains(line)) continue;
    const PointerTarget& target = *by_line[line];
    const std::string& twin = target.movable.empty() ? target.name : target.movable;
    line.insert(0, fmt::format("\t.p2align 2\n\t.long {}, {}, {}, {} + {:#x}\n", rv32_name(target.name),
                               rv32_name(twin), twin, target.name, pointer_check));
  }
}

// The RV32 entry of a function that exists on XS1 alone.
std::string remote_entry(const std::string& function, Binding binding) {
  const std::string visibility =
      fmt::format("{} {}\n", binding == Binding::weak ? ".weak" : ".globl", function);
  return fmt::format("{1}{0}:\nlui t2, %hi({0})\naddi t2, t2, %lo({0})\njal zero, __call_xs1\n", function,
                     binding == Binding::local ? "" : visibility);
}

// Whatever RV32 code calls must have an RV32 entry. So must whatever replaces a function of the library,
// since the library's own RV32 code may call that.
Rv32Listing remote_entries(const Rv32Listing& rv32, const Translation& translation, const Request& request) {
  std::map<std::string, Binding> own = translation.without_rv32, needed;
  for (const std::string& name : request.defined_elsewhere) own.emplace(name, Binding::global);
  const std::set<std::string> defined = functions_defined(rv32);
  for (const std::string& name : functions_called(rv32))
    if (own.contains(name) || !request.in_library(name)) needed[name] = Binding::local;
  for (const auto& [name, binding] : own)
    if (binding != Binding::local && request.in_library(name)) needed[name] = binding;

  std::string text = ".text\n";
  for (const auto& [name, binding] : needed)
    if (!defined.contains(name)) text += remote_entry(name, binding);
  return parse_rv32(text);
}

std::string both_cores(Lines xs1, Rv32Listing rv32, const Translation& translation, const Request& request) {
  add_entries_before_functions(xs1, translation.pointer_targets);
  std::ranges::move(remote_entries(rv32, translation, request), std::back_inserter(rv32));
  std::string text;
  unsigned files = 0;
  for (const std::string& line : xs1) {
    text += line;
    files += line.starts_with("\t.file\t") && !line.starts_with("\t.file\t\"");
  }
  return text + embed_rv32(rv32, files);
}

Proved prove_all(const std::map<std::string, Steps>& functions, unsigned side,
                 const std::vector<Site>& sites) {
  Proved proved;
  for (const auto& [name, steps] : functions) prove(steps, side, sites, proved);
  return proved;
}

std::string return_label(std::size_t site) { return fmt::format(".Lmigrate.return.{}", site); }

void label_returns(Lines& xs1, Rv32Listing& rv32, const std::array<Proved, 2>& proved) {
  for (const auto& [site, found] : proved[isa::xs1_side]) xs1[found.line] += return_label(site) + ":\n";
  std::map<std::size_t, std::size_t> site_at;
  for (const auto& [site, found] : proved[isa::rv32_side]) site_at[found.line] = site;
  Rv32Listing labelled;
  for (std::size_t line = 0; line < rv32.size(); ++line) {
    labelled.push_back(std::move(rv32[line]));
    if (site_at.contains(line)) labelled.push_back({Rv32Line::Kind::label, return_label(site_at[line])});
  }
  rv32 = std::move(labelled);
}

// The tables of runtime/migrate/map.h.
class Tables {
 public:
  Tables(const std::vector<Site>& sites, const std::array<Proved, 2>& proved)
      : sites_(sites), proved_(proved) {}

  std::string text() {
    std::string text = "\t.section .cp.rodata.large,\"ac\",@progbits\n\t.p2align 2\n";
    const std::vector<std::size_t> numbers = by_address(isa::xs1_side);
    for (const std::size_t number : numbers) text += site_record(number);
    for (const auto& [record, number] : shapes_)
      text += fmt::format(".Lmigrate.shape.{}:\n{}", number, record);
    for (const unsigned side : {isa::xs1_side, isa::rv32_side}) {
      text += fmt::format(".Lmigrate.index.{}:\n", side);
      for (const std::size_t number : by_address(side))
        text += fmt::format("\t.long .Lmigrate.record.{}\n", number);
    }
    text += fmt::format(
        "\t.section .dp.data,\"awd\",@progbits\n\t.p2align 2\n\t.globl {0}\n{0}:\n"
        "\t.long {1}, {2}, .Lmigrate.index.0, .Lmigrate.index.1\n",
        isa::migration_map_symbol, isa::migration_map_version, numbers.size());
    text += fmt::format("\t.section {},\"\",@progbits\n", isa::migration_names_section);
    for (const std::size_t number : numbers) text += names(sites_[number]);
    return text;
  }

 private:
  // One code generator may see that a site cannot be reached, and drop it.
  std::vector<std::size_t> by_address(unsigned side) const {
    std::vector<std::size_t> numbers;
    for (const auto& [number, found] : proved_[side])
      if (proved_[1 - side].contains(number)) numbers.push_back(number);
    std::ranges::sort(numbers, {}, [&](std::size_t number) { return proved_[side].at(number).line; });
    return numbers;
  }

  std::size_t shape_number(const isa::FrameShape& shape) {
    std::string record = fmt::format("\t.long {}, {}, {}, {}\n", shape.bytes, shape.locals,
                                     shape.return_address, shape.saved.size());
    for (const isa::FrameShape::Saved& saved : shape.saved)
      record += fmt::format("\t.long {}, {}\n", saved.reg, saved.offset);
    return shapes_.try_emplace(record, shapes_.size()).first->second;
  }

  std::string site_record(std::size_t number) {
    const Site& site = sites_[number];
    const ProvedSite &xs1 = proved_[isa::xs1_side].at(number), &rv32 = proved_[isa::rv32_side].at(number);
    const std::size_t xs1_shape = shape_number(xs1.shape), rv32_shape = shape_number(rv32.shape);
    std::string text =
        fmt::format(".Lmigrate.record.{}:\n\t.long {}, {}, .Lmigrate.shape.{}, .Lmigrate.shape.{}\n", number,
                    return_label(number), embedded_label(return_label(number)), xs1_shape, rv32_shape);
    text += fmt::format("\t.long {}, {}, {}, {:d}\n", site.locals_bytes, site.values.size(), site.pointers,
                        site.result_is_pointer);
    for (std::size_t value = 0; value < site.values.size(); ++value)
      text += fmt::format("\t.short {}, {}\n", xs1.places[value].code, rv32.places[value].code);
    return text;
  }

  static std::string names(const Site& site) {
    std::string text = fmt::format("\t.asciz \"{}\"\n", isa::source_function(site.function));
    for (const std::string& value : site.values) text += fmt::format("\t.asciz \"{}\"\n", value);
    text += fmt::format("\t.long {}\n", site.locals.size());
    for (const isa::FrameLocal& local : site.locals)
      text += fmt::format("\t.asciz \"{}\"\n\t.long {}, {}\n", local.name, local.offset, local.bytes);
    return text;
  }

  const std::vector<Site>& sites_;
  const std::array<Proved, 2>& proved_;
  std::map<std::string, std::size_t> shapes_;  // the text of each, and its number
};

// Otherwise the mapper would suppose that a call through any pointer might reach a twin.
std::string twins_are_never_pointed_to(const Lines& xs1) {
  std::string text;
  for (const std::string& line : xs1) {
    if (line.ends_with(fmt::format("{}:\n", isa::movable_suffix)))
      text += fmt::format("\t.fptrtaken {}, \".twins\"\n", line.substr(0, line.size() - 2));
  }
  return text;
}

std::string settings_record(const Settings& settings) {
  return fmt::format(
      "\t.section .dp.data,\"awd\",@progbits\n\t.p2align 2\n\t.globl __migrate_settings\n"
      "__migrate_settings:\n\t.long {}, {:d}, {}\n",
      settings.stack_bytes, settings.on_demand, settings.stress);
}

}  // namespace

std::string library_assembly(const Translation& translation, const Request& request) {
  return both_cores(split_lines(translation.xs1), parse_rv32(translation.rv32), translation, request);
}

std::string program_assembly(const Translation& translation, const Request& request,
                             const Settings& settings) {
  Lines xs1 = split_lines(translation.xs1);
  Rv32Listing rv32 = parse_rv32(translation.rv32);
  std::array<Proved, 2> proved;
  if (!translation.sites.empty()) {
    const Object object = assemble(translation.xs1, "the program's XS1 code", {.line_info = false});
    proved[isa::xs1_side] =
        prove_all(xs1_steps(object, isa::movable_suffix), isa::xs1_side, translation.sites);
    proved[isa::rv32_side] =
        prove_all(rv32_steps(rv32, isa::movable_suffix), isa::rv32_side, translation.sites);
    label_returns(xs1, rv32, proved);
  }
  const std::string records = twins_are_never_pointed_to(xs1);
  return records + both_cores(std::move(xs1), std::move(rv32), translation, request) +
         Tables(translation.sites, proved).text() + settings_record(settings);
}

}  // namespace toolchain::migration
