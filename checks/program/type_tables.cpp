// Built with -fno-access-control, since the tables are private.
#include "checks/program/type_tables.h"

#include <clang/AST/ASTContext.h>

namespace leakproof::program {
namespace {

#if LLVM_VERSION_MAJOR == 19
template <class... Tables>
void keepSparse(Tables&... tables) {
  constexpr unsigned growth = 16;
  ((tables.size() > tables.capacity() / 4 ? tables.reserve(tables.size() * growth) : void()), ...);
}
#endif

} // namespace

void keepTypeTablesSparse([[maybe_unused]] clang::ASTContext& context) {
#if LLVM_VERSION_MAJOR == 19
  keepSparse(context.ElaboratedTypes, context.FunctionProtoTypes, context.NestedNameSpecifiers,
             context.SubstTemplateTypeParmTypes, context.TemplateTypeParmTypes,
             context.LValueReferenceTypes, context.RValueReferenceTypes, context.PointerTypes,
             context.TemplateSpecializationTypes, context.DependentNameTypes,
             context.QualifiedTemplateNames, context.PackExpansionTypes,
             context.DeclarationNames.CXXConstructorNames,
             context.DeclarationNames.CXXDestructorNames);
#endif
}

} // namespace leakproof::program
