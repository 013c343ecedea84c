// Clang AST to IR. This folder holds the only code that walks the AST.
#pragma once

#include "checks/ir/ir.h"

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace leakproof::models {
class Catalog;
}

namespace leakproof::lower {

/// An error that Clang reported, or a header that it did not find.
struct ParseError {
  /// Absolute, or empty when the error has no place.
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string message;
  /// The name between the quotes or brackets, for a header that was not found.
  std::string missingHeader;
  /// The line's punctuation is wrong, whatever its names may mean.
  bool isSyntax = false;
};

/// Lowers every function and global outside system headers and the libraries of the catalog.
/// Errors inside those libraries are dropped; the others become Unit::problems.
ir::Unit lowerUnit(clang::ASTContext& context, const models::Catalog& catalog,
                   const std::vector<ParseError>& errors);

/// For ASTConsumer::shouldSkipFunctionBody: whether lowerUnit can do without this function's body.
bool canSkipBody(const clang::Decl& function, const models::Catalog& catalog);

} // namespace leakproof::lower
