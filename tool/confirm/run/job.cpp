#include "tool/confirm/run/job.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cstring>

namespace leakproof::sandbox {
namespace {

std::string describeEnding(const Outcome& outcome) {
  switch (outcome.ending) {
  case Ending::Exited: return llvm::formatv("exited with status {0}", outcome.code);
  case Ending::Signalled:
    return llvm::formatv("was ended by signal {0} ({1})", outcome.code, strsignal(outcome.code));
  case Ending::TimeLimit:
    return llvm::formatv("ran out of time after {0:f1} s", outcome.wallTime.count());
  case Ending::MemoryLimit:
    return llvm::formatv("passed its memory limit, at {0} MiB", outcome.peakMemory >> 20);
  case Ending::DiskLimit: return "wrote more than its disk allowance";
  case Ending::RecordLimit: return "gave the probes more data than they may record";
  case Ending::Cancelled: break;
  }
  return "was cancelled";
}

} // namespace

std::vector<std::string> shellCommand(const std::string& line) {
  // "$@" is added only if there are arguments, as it cannot follow every command.
  return {"/bin/sh", "-c", R"(run=$1; shift; eval "$run${1+ \"\$@\"}")", "sh",
          llvm::StringRef(line).rtrim().str()};
}

Cancellation::Cancellation() : event_(eventfd(0, EFD_CLOEXEC)) {
  if (event_ < 0) llvm::report_fatal_error("out of file descriptors", false);
}

Cancellation::~Cancellation() { close(event_); }

void Cancellation::cancel() const { eventfd_write(event_, 1); }

bool Cancellation::cancelled() const {
  pollfd event{event_, POLLIN, 0};
  return poll(&event, 1, 0) > 0;
}

std::string describe(const Outcome& outcome) {
  std::string text = describeEnding(outcome);
  if (outcome.deniedWrite) text += "; it was kept from writing to " + *outcome.deniedWrite;
  if (outcome.deniedNetwork) text += "; it was kept off the network, which --allow-network opens";
  return text;
}

} // namespace leakproof::sandbox
