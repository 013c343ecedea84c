#include "tool/fix/replace.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>

namespace leakproof::tool {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::chrono::seconds longestWait{30};

/// Whether `path` still names the open file, and that holds `expected`. It opens nothing, since
/// closing any descriptor of a file gives up the lock on it.
bool isStill(int file, const llvm::Twine& path, const std::string& expected) {
  fs::file_status opened, named;
  if (fs::status(file, opened) || fs::status(path, named) || !fs::equivalent(opened, named))
    return false;
  const auto text = llvm::MemoryBuffer::getOpenFile(file, path, -1, false, /*IsVolatile=*/true);
  return text && (*text)->getBuffer() == expected;
}

/// Returns once the text is on the disk.
std::error_code overwrite(int file, const std::string& text) {
  llvm::raw_fd_ostream out(file, /*shouldClose=*/false);
  out << text;
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  if (!error) error = fs::resize_file(file, text.size());
  if (!error && ::fsync(file) != 0) error = llvm::errnoAsErrorCode();
  return error;
}

bool exchange(const char* first, const char* second) {
  return ::renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) == 0;
}

} // namespace

llvm::Expected<bool> replaceText(const std::string& path, const std::string& expected,
                                 const std::string& text) {
  fs::file_status old;
  if (const std::error_code error = fs::status(path, old)) return llvm::errorCodeToError(error);
  if (!fs::can_write(path) || !(old.permissions() & fs::all_write))
    return llvm::createStringError("it is read-only");
  int file = -1, copy = -1;
  llvm::SmallString<256> draft;
  const auto cleanUp = llvm::make_scope_exit([&] {
    if (!draft.empty()) std::ignore = fs::remove(draft);
    ::close(copy);
    ::close(file);
  });
  std::error_code error = fs::openFileForReadWrite(path, file, fs::CD_OpenExisting, fs::OF_None);
  if (!error && fs::tryLockFile(file, longestWait))
    return llvm::createStringError("it cannot be locked, or another program keeps it locked");
  if (!error) error = fs::status(file, old);
  // The new text is complete beside the file before the file changes.
  if (!error)
    error = fs::createUniqueFile(path + ".%%%%%%", copy, draft, fs::OF_None, fs::owner_all);
  if (error) draft.clear();
  if (!error) error = fs::tryLockFile(copy);
  if (!error) error = overwrite(copy, text);
  if (error) return llvm::errorCodeToError(error);

  // A rename would part the file from its other names, its owner or its access list.
  const bool canRename = old.getLinkCount() == 1 &&
                         !fs::changeFileOwnership(copy, old.getUser(), old.getGroup()) &&
                         !fs::setPermissions(copy, old.permissions()) &&
                         ::flistxattr(file, nullptr, 0) == ::flistxattr(copy, nullptr, 0);
  if (!isStill(file, path, expected)) return false;
  if (!canRename) {
    error = overwrite(file, text);
    if (!error) return true;
    return llvm::createStringError(error.message() + ", and its repaired text is in " +
                                   std::exchange(draft, {}));
  }
  // An editor takes no lock. After an exchange, a save that came at the last moment is still there.
  if (exchange(draft.c_str(), path.c_str())) {
    if (isStill(file, draft, expected)) return true;
    if (exchange(draft.c_str(), path.c_str())) return false;
    return llvm::createStringError("it was saved meanwhile, and that text is in " +
                                   std::exchange(draft, {}));
  }
  error = fs::rename(draft, path);
  if (error) return llvm::errorCodeToError(error);
  return true;
}

} // namespace leakproof::tool
