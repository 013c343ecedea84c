#pragma once

#include "tool/confirm/run/descriptor.h"

#include <string>

namespace leakproof::sandbox {

/// A new folder that only its owner can enter. A child process removes it once this object and the
/// holders of `lifeline` are gone, so it does not matter how leakproof ends.
class ScratchFolder {
public:
  /// In the folder for temporary files, with a path that needs no quoting.
  ScratchFolder();
  /// Named `prefix` and six random characters.
  explicit ScratchFolder(const std::string& prefix);
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  int lifeline() const { return lifeline_.get(); }
  /// Lets the folder stay.
  void keep();

private:
  std::string path_;
  Descriptor lifeline_;
  pid_t remover_ = 0;
};

} // namespace leakproof::sandbox
