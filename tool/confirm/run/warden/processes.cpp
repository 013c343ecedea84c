#include "tool/confirm/run/warden/processes.h"

#include "tool/confirm/run/tree.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>

namespace leakproof::sandbox {
namespace {

std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& folder : childrenOf("/proc")) {
    const pid_t process = std::atoi(fs::path(folder).filename().c_str());
    std::string line;
    if (process == 0 || !std::getline(std::ifstream(folder + "/stat"), line, '\0')) continue;
    // "pid (name) state parent ...", where the name may hold anything.
    char state = 0;
    pid_t parent = 0;
    if (std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, process);
  }
  std::vector<pid_t> family = {getpid()};
  for (std::size_t next = 0; next < family.size(); ++next)
    while (auto child = children.extract(family[next])) family.push_back(child.mapped());
  family.erase(family.begin());
  return family;
}

std::uint64_t readKilobytes(pid_t process, const char* file, std::string_view field) {
  std::ifstream lines("/proc/" + std::to_string(process) + file);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(field)) return std::stoull(line.substr(field.size())) * 1024;
  return 0;
}

} // namespace

std::uint64_t memoryOfDescendants() {
  const std::vector<pid_t> family = descendants();
  // The proportional figure costs a walk of the page tables, and one process has no need of it.
  if (family.size() == 1) return readKilobytes(family.front(), "/status", "VmRSS:");
  std::uint64_t bytes = 0;
  for (const pid_t process : family) bytes += readKilobytes(process, "/smaps_rollup", "Pss:");
  return bytes;
}

void endDescendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) >= 0;) {
    if (reaped > 0) continue;
    for (const pid_t process : descendants()) kill(process, SIGKILL);
    usleep(200);
  }
}

} // namespace leakproof::sandbox
