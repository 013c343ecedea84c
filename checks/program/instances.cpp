#include "checks/program/instances.h"

#include "checks/models/catalog.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace leakproof::program {
namespace {

using namespace clang;

bool isInLibrary(SourceLocation place, const Decl& near, const models::Catalog& catalog) {
  const SourceManager& sources = near.getASTContext().getSourceManager();
  place = sources.getExpansionLoc(place);
  return sources.isInSystemHeader(place) || catalog.isLibraryHeader(sources.getFilename(place));
}

bool isNameable(const TemplateArgument& argument, const models::Catalog& catalog);

bool isNameable(const TagDecl& decl, const models::Catalog& catalog) {
  if (!decl.getIdentifier() || !decl.getDeclContext()->isFileContext() ||
      !isInLibrary(decl.getLocation(), decl, catalog))
    return false;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&decl);
  return !instance || llvm::all_of(instance->getTemplateArgs().asArray(),
                                   [&](const auto& part) { return isNameable(part, catalog); });
}

bool isNameable(const TemplateArgument& argument, const models::Catalog& catalog) {
  if (argument.getKind() == TemplateArgument::Integral)
    return !argument.getIntegralType()->isEnumeralType();
  if (argument.getKind() != TemplateArgument::Type) return false;
  const QualType type = argument.getAsType().getNonReferenceType();
  const TagDecl* decl = type->getAsTagDecl();
  return decl ? isNameable(*decl, catalog) : type->isBuiltinType();
}

} // namespace

std::optional<std::string> libraryInstanceName(const TagDecl& decl,
                                               const models::Catalog& catalog) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&decl);
  // Users specialise the standard library's templates, which must come before any instance.
  if (!instance || instance->getSpecializationKind() != TSK_ImplicitInstantiation ||
      decl.isInvalidDecl() || decl.isInStdNamespace() ||
      isInLibrary(instance->getPointOfInstantiation(), decl, catalog) || !isNameable(decl, catalog))
    return std::nullopt;
  std::string name;
  llvm::raw_string_ostream out(name);
  instance->getNameForDiagnostic(out, decl.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return name;
}

} // namespace leakproof::program
