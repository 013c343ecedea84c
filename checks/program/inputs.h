// Everything that a parse learned from the file system, to tell later whether it still holds.
#pragma once

#include "checks/program/workers.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
}

namespace leakproof::program {

struct Input {
  /// A header that appears where none was found can hide another, so absence is an input too.
  enum class State : std::uint8_t { Absent, Present, Read };
  State state = State::Absent;
  /// A hash of the bytes that were parsed.
  std::uint64_t content = 0;
  /// A hash of the inode and its change time, which no edit can keep. While it is the same the file
  /// need not be read again. Zero for a file so new that a second edit could share its clock tick.
  std::uint64_t stamp = 0;
};

/// By path.
using Inputs = std::map<std::string, Input>;

/// The real file system, noting in `inputs` what is asked of it. `inputs` must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordingFileSystem(Inputs& inputs);

/// What these files hold now.
Inputs currentInputs(const std::vector<std::string>& files);

/// Safe to use from several threads. Each file is hashed at most once.
class InputChecker {
public:
  bool unchanged(const Inputs& inputs);

private:
  Memo<std::string, std::optional<std::uint64_t>> contents_;
};

} // namespace leakproof::program
