#include "checks/program/limits.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace leakproof::program {
namespace {

using namespace clang;

/// After a fatal error of its own, such as that of `#error`, Clang instantiates nothing more.
void stop(DiagnosticsEngine& engine, StringRef reason) {
  engine.setSeverity(diag::err_pp_hash_error, diag::Severity::Fatal, {});
  engine.Report(diag::err_pp_hash_error) << reason;
}

/// How many types and values a name spells out. Clang stores a part once, however often it occurs.
class NameLengths {
public:
  double of(ArrayRef<TemplateArgument> arguments) {
    double length = 0;
    for (const TemplateArgument& argument : arguments)
      length += argument.getKind() == TemplateArgument::Type   ? of(argument.getAsType())
                : argument.getKind() == TemplateArgument::Pack ? of(argument.getPackAsArray())
                                                               : 1;
    return length;
  }

private:
  double of(QualType type) {
    const Type* part = type.getCanonicalType().getTypePtr();
    while (part->isPointerType() || part->isReferenceType())
      part = part->getPointeeType().getTypePtr();
    const auto* record = dyn_cast<RecordType>(part);
    const auto* instance =
        record ? dyn_cast<ClassTemplateSpecializationDecl>(record->getDecl()) : nullptr;
    if (!instance) return 1;
    if (const double known = lengths_.lookup(instance); known > 0) return known;
    const double length = 1 + of(instance->getTemplateArgs().asArray());
    return lengths_[instance] = length;
  }

  llvm::DenseMap<const Decl*, double> lengths_;
};

class TemplateCounter final : public TemplateInstantiationCallback {
public:
  void initialize(const Sema&) override {}
  void finalize(const Sema&) override {}
  void atTemplateEnd(const Sema&, const Sema::CodeSynthesisContext&) override {}

  void atTemplateBegin(const Sema& sema, const Sema::CodeSynthesisContext& context) override {
    constexpr unsigned mostInstances = 100'000;
    constexpr double longestName = 1'000'000;
    if (context.Kind == Sema::CodeSynthesisContext::Memoization) return;
    if (sema.CodeSynthesisContexts.size() == 1) instances_ = 0;
    if (context.Kind != Sema::CodeSynthesisContext::TemplateInstantiation) return;
    if (++instances_ > mostInstances)
      stop(sema.getDiagnostics(),
           "one use of a template is over the limit of 100,000 instantiations");
    ArrayRef<TemplateArgument> arguments;
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(context.Entity))
      arguments = instance->getTemplateArgs().asArray();
    else if (const auto* function = dyn_cast<FunctionDecl>(context.Entity))
      if (const TemplateArgumentList* list = function->getTemplateSpecializationArgs())
        arguments = list->asArray();
    if (names_.of(arguments) > longestName)
      stop(sema.getDiagnostics(), "a type's name is over the limit of 1,000,000 parts");
  }

private:
  unsigned instances_ = 0;
  NameLengths names_;
};

} // namespace

// Clang recurses once for each operator of an expression, and macros can make one without end.
// Past the limit every token becomes the end of the file, as when Clang cuts a parse off itself.
void limitExpressions(Preprocessor& preprocessor) {
  constexpr unsigned mostTokens = 50'000;
  preprocessor.setTokenWatcher([&preprocessor, count = 0U](const Token& token) mutable {
    using namespace clang::tok;
    if (count <= mostTokens) {
      count = token.isOneOf(semi, comma) ? 0 : count + !isStringLiteral(token.getKind());
      if (count <= mostTokens) return;
      stop(preprocessor.getDiagnostics(), "an expression is over the limit of 50,000 tokens");
    }
    const_cast<Token&>(token).setKind(eof);
  });
}

void limitTemplates(Sema& sema) {
  sema.TemplateInstCallbacks.push_back(std::make_unique<TemplateCounter>());
}

} // namespace leakproof::program
