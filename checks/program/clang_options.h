// Clang's table of options, which has moved and changed its filters between versions.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

namespace leakproof::compat {

/// Reads the words as the GCC-style driver or the compiler behind it would. They must outlive the
/// result.
inline llvm::opt::InputArgList parseOptions(llvm::ArrayRef<const char*> words) {
#if LLVM_VERSION_MAJOR >= 22
  namespace home = clang;
#else
  namespace home = clang::driver;
#endif
  unsigned missingAt = 0, missing = 0;
#if LLVM_VERSION_MAJOR >= 18
  return home::getDriverOptTable().ParseArgs(
      words, missingAt, missing,
      llvm::opt::Visibility(home::options::ClangOption | home::options::CC1Option));
#else
  return home::getDriverOptTable().ParseArgs(
      words, missingAt, missing, 0, home::options::CLOption | home::options::FlangOnlyOption);
#endif
}

} // namespace leakproof::compat
