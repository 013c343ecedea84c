#include "checks/program/cache.h"

#include "checks/lower/llvm_compat.h"
#include "checks/program/paths.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <clang/Basic/Version.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>
#include <link.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace leakproof::program {

template <class Archive>
void serialize(Archive& archive, Input& x) {
  archive(x.state, x.content, x.stamp);
}
template <class Archive>
void serialize(Archive& archive, Record& x) {
  archive(x.provenance.inputs, x.provenance.inputLists, x.fields);
}

namespace {

namespace fs = llvm::sys::fs;

/// A hash of the program or plugin that holds this code.
std::optional<std::uint64_t> hashOfThisBuild() {
  Dl_info info;
  link_map* module = nullptr;
  if (dladdr1(reinterpret_cast<void*>(&hashOfThisBuild), &info, reinterpret_cast<void**>(&module),
              RTLD_DL_LINKMAP) == 0)
    return std::nullopt;
  const auto bytes = llvm::MemoryBuffer::getFile(
      *module->l_name ? module->l_name : "/proc/self/exe", false, /*RequiresNullTerminator=*/false);
  return bytes ? std::optional(compat::hashBytes((*bytes)->getBuffer())) : std::nullopt;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string bytesOf(const Record& record) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(record);
  return std::move(bytes).str();
}

// With the key in it, an entry copied over another is damaged too.
std::uint64_t checksum(Key key, std::string_view bytes) { return compat::hashBytes(bytes) ^ key; }

} // namespace

Cache::Cache(bool wanted, const std::string& salt) {
  llvm::SmallString<128> folder;
  if (!wanted || !environment("LEAKPROOF_NO_CACHE").empty() ||
      !llvm::sys::path::cache_directory(folder) || !llvm::sys::path::is_absolute(folder))
    return;
  llvm::sys::path::append(folder, "leakproof", "check");
  static const std::optional<std::uint64_t> build = hashOfThisBuild();
  if (!build || fs::create_directories(folder, true, fs::owner_all) || !fs::can_write(folder))
    return;
  folder_ = folder.str().str();
  salt_ = llvm::utohexstr(*build) + clang::getClangFullVersion() + salt;
}

Cache::~Cache() {
  if (!grew_) return;
  std::uint64_t megabytes = 1024;
  llvm::to_integer(environment("LEAKPROOF_CACHE_MB"), megabytes);
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = std::max<std::uint64_t>(megabytes << 20U, 1);
  llvm::pruneCache(folder_, policy);
}

Key Cache::key(const std::vector<std::string>& parts) const {
  std::string text = salt_;
  for (const std::string& part : parts) text.append(1, '\0').append(part);
  return compat::hashBytes(text);
}

// llvm::pruneCache only touches names with this prefix.
std::string Cache::pathOf(Key key) const {
  return joinPath(folder_, "llvmcache-" + llvm::utohexstr(key));
}

std::optional<Blob> Cache::read(Key key) const {
  if (!enabled()) return std::nullopt;
  const std::string path = pathOf(key);
  auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < sizeof(std::uint64_t)) return std::nullopt;
  const llvm::StringRef bytes = (*file)->getBuffer().drop_back(sizeof(std::uint64_t));
  if (llvm::support::endian::read64le(bytes.end()) != checksum(key, bytes)) return std::nullopt;
  // Pruning goes by access time, which most mounts do not keep up to date.
  ::utimes(path.c_str(), nullptr);
  return Blob{std::move(*file), bytes};
}

void Cache::write(Key key, std::string_view bytes) {
  if (!enabled()) return;
  grew_ = true;
  // Not fs::TempFile, which would take over the signal handlers of the whole process.
  int descriptor = -1;
  llvm::SmallString<256> draft;
  if (fs::createUniqueFile(pathOf(key) + "-%%%%%%%%", descriptor, draft)) return;
  std::array<char, sizeof(std::uint64_t)> sum{};
  llvm::support::endian::write64le(sum.data(), checksum(key, bytes));
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  (out << bytes).write(sum.data(), sum.size());
  out.close();
  if (out.has_error() || fs::rename(draft, pathOf(key))) ::unlink(draft.c_str());
  out.clear_error();
}

std::optional<Record> Cache::readRecord(Key key) {
  const std::optional<Blob> blob = read(key);
  if (!blob) return std::nullopt;
  std::istringstream bytes{std::string(blob->bytes)};
  Record record;
  cereal::BinaryInputArchive{bytes}(record);
  if (!checker_.unchanged(record.provenance.inputs)) return std::nullopt;
  for (const Key list : record.provenance.inputLists)
    if (!listsUnchanged_.get(list, [&] { return readRecord(list).has_value(); }))
      return std::nullopt;
  return record;
}

void Cache::writeRecord(Key key, const Record& record) {
  if (enabled()) write(key, bytesOf(record));
}

Key Cache::writeInputList(Inputs inputs) {
  const std::string bytes = bytesOf({{std::move(inputs)}});
  const Key list = key({"inputs", bytes});
  write(list, bytes);
  return list;
}

} // namespace leakproof::program
