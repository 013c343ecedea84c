#include "checks/program/spelling.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

#include <algorithm>

namespace leakproof::program {
namespace {

using namespace clang;

/// One letter apart, or two that changed places. Short names are too often that near by design.
bool isNearly(StringRef written, StringRef known) {
  constexpr std::size_t shortest = 4, longEnoughForTwo = 9;
  if (std::max(written.size(), known.size()) < shortest || written == known) return false;
  const std::string left = written.lower(), right = known.lower();
  const unsigned distance = StringRef(left).edit_distance(right, true, 2);
  return distance <= 1 || (distance == 2 && (left.size() >= longEnoughForTwo ||
                                             std::ranges::is_permutation(left, right)));
}

std::vector<const Decl*> declarationsInScope(const Sema& sema) {
  std::vector<const Decl*> found;
  for (const Scope* scope = sema.getCurScope(); scope; scope = scope->getParent())
    llvm::append_range(found, scope->decls());
  for (const DeclContext* around = sema.CurContext; around && !around->isTranslationUnit();
       around = around->getParent())
    if (around->isRecord() || around->isNamespace())
      llvm::append_range(found, around->noload_decls());
  return found;
}

} // namespace

std::string intendedName(const Diagnostic& error, const Sema& sema) {
  const bool isMember = error.getID() == diag::err_no_member &&
                        error.getArgKind(1) == DiagnosticsEngine::ak_declcontext;
  if (!isMember && error.getID() != diag::err_undeclared_var_use) return {};
  const SourceManager& sources = sema.getSourceManager();
  const char* start = sources.getCharacterData(sources.getSpellingLoc(error.getLocation()));
  const char* end = start;
  while (isAsciiIdentifierContinue(*end)) ++end;
  const StringRef written(start, end - start);
  while (isWhitespace(*end)) ++end;
  // A constant in capitals, a namespace or a type is what headers are for.
  if (written.upper() == written || (end[0] == ':' && end[1] == ':')) return {};

  std::vector<const Decl*> known;
  if (isMember)
    llvm::append_range(known,
                       reinterpret_cast<const DeclContext*>(error.getRawArg(1))->noload_decls());
  else
    known = declarationsInScope(sema);
  std::string best;
  for (const Decl* each : known) {
    const auto* named = dyn_cast<NamedDecl>(each);
    const bool fits = *end == '(' ? isa<FunctionDecl, FunctionTemplateDecl>(each)
                                  : isa<VarDecl, FieldDecl, BindingDecl>(each);
    // Scopes are not ordered, and the message must not vary.
    if (fits && named->getIdentifier() && isNearly(written, named->getName()) &&
        !sources.isInSystemHeader(each->getLocation()) && (best.empty() || named->getName() < best))
      best = named->getName().str();
  }
  return best;
}

} // namespace leakproof::program
