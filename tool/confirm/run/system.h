// Child processes, files and errors, as the sandbox and the builder need them. These functions
// throw; `asExpected` stands at the library's doors.
#pragma once

#include "tool/confirm/run/descriptor.h"

#include "llvm/Support/Error.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// The result of `work`, or what it threw as an error.
template <typename Work>
auto asExpected(Work work) -> llvm::Expected<decltype(work())> {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    return llvm::createStringError(llvm::inconvertibleErrorCode(), llvm::Twine(error.what()));
  }
}

/// The value, or its error thrown.
template <typename Value>
Value orThrow(llvm::Expected<Value> value) {
  if (!value) throw std::runtime_error(llvm::toString(value.takeError()));
  return std::move(*value);
}

/// Both ends close on exec.
struct SocketPair {
  SocketPair();
  Descriptor ours;
  Descriptor theirs;
};

/// Starts `command` with an empty environment, in a session of its own so that Ctrl-C reaches
/// leakproof alone. It has `descriptors[i]` as its descriptor i, and no others.
pid_t spawn(const std::vector<std::string>& command, const std::vector<int>& descriptors);
void waitFor(pid_t process);

/// The path of a file that is installed in leakproof's libexec folder.
std::string helperFile(const char* name);
inline constexpr const char* wardenName = "leakproof-warden";

/// The variable's value; empty if it is not set.
std::string variable(const char* name);
/// All variables of this process.
std::vector<std::pair<std::string, std::string>> variables();

std::string readFile(const std::string& path);
/// Creates the folders above `path` too.
void writeFile(const std::string& path, std::string_view text);

} // namespace leakproof::sandbox
