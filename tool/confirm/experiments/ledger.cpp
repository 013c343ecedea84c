#include "tool/confirm/experiments/ledger.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace leakproof::confirm {

std::uint64_t hashOfFiles(const std::vector<std::string>& paths) {
  std::uint64_t sum = 0;
  // With the names, exchanging the training file and the test file shows.
  for (const std::string& path : std::set(paths.begin(), paths.end()))
    if (const auto file = llvm::MemoryBuffer::getFile(path))
      sum += (llvm::xxh3_64bits(llvm::sys::path::filename(path)) | 1) *
             llvm::xxh3_64bits((*file)->getBuffer());
  return sum;
}

bool Ledger::resume(const std::vector<std::string>& data) {
  if (file_.empty()) return false;
  evidence_.identity += " " + std::to_string(hashOfFiles(data));
  if (!llvm::sys::fs::exists(file_)) return false;
  llvm::Expected<Evidence> earlier = loadEvidence(file_);
  if (!earlier) throw std::runtime_error(llvm::toString(earlier.takeError()));
  if (earlier->identity != evidence_.identity)
    throw std::runtime_error(file_ +
                             " holds the trials of another program, or of other data, arguments or "
                             "options; remove it, or name another file");
  evidence_.absorb(*earlier);
  evidence_.memo = std::move(earlier->memo);
  return true;
}

void Ledger::keep() const {
  evidence_.trials = trials_.count();
  if (file_.empty()) return;
  if (llvm::Error error = save(evidence_, file_))
    throw std::runtime_error("cannot keep the trials: " + llvm::toString(std::move(error)));
}

} // namespace leakproof::confirm
