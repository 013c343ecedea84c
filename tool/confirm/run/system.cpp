#include "tool/confirm/run/system.h"

#include "tool/confirm/run/orders.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

namespace leakproof::sandbox {

SocketPair::SocketPair() {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "cannot make a socket pair");
  ours = Descriptor(ends[0]);
  theirs = Descriptor(ends[1]);
}

// LLVM's ExecuteNoWait can hand down neither descriptors nor a session.
pid_t spawn(const std::vector<std::string>& command, const std::vector<int>& descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const auto release = llvm::make_scope_exit([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });

  // Copies above the range keep one descriptor from overwriting the next one's source.
  const int count = static_cast<int>(descriptors.size());
  std::vector<Descriptor> copies;
  for (int number = 0; number < count; ++number) {
    copies.emplace_back(
        checked(fcntl(descriptors[number], F_DUPFD_CLOEXEC, count), "cannot copy a descriptor"));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), number);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);

  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  pid_t process = 0;
  if (const int error = posix_spawn(&process, command[0].c_str(), &actions, &attributes,
                                    nullTerminated(command).data(), nullTerminated({}).data()))
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return process;
}

void waitFor(pid_t process) { TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0)); }

std::string helperFile(const char* name) {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::string path = prefix / "libexec/leakproof" / name;
  if (!fs::exists(path))
    throw std::runtime_error(path + " is missing; install leakproof with `cmake --install`, or " +
                             "move its libexec folder along with its bin folder");
  return path;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::vector<std::pair<std::string, std::string>> variables() {
  std::vector<std::pair<std::string, std::string>> all;
  for (char** entry = environ; *entry; ++entry) {
    const auto [name, value] = llvm::StringRef(*entry).split('=');
    all.emplace_back(name, value);
  }
  return all;
}

std::string readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw std::system_error(buffer.getError(), "cannot read " + path);
  return (*buffer)->getBuffer().str();
}

void writeFile(const std::string& path, std::string_view text) {
  fs::create_directories(fs::path(path).parent_path());
  const std::string action = "cannot write " + path;
  const Descriptor file(
      checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), action.c_str()));
  while (!text.empty())
    text.remove_prefix(checked(write(file.get(), text.data(), text.size()), action.c_str()));
}

} // namespace leakproof::sandbox
