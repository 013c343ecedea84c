// Tells a slip of the pen from a name that a missing header may declare.
#pragma once

#include <string>

namespace clang {
class Diagnostic;
class Sema;
} // namespace clang

namespace leakproof::program {

/// For an error about an unknown name: the user's own name in scope that it nearly is, or empty.
/// It must be called while Clang reports the error.
std::string intendedName(const clang::Diagnostic& error, const clang::Sema& sema);

} // namespace leakproof::program
