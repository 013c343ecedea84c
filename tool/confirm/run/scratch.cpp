#include "tool/confirm/run/scratch.h"

#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include <sys/socket.h>

namespace leakproof::sandbox {
namespace {

std::string temporaryFolder() {
  std::error_code error;
  const std::string chosen = fs::canonical(variable("TMPDIR"), error);
  return !error && isPlain(chosen) ? chosen : fs::canonical("/tmp").native();
}

} // namespace

ScratchFolder::ScratchFolder() : ScratchFolder(temporaryFolder() + "/leakproof-") {}

ScratchFolder::ScratchFolder(const std::string& prefix) : path_(prefix + "XXXXXX") {
  const std::string warden = helperFile(wardenName);
  SocketPair line;
  if (!mkdtemp(path_.data()))
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a folder in " + fs::path(prefix).parent_path().native() +
                                " (TMPDIR chooses where scratch files go)");
  try {
    remover_ = spawn({warden, path_}, {line.theirs.get()});
  } catch (const std::system_error&) {
    removeTree(path_);
    throw;
  }
  lifeline_ = std::move(line.ours);
}

ScratchFolder::~ScratchFolder() {
  shutdown(lifeline_.get(), SHUT_WR);
  waitFor(remover_);
}

void ScratchFolder::keep() { send(lifeline_.get(), "k", 1, MSG_NOSIGNAL); }

} // namespace leakproof::sandbox
