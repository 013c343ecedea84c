// Counts that stop a parse, with a fatal error that names the limit, before Clang runs away.
#pragma once

namespace clang {
class Preprocessor;
class Sema;
} // namespace clang

namespace leakproof::program {

void limitExpressions(clang::Preprocessor& preprocessor);

/// Bounds how many instantiations one use of a template sets off, and how long their names are.
void limitTemplates(clang::Sema& sema);

} // namespace leakproof::program
