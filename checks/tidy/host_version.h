// The version of the clang-tidy that is loading the plugin, found without any of LLVM's headers.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace leakproof::tidy {

/// The major version, or zero when the host does not export Clang.
inline int hostVersion() {
  // clang::getClangFullVersion(), as named with libstdc++. It is in every version.
  void* symbol = dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev");
  if (!symbol) return 0;
  const std::string text = reinterpret_cast<std::string (*)()>(symbol)();
  const std::string_view label = "clang version ";
  const std::size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::atoi(text.c_str() + at + label.size());
}

/// Ends the process: after a plugin fails to load, clang-tidy would go on and let the gate pass.
[[noreturn]] inline void refuseHost(const std::string& cause) {
  std::fprintf(
      stderr,
      "leakproof: error: %s; run a clang-tidy-VERSION that the plugin was built for, "
      "add this one with './dev build VERSION' and install again, or run 'leakproof check'\n",
      cause.c_str());
  std::_Exit(2);
}

} // namespace leakproof::tidy
