#include "checks/program/cache.h"

#include "checks/ir/packing.h"
#include "checks/lower/llvm_compat.h"
#include "checks/program/paths.h"

#include <clang/Basic/Version.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <sys/time.h>
#include <unistd.h>

#include <thread>

// The linker's name for the start of the program or plugin that holds this code.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start; // NOLINT

namespace leakproof::program {

LEAKPROOF_PACKED(Input, state, content, stamp)
LEAKPROOF_PACKED(Provenance, inputs, inputLists)
LEAKPROOF_PACKED(Record, provenance, contents)

namespace {

namespace fs = llvm::sys::fs;
namespace endian = llvm::support::endian;

/// The ELF notes of this program or plugin. Among them is the build ID, a hash of all its bytes.
std::string notesOfThisBuild() {
  const char* start = reinterpret_cast<const char*>(&__ehdr_start);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(start + __ehdr_start.e_phoff);
  const llvm::ArrayRef<ElfW(Phdr)> all(segments, __ehdr_start.e_phnum);
  const auto* first = llvm::find_if(all, [](auto& each) { return each.p_type == PT_LOAD; });
  std::string notes;
  for (const ElfW(Phdr) & segment : all)
    if (segment.p_type == PT_NOTE)
      notes.append(start + (segment.p_vaddr - first->p_vaddr), segment.p_memsz);
  return notes;
}

// An entry is the bulk, the record, the bulk's size, and a checksum. With the key in that, an entry
// copied over another is damaged too.
constexpr std::size_t trailerSize = 2 * sizeof(std::uint64_t);

std::uint64_t checksum(Key key, std::string_view bulk, std::string_view record) {
  return compat::hashBytes(bulk) + 3 * compat::hashBytes(record) + key;
}

} // namespace

Reservation::~Reservation() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool Reservation::fill(const Record& record, std::string_view bulk) const {
  const std::string packed = ir::pack(record);
  std::array<char, trailerSize> trailer{};
  endian::write64le(trailer.data(), bulk.size());
  endian::write64le(trailer.data() + sizeof(std::uint64_t), checksum(key_, bulk, packed));
  llvm::raw_fd_ostream out(descriptor_, /*shouldClose=*/false);
  (out << bulk << packed).write(trailer.data(), trailer.size()).flush();
  const bool failed = out.has_error();
  out.clear_error();
  ::flock(descriptor_, LOCK_UN);
  return !failed;
}

Cache::Cache(bool wanted, const std::string& salt) {
  llvm::SmallString<128> folder;
  if (!wanted || !environment("LEAKPROOF_NO_CACHE").empty() ||
      !llvm::sys::path::cache_directory(folder) || !llvm::sys::path::is_absolute(folder))
    return;
  llvm::sys::path::append(folder, "leakproof", "check");
  if (fs::create_directories(folder, true, fs::owner_all) || !fs::can_write(folder)) return;
  folder_ = folder.str().str();
  salt_ = notesOfThisBuild() + clang::getClangFullVersion() + salt;
}

void Cache::prune() const {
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

std::optional<Record> Cache::readRecord(Key key, Blob* bulk) {
  if (!enabled()) return std::nullopt;
  const std::string path = pathOf(key);
  auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < trailerSize) return std::nullopt;
  const llvm::StringRef bytes = (*file)->getBuffer().drop_back(trailerSize);
  const llvm::StringRef large = bytes.take_front(endian::read64le(bytes.end()));
  const llvm::StringRef packed = bytes.drop_front(large.size());
  if (endian::read64le(bytes.end() + sizeof(std::uint64_t)) != checksum(key, large, packed))
    return std::nullopt;
  Record record;
  ir::unpack(packed, record);
  if (!checker_.unchanged(record.provenance.inputs)) return std::nullopt;
  for (const Key list : record.provenance.inputLists)
    if (!listsUnchanged_.get(list, [&] { return readRecord(list).has_value(); }))
      return std::nullopt;
  // Pruning goes by access time, which most mounts do not keep up to date.
  ::utimes(path.c_str(), nullptr);
  if (bulk) *bulk = {std::move(*file), large};
  return record;
}

std::optional<Reservation> Cache::replace(Key key,
                                          llvm::function_ref<bool(const Reservation&)> prepare) {
  // Not fs::TempFile, which would take over the signal handlers of the whole process.
  int descriptor = -1;
  llvm::SmallString<256> draft;
  if (!enabled() || fs::createUniqueFile(pathOf(key) + "-%%%%%%%%", descriptor, draft))
    return std::nullopt;
  grew_ = true;
  Reservation entry(key, descriptor);
  if (prepare(entry) && !fs::rename(draft, pathOf(key))) return entry;
  ::unlink(draft.c_str());
  return std::nullopt;
}

void Cache::writeRecord(Key key, const Record& record, std::string_view bulk) {
  replace(key, [&](const Reservation& entry) { return entry.fill(record, bulk); });
}

Key Cache::writeInputList(Inputs inputs) {
  const Record record{{std::move(inputs)}};
  const Key list = key({"inputs", ir::pack(record)});
  writeRecord(list, record);
  return list;
}

// The lock goes with the last process that has the file open, however that ends.
std::optional<Reservation> Cache::reserve(Key key) {
  if (isReserved(key)) return std::nullopt;
  return replace(key,
                 [](auto& entry) { return ::flock(entry.descriptor(), LOCK_EX | LOCK_NB) == 0; });
}

bool Cache::isReserved(Key key) const {
  const Reservation entry(key, ::open(pathOf(key).c_str(), O_RDONLY | O_CLOEXEC));
  return ::flock(entry.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void Cache::await(Key key) const {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 15s;
  while (isReserved(key) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(5ms);
}

} // namespace leakproof::program
