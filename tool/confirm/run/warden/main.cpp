// leakproof-warden: supervises one job, or with a FOLDER argument removes that scratch folder once
// leakproof is done with it. As a process of its own it can clean up after a leakproof that was
// killed, and as a small one it starts fast and does not inflate the job's peak memory.
#include "tool/confirm/run/descriptor.h"
#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/warden/processes.h"
#include "tool/confirm/run/warden/watch.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <csignal>

namespace leakproof::sandbox {
namespace {

/// Standard input closes when leakproof and its wardens are gone. Any byte on it keeps the folder.
void removeWhenReleased(const char* folder) {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  if (char keep = 0; read(STDIN_FILENO, &keep, 1) != 0) return;
  // The compilers of a killed leakproof may add files for a moment longer.
  for (int tries = 0; tries < 500; ++tries) {
    removeTree(folder);
    if (access(folder, F_OK) != 0) return;
    usleep(10'000);
  }
}

void supervise() {
  for (const int descriptor : {controlDescriptor, ordersDescriptor, scratchDescriptor})
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  Report report;
  try {
    report = watchJob(Orders::decode(readToEnd(ordersDescriptor)));
  } catch (const std::exception& error) {
    endDescendants();
    std::string_view(error.what()).copy(report.failure, sizeof report.failure - 1);
  }
  send(controlDescriptor, &report, sizeof report, MSG_NOSIGNAL);
}

} // namespace
} // namespace leakproof::sandbox

int main(int count, char** arguments) {
  if (count == 2)
    leakproof::sandbox::removeWhenReleased(arguments[1]);
  else
    leakproof::sandbox::supervise();
}
