#include "tool/confirm/build/manifest.h"

#include "tool/confirm/build/protocol.h"
#include "tool/confirm/run/fields.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

namespace leakproof::sandbox {
namespace {

constexpr const char* version = "leakproof-program-1";

/// The names that a build's wildcards pick up. Logs and reports come and go without a rebuild.
std::string listingOf(const std::string& folder) {
  std::string names;
  for (const std::string& child : childrenOf(folder)) {
    std::error_code unreadable;
    const bool isHidden = fs::path(child).filename().native().starts_with('.');
    if (isSource(child) || (!isHidden && fs::is_directory(child, unreadable)) ||
        isOneOf(extensionOf(child), {".h", ".hh", ".hpp", ".hxx", ".inc", ".in", ".cu", ".s", ".S",
                                     ".mk", ".cmake", ".proto", ".y", ".l"}))
      putField(names, child);
  }
  return names;
}

std::string fingerprintOf(const std::string& path, Use use) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent";
  if (S_ISDIR(status.st_mode)) return use == Use::Content ? digestOf(listingOf(path)) : "folder";
  if (!S_ISREG(status.st_mode)) return "special";
  if (use == Use::Status) return stampOf(status);
  const auto content = llvm::MemoryBuffer::getFile(path, false, false);
  return content ? digestOf((*content)->getBuffer()) : "unreadable";
}

bool changedSince(const std::string& path, const timespec& time) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
             std::tie(time.tv_sec, time.tv_nsec);
}

} // namespace

std::string digestOf(llvm::StringRef bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::formatv("{0:x-16}{1:x-16}", hash.high64, hash.low64);
}

const std::string& Fingerprints::of(const std::string& path, Use use) {
  const auto [entry, isNew] = known_.try_emplace({path, use});
  if (isNew) entry->second = fingerprintOf(path, use);
  return entry->second;
}

std::optional<std::string> encodeManifest(const Built& built,
                                          const std::map<std::string, Use>& inputs,
                                          const std::string& buildFolder, const timespec& started) {
  std::vector<std::string> files;
  const auto add = [&](const std::string& path, Use use) {
    files.push_back(static_cast<char>(use) + path);
    files.push_back(fingerprintOf(path, use));
  };
  for (const auto& [path, use] : inputs) {
    add(path, use);
    if (changedSince(path, started)) return std::nullopt;
  }
  walk(buildFolder, [&](const std::string& product, const struct stat& status) {
    if (S_ISREG(status.st_mode)) add(product, Use::Content);
    return true;
  });

  const Program& program = built.program;
  std::vector<std::string> environment;
  for (const auto& [name, value] : program.environment) environment.push_back(name + "=" + value);
  std::string body;
  for (const auto& list : {files, program.command, environment, program.preload, program.folders})
    putList(body, list);
  putField(body, program.layer);
  for (const UnitCommand& unit : built.units) {
    putField(body, unit.directory);
    putField(body, unit.file);
    putList(body, unit.arguments);
  }
  return version + (" " + digestOf(body) + "\n" + body);
}

std::optional<Built> decodeManifest(llvm::StringRef bytes, Fingerprints& fingerprints) {
  const auto [heading, body] = bytes.split('\n');
  if (heading != version + (" " + digestOf(body))) return std::nullopt;
  FieldReader reader(body);
  const std::vector<std::string> files = reader.list();
  for (std::size_t index = 0; index + 1 < files.size(); index += 2) {
    const std::string& file = files[index];
    if (file.empty() ||
        fingerprints.of(file.substr(1), static_cast<Use>(file[0])) != files[index + 1])
      return std::nullopt;
  }

  Built built{.fromCache = true};
  Program& program = built.program;
  program.command = reader.list();
  for (const std::string& assignment : reader.list())
    program.environment.emplace(llvm::StringRef(assignment).split('='));
  program.preload = reader.list();
  program.folders = reader.list();
  program.layer = reader.field();
  while (!reader.atEnd()) built.units.push_back({reader.field(), reader.field(), reader.list()});
  return built;
}

} // namespace leakproof::sandbox
