#include "checks/program/inputs.h"

#include "checks/lower/llvm_compat.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <sys/stat.h>

#include <array>
#include <ctime>

namespace leakproof::program {
namespace {

namespace vfs = llvm::vfs;

/// Nothing when there is no such file.
std::optional<std::uint64_t> stampOf(const std::string& path) {
  constexpr std::time_t coarsestClock = 2;
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  if (status.st_ctim.tv_sec + coarsestClock >= std::time(nullptr)) return 0;
  const std::array<std::int64_t, 6> parts{std::int64_t(status.st_ino), status.st_size,
                                          status.st_ctim.tv_sec,       status.st_ctim.tv_nsec,
                                          status.st_mtim.tv_sec,       status.st_mtim.tv_nsec};
  return compat::hashBytes({reinterpret_cast<const char*>(parts.data()), sizeof parts});
}

class RecordedFile final : public vfs::File {
public:
  RecordedFile(std::unique_ptr<vfs::File> file, Input& input, std::uint64_t stamp)
      : file_(std::move(file)), input_(input), stamp_(stamp) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  llvm::ErrorOr<std::string> getName() override { return file_->getName(); }
  std::error_code close() override { return file_->close(); }

  // Volatile, so that the bytes are a copy which an editor cannot change after they are hashed.
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine& name, int64_t size, bool terminated, bool) override {
    auto buffer = file_->getBuffer(name, size, terminated, /*IsVolatile=*/true);
    if (!buffer) return buffer;
    const std::uint64_t content = compat::hashBytes((*buffer)->getBuffer());
    // A file that changed between two readings matches nothing later.
    const bool changed = input_.state == Input::State::Read && input_.content != content;
    input_ = changed ? Input{Input::State::Read} : Input{Input::State::Read, content, stamp_};
    return buffer;
  }

private:
  std::unique_ptr<vfs::File> file_;
  Input& input_;
  std::uint64_t stamp_;
};

class RecordingFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(Inputs& inputs)
      : ProxyFileSystem(vfs::getRealFileSystem()), inputs_(inputs) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    auto status = ProxyFileSystem::status(path);
    note(path, bool(status));
    return status;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const std::optional<std::uint64_t> stamp = stampOf(path.str());
    // Opening a pipe would wait for ever.
    bool isOther = false;
    if (stamp && !llvm::sys::fs::is_other(path, isOther) && isOther && path.str() != "/dev/null")
      return std::make_error_code(std::errc::not_supported);
    auto file = ProxyFileSystem::openFileForRead(path);
    Input& input = note(path, bool(file));
    if (!file) return file;
    return std::make_unique<RecordedFile>(std::move(*file), input, stamp.value_or(0));
  }

private:
  Input& note(const llvm::Twine& path, bool exists) {
    const Input first{exists ? Input::State::Present : Input::State::Absent};
    return inputs_.try_emplace(path.str(), first).first->second;
  }

  Inputs& inputs_;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> recordingFileSystem(Inputs& inputs) {
  return llvm::makeIntrusiveRefCnt<RecordingFileSystem>(inputs);
}

Inputs currentInputs(const std::vector<std::string>& files) {
  Inputs inputs;
  RecordingFileSystem recorder(inputs);
  for (const std::string& file : files) recorder.getBufferForFile(file);
  return inputs;
}

bool InputChecker::unchanged(const Inputs& inputs) {
  for (const auto& entry : inputs) {
    const std::string& path = entry.first;
    const Input& input = entry.second;
    const std::optional<std::uint64_t> stamp = stampOf(path);
    if (stamp.has_value() == (input.state == Input::State::Absent)) return false;
    if (input.state != Input::State::Read || (input.stamp != 0 && input.stamp == stamp)) continue;
    const auto hash = [&]() -> std::optional<std::uint64_t> {
      const auto text = llvm::MemoryBuffer::getFile(path);
      return text ? std::optional(compat::hashBytes((*text)->getBuffer())) : std::nullopt;
    };
    if (contents_.get(path, hash) != input.content) return false;
  }
  return true;
}

} // namespace leakproof::program
