// Runs programs so that they change none of the user's files and reach no network.
#pragma once

#include "tool/confirm/run/job.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>

namespace leakproof::sandbox {

enum class Isolation : std::uint8_t { Bubblewrap, Landlock, None };

/// "bubblewrap", "landlock" or "none", as `--isolation` spells them.
llvm::StringRef nameOf(Isolation isolation);

struct SandboxOptions {
  /// By default, bubblewrap or Landlock, whichever works and suits the folder; never `None`.
  std::optional<Isolation> isolation;
  bool allowNetwork = false;
  /// Where programs start. By default, the current folder.
  std::string workingFolder;
};

/// Every job starts from the user's files as they are, and sees nothing that another job wrote.
/// No process or scratch folder outlives leakproof, even if it is killed. To have them gone before
/// it exits on Ctrl-C, call `cancel` from the handler and let the destructors run.
class Sandbox {
public:
  /// Tries the isolation out. The error says why none works, and what to do.
  static llvm::Expected<std::unique_ptr<Sandbox>> create(const SandboxOptions& options);
  ~Sandbox();

  /// Blocks until the job and all that it started have ended. May be called from several threads.
  /// An error means that the program could not be started; all else is in the outcome.
  llvm::Expected<Outcome> run(const Program& program, const Job& job);

  /// Ends every job, running or future, as `Cancelled`. Safe in a signal handler.
  void cancel() const;

  Isolation isolation() const;
  /// If not, a write to a working copy's stand-in would reach the original.
  bool copiesOnWrite() const;
  /// Absolute, with symbolic links resolved.
  const std::string& workingFolder() const;

private:
  struct State;
  explicit Sandbox(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

} // namespace leakproof::sandbox
