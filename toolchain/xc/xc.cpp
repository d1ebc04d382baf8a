#include "toolchain/xc/xc.hpp"

#include <optional>
#include <utility>

#include "isa/error.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/emit/print.hpp"
#include "toolchain/xc/sema/timers.hpp"
#include "toolchain/xc/sema/uses.hpp"
#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/syntax/lexer.hpp"
#include "toolchain/xc/syntax/pragma_names.hpp"

namespace toolchain::xc {

namespace {

void warn_of_misspelt_pragmas(const Tokens& tokens, Diagnostics& diagnostics) {
  for (const Pragma& pragma : tokens.pragmas) {
    const Token& name = pragma.words[1];
    const std::string_view intended =
        intended_pragma(name.text, pragma.words.size() > 2 ? pragma.words[2].text : "");
    if (intended.empty() || name.file->is_system) continue;
    diagnostics.warning(
        name.place(),
        fmt::format("this pragma is unknown, and does nothing; did you mean '#pragma {}'?", intended));
  }
}

// Gives nothing if the parser has found that it must start again.
std::optional<Translation> attempt(std::string_view preprocessed, const Options& options,
                                   grammar::Demands& demands) {
  Diagnostics diagnostics;
  diagnostics.silence_warnings = options.no_warnings;
  diagnostics.warnings_are_errors = options.warnings_are_errors;
  Unit unit{.types = Types(static_cast<int>(options.stack_alignment))};
  std::string c;
  bool is_parsed = false;
  try {
    tokenize(preprocessed, unit.tokens);
    warn_of_misspelt_pragmas(unit.tokens, diagnostics);
    grammar::Parser parser(unit, diagnostics, options, demands);
    grammar::translation_unit(parser);
    is_parsed = diagnostics.errors() == 0 && !demands.news;
    if (is_parsed) {
      const Analysis analysis = analyse(unit, diagnostics);
      check_disjointness(analysis.usage, diagnostics);
      find_borrowing_timers(unit);
      if (diagnostics.errors() == 0) c = print_c(desugar(unit, analysis, options, diagnostics));
    }
  } catch (const Fault& fault) {
    diagnostics.error(fault);
  }
  if (is_parsed && diagnostics.errors() > 0) grammar::demand_indices_in_pars(demands);
  if (const std::optional<Place> news = std::exchange(demands.news, std::nullopt)) {
    if (++demands.parses < grammar::Demands::max_parses) return std::nullopt;
    diagnostics.error({*news, "calls that pass on 'static const' parameters are nested too deeply"});
  }
  Translation translation{diagnostics.errors() == 0, std::move(c), {}, diagnostics.text()};
  if (options.explains_versions) translation.messages += demands.explanations();
  for (const Variable& variable : unit.variables) {
    const std::string_view name = variable.name->text;
    const bool is_plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz012") == std::string_view::npos;
    if (variable.has_file_scope() && is_plain) translation.variables.emplace_back(name);
  }
  return translation;
}

}  // namespace

Translation translate(std::string_view preprocessed, const Options& options) {
  for (grammar::Demands demands(options.callers.versions);;) {
    if (auto result = attempt(preprocessed, options, demands)) return *std::move(result);
  }
}

void check_usage(const std::vector<std::string>& records) {
  Usage program;
  for (std::size_t i = 0; i < records.size(); ++i) add_usage(program, records[i], static_cast<int>(i));
  fall_back_to_general_forms(program);
  Diagnostics diagnostics;
  check_disjointness(program, diagnostics);
  if (diagnostics.errors() > 0) {
    const std::string& text = diagnostics.text();
    isa::fail("these files together break a rule of XC:\n{}", text.substr(0, text.size() - 1));
  }
}

}  // namespace toolchain::xc
