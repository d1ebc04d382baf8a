// What the mapper needs to know about C and C++, and clang would drop: `#pragma stackfunction`, the attribute
// `fptrgroup`, and where function pointers go. xcc has clang load this plugin, which reads the first from the
// preprocessor and the others from the syntax tree, and hands them on as top-level assembly.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>

#include <deque>
#include <map>
#include <set>

#include "toolchain/plugin/asm_outputs.hpp"
#include "toolchain/plugin/constant_divisions.hpp"
#include "toolchain/plugin/declarations.hpp"
#include "toolchain/plugin/directive.hpp"
#include "toolchain/plugin/groups.hpp"
#include "toolchain/plugin/misspelt_pragmas.hpp"
#include "toolchain/plugin/pointer_flow.hpp"
#include "toolchain/plugin/spawns_in_loops.hpp"

namespace toolchain::plugin {
namespace {

using namespace clang;

template <unsigned Length>
void complain(DiagnosticsEngine& diagnostics, SourceLocation where, const char (&message)[Length]) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, message));
}

// __attribute__((fptrgroup("name"))), or "name,name". XMOS's second argument asks for a check at run time,
// which `xsim --stack-report` makes of every group.
class GroupAttribute : public ParsedAttrInfo {
 public:
  GroupAttribute() {
    static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, "fptrgroup"}};
    Spellings = spellings;
    NumArgs = 1;
    OptArgs = 1;
  }

  AttrHandling handleDeclAttribute(Sema& /*sema*/, Decl* declaration,
                                   const ParsedAttr& attribute) const override {
    const Expr* argument = attribute.isArgExpr(0) ? attribute.getArgAsExpr(0) : nullptr;
    const auto* name = argument != nullptr ? dyn_cast<StringLiteral>(argument->IgnoreParenCasts()) : nullptr;
    if (name == nullptr || !name->isOrdinary() || name->getString().trim(", ").empty()) {
      complain(declaration->getASTContext().getDiagnostics(), attribute.getLoc(),
               "fptrgroup takes the name of a group, as a string");
      return AttributeNotApplied;
    }
    SmallVector<StringRef> groups;
    name->getString().split(groups, ',', -1, false);
    for (const StringRef group : groups) add_to_group(*declaration, group.trim().str());
    return AttributeApplied;
  }
};

struct Promise {
  SourceLocation where;
  std::uint64_t words = 0;
};

// #pragma stackfunction N
class StackPragma : public PragmaHandler {
 public:
  StackPragma() : PragmaHandler("stackfunction") {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer /*introducer*/, Token& token) override {
    Promise promise{token.getLocation()};
    int open = 0;
    for (preprocessor.Lex(token); token.is(tok::l_paren); preprocessor.Lex(token)) ++open;
    const bool is_number =
        token.is(tok::numeric_constant) && preprocessor.parseSimpleIntegerLiteral(token, promise.words);
    for (; token.is(tok::r_paren); preprocessor.Lex(token)) --open;
    if (is_number && open == 0 && token.is(tok::eod) && promise.words <= INT32_MAX) {
      return waiting.push_back(promise);
    }
    complain(preprocessor.getDiagnostics(), promise.where,
             "'#pragma stackfunction' takes a number of words, or a macro that stands for one");
  }

  std::deque<Promise> waiting;  // for their functions
};

class Consumer : public ASTConsumer {
 public:
  explicit Consumer(CompilerInstance& compiler) : compiler_(compiler) {
    compiler.getPreprocessor().AddPragmaHandler(pragma_);
    watch_for_misspelt_pragmas(compiler.getPreprocessor());
  }

