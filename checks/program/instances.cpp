#include "checks/program/instances.h"

#include "checks/models/catalog.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallPtrSet.h>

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

/// Errs towards false, also when the types are too many to look through.
class LibraryOnly {
public:
  explicit LibraryOnly(const models::Catalog& catalog) : catalog_(catalog) {}

  bool operator()(const Decl& decl) {
    if (!seen_.insert(&decl).second) return true;
    if (seen_.size() > mostDeclarations || !isInLibrary(decl.getLocation(), decl, catalog_))
      return false;
    ArrayRef<TemplateArgument> arguments;
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&decl))
      arguments = instance->getTemplateArgs().asArray();
    if (const auto* function = dyn_cast<FunctionDecl>(&decl))
      if (const TemplateArgumentList* list = function->getTemplateSpecializationArgs())
        arguments = list->asArray();
    const DeclContext* scope = decl.getDeclContext()->getRedeclContext();
    return all(arguments) && (scope->isFileContext() || (*this)(*cast<Decl>(scope)));
  }

private:
  static constexpr unsigned mostDeclarations = 64;

  bool all(ArrayRef<TemplateArgument> arguments) {
    return llvm::all_of(arguments, [&](const TemplateArgument& argument) {
      switch (argument.getKind()) {
      case TemplateArgument::Type: return holdsFor(argument.getAsType());
      case TemplateArgument::Integral: return holdsFor(argument.getIntegralType());
      case TemplateArgument::Pack: return all(argument.getPackAsArray());
      default: return false;
      }
    });
  }

  bool holdsFor(QualType type) {
    if (const TagDecl* decl = type->getAsTagDecl()) return (*this)(*decl);
    if (const ArrayType* array = type->getAsArrayTypeUnsafe())
      return holdsFor(array->getElementType());
    if (type->isPointerType() || type->isReferenceType()) return holdsFor(type->getPointeeType());
    return type->isBuiltinType();
  }

  const models::Catalog& catalog_;
  llvm::SmallPtrSet<const Decl*, 16> seen_;
};

} // namespace

bool involvesOnlyLibraries(const FunctionDecl& instance, const models::Catalog& catalog) {
  return LibraryOnly(catalog)(instance);
}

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
