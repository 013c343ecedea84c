// Reads the keys of a .clang-tidy file that bear on leakproof.
#pragma once

#include <clang-tidy/ClangTidyOptions.h>
#include <llvm/Support/Error.h>

namespace leakproof::tool {

/// clang-tidy's own reader drops a whole file for one key that its version lacks, and the file may
/// be written for any version. This one passes over the keys that it has no use for.
llvm::Expected<clang::tidy::ClangTidyOptions> readTidyFile(llvm::StringRef bytes);

} // namespace leakproof::tool