  bool HandleTopLevelDecl(DeclGroupRef declarations) override {
    for (Decl* declaration : declarations) {
      for_each_declaration(*declaration, Templates::as_instantiated, [](Decl& part) {
        if (const auto* function = dyn_cast<FunctionDecl>(&part)) {
          mend_asm_outputs(*function);
          keep_failing_divisions(*function);
          check_spawns_in_loops(*function);
        }
      });
      if (pragma_->waiting.empty()) continue;
      for_each_declaration(*declaration, Templates::as_written, [&](Decl& part) {
        auto* function = dyn_cast<FunctionDecl>(&part);
        if (function != nullptr && !function->isImplicit() && !function->isTemplateInstantiation())
          take_promises(*function);
      });
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext& context) override {
    for (const Promise& promise : pragma_->waiting) {
      complain(context.getDiagnostics(), promise.where, "no function follows this '#pragma stackfunction'");
    }
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const std::string text = describe_promises(context) + describe_pointer_flow(context);
    if (text.empty()) return;

    const QualType type = context.getStringLiteralArrayType(context.CharTy, text.size());
    StringLiteral* literal =
        StringLiteral::Create(context, text, StringLiteralKind::Ordinary, false, type, {});
    Decl* assembly = FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(), literal, {}, {});
    compiler_.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(assembly));
  }

 private:
  bool is_inside_body(const Promise& promise, const FunctionDecl& function) const {
    return function.doesThisDeclarationHaveABody() && compiler_.getSourceManager().isBeforeInTranslationUnit(
                                                          function.getBody()->getBeginLoc(), promise.where);
  }

  // The parser may have read a little past the function.
  void take_promises(FunctionDecl& function) {
    const SourceManager& sources = compiler_.getSourceManager();
    const SourceLocation end = sources.getExpansionRange(function.getEndLoc()).getEnd();
    for (std::deque<Promise>& waiting = pragma_->waiting; !waiting.empty(); waiting.pop_front()) {
      const Promise& promise = waiting.front();
      if (!sources.isBeforeInTranslationUnit(sources.getExpansionLoc(promise.where), end)) break;
      if (is_inside_body(promise, function)) {
        complain(compiler_.getDiagnostics(), promise.where,
                 "'#pragma stackfunction' goes before a function, not inside one");
      }
      keep_apart(function);
      promises_.emplace(function.getCanonicalDecl(), promise);
    }
  }

  // Inlined, the function would leave its figure behind.
  static void keep_apart(FunctionDecl& function) {
    function.dropAttr<AlwaysInlineAttr>();
    function.addAttr(NoInlineAttr::CreateImplicit(function.getASTContext()));
  }

  // A promise about a template holds for each of its instances.
  std::string describe_promises(ASTContext& context) {
    if (promises_.empty()) return "";
    Symbols symbols(context);
    std::set<std::string> directives;
    for_each_declaration(*context.getTranslationUnitDecl(), Templates::as_instantiated, [&](Decl& part) {
      auto* function = dyn_cast<FunctionDecl>(&part);
      if (function == nullptr) return;
      const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
      const auto [first, last] = promises_.equal_range((pattern ? pattern : function)->getCanonicalDecl());
      for (const auto& [promiser, promise] : llvm::make_range(first, last)) {
        keep_apart(*function);
        const PresumedLoc position = context.getSourceManager().getPresumedLoc(promise.where);
        for (const std::string& symbol : symbols.all_of(*function)) {
          directives.insert("\t.stackfunction " + subject(symbol, function->isExternallyVisible()) + ", " +
                            std::to_string(promise.words) + ", " + plugin::quoted(position.getFilename()) +
                            ", " + std::to_string(position.getLine()) + "\n");
        }
      }
    });
    return llvm::join(directives, "");
  }

  CompilerInstance& compiler_;
  StackPragma* pragma_ = new StackPragma;  // the preprocessor owns it
  std::multimap<const FunctionDecl*, Promise> promises_;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    return std::make_unique<Consumer>(compiler);
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> action("xcc",
                                                 "tells the mapper about stacks and function pointers");
const ParsedAttrInfoRegistry::Add<GroupAttribute> attribute("fptrgroup", "narrows an indirect call");

}  // namespace
}  // namespace toolchain::plugin
