// The record of a finished build: what it made, and from what.
#pragma once

#include "tool/confirm/build/build.h"
#include "tool/confirm/build/trace.h"

#include <ctime>

namespace leakproof::sandbox {

/// A hash of `bytes`, in hexadecimal.
std::string digestOf(llvm::StringRef bytes);

/// Tells whether files are as they were. Each is read once.
class Fingerprints {
public:
  const std::string& of(const std::string& path, Use use);

private:
  std::map<std::pair<std::string, Use>, std::string> known_;
};

/// Nothing if an input has changed since `started`, as the program may hold its old content.
std::optional<std::string> encodeManifest(const Built& built,
                                          const std::map<std::string, Use>& inputs,
                                          const std::string& buildFolder, const timespec& started);

/// Nothing if an input or a product has changed. Throws if the bytes are damaged.
std::optional<Built> decodeManifest(llvm::StringRef bytes, Fingerprints& fingerprints);

} // namespace leakproof::sandbox
