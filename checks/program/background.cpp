#include "checks/program/background.h"

#include "checks/program/paths.h"
#include "checks/program/watchdog.h"

#include <llvm/ADT/STLExtras.h>

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace leakproof::program {
namespace {

void closeAllBut(const std::vector<int>& kept) {
  for (const std::string& name : namesIn("/proc/self/fd"))
    if (const int descriptor = std::stoi(name); !llvm::is_contained(kept, descriptor))
      ::close(descriptor);
  // A file that is opened later must not become a standard stream.
  int lowest = 0;
  do lowest = ::open("/dev/null", O_RDWR);
  while (lowest >= 0 && lowest < STDERR_FILENO);
}

bool isDeleted(int descriptor) {
  struct stat status = {};
  return ::fstat(descriptor, &status) != 0 || status.st_nlink == 0;
}

} // namespace

bool mayWorkInBackground() {
  return environment("CI").empty() && environment("LEAKPROOF_NO_BACKGROUND").empty();
}

void runInBackground(const std::vector<int>& outputs, const std::function<void()>& work) {
  using namespace std::chrono_literals;
  // The copy would otherwise hold on to the memory of every parse so far.
  ::malloc_trim(0);
  if (::fork() != 0) return;
  ::setsid();
  restartWith({});
  // The user may delete the working folder by then, and Clang crashes without one.
  if (::chdir("/") != 0) ::_exit(0);
  // Nobody is waiting, so memory counts for more than time: large blocks go back when freed.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 10);
  ::mallopt(M_TOP_PAD, 0);
  closeAllBut(outputs);
  // _exit, since buffered output and destructors belong to the process that was copied.
  std::thread([&] {
    work();
    ::_exit(0);
  }).detach();
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (std::chrono::steady_clock::now() < deadline && !llvm::all_of(outputs, isDeleted))
    std::this_thread::sleep_for(20ms);
  ::_exit(0);
}

} // namespace leakproof::program
