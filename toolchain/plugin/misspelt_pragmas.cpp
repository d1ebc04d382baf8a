#include "toolchain/plugin/misspelt_pragmas.hpp"

#include <clang/Lex/Lexer.h>

#include <array>
#include <memory>

#include "toolchain/xc/syntax/pragma_names.hpp"

namespace toolchain::plugin {
namespace {

using namespace clang;

class Watcher : public PPCallbacks {
 public:
  explicit Watcher(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void PragmaDirective(SourceLocation hash, PragmaIntroducerKind introducer) override {
    const SourceManager& sources = preprocessor_.getSourceManager();
    DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    if (introducer != PIK_HashPragma || sources.isInSystemHeader(hash) || diagnostics.getIgnoreAllWarnings())
      return;
    std::array<StringRef, 3> words;  // starting with `pragma`
    SourceLocation at = hash;
    for (StringRef& word : words) {
      const std::optional<Token> token = Lexer::findNextToken(at, sources, preprocessor_.getLangOpts());
      if (!token || token->isNot(tok::raw_identifier)) break;
      word = token->getRawIdentifier();
      at = token->getLocation();
    }
    if (xc::intended_pragma(words[1], words[2]) != "stackfunction") return;
    const auto level =
        diagnostics.getWarningsAsErrors() ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning;
    diagnostics.Report(
        hash, diagnostics.getCustomDiagID(
                  level, "this pragma is unknown, and does nothing; did you mean '#pragma stackfunction'?"));
  }

 private:
  Preprocessor& preprocessor_;
};

}  // namespace

void watch_for_misspelt_pragmas(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor));
}

}  // namespace toolchain::plugin
