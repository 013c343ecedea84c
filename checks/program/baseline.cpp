// LLVM 14's JSON header is not valid C++20, and the plugin is built against it.
#include "checks/program/baseline.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <span>

namespace leakproof::program {
namespace {

using Json = nlohmann::json;

constexpr const char* versionKey = "leakproof_baseline";
constexpr int formatVersion = 1;

struct Field {
  const char* key;
  std::string Identity::* member;
};

/// Each part's entries have the first `width` of the fields.
struct Part {
  const char* key;
  Baseline::Counts Baseline::* member;
  std::size_t width;
};

constexpr Field fields[] = {{"file", &Identity::file},
                            {"function", &Identity::function},
                            {"check", &Identity::check},
                            {"code", &Identity::code}};
constexpr Part parts[] = {{"findings", &Baseline::findings, 4},
                          {"pipelines", &Baseline::pipelines, 2},
                          {"unreadable", &Baseline::unreadable, 1}};

const Json& memberOf(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

/// Returns what is wrong, or nothing.
std::string readPart(const Json& entries, const Part& part, Baseline& baseline) {
  if (!entries.is_array()) return fmt::format("expected an array at {}", part.key);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    Identity identity;
    for (const Field& field : std::span(fields, part.width)) {
      const Json& value = memberOf(entries[at], field.key);
      if (!value.is_string())
        return fmt::format("expected a string at {}[{}].{}", part.key, at, field.key);
      identity.*field.member = value.get<std::string>();
    }
    const Json& count = memberOf(entries[at], "count");
    if (!count.is_null() && !count.is_number_unsigned())
      return fmt::format("expected a whole number at {}[{}].count", part.key, at);
    if (const std::uint64_t times = count.is_null() ? 1 : count.get<std::uint64_t>(); times > 0)
      (baseline.*part.member)[identity] += times;
  }
  return {};
}

} // namespace

bool takeEntry(Baseline::Counts& left, const Identity& identity, const std::string& root) {
  auto entry = left.find(identity);
  if (entry == left.end())
    entry = llvm::find_if(left, [&](const auto& each) {
      Identity moved = each.first;
      moved.file = identity.file;
      return moved == identity && !isFile(joinPath(root, each.first.file));
    });
  if (entry == left.end()) return false;
  if (--entry->second == 0) left.erase(entry);
  return true;
}

llvm::Expected<Baseline> loadBaseline(const std::string& path) {
  const auto refuse = [&](const std::string& cause, std::string_view remedy) {
    return llvm::createStringError(
        llvm::inconvertibleErrorCode(),
        fmt::format("cannot read the baseline '{}': {}; {}", path, cause, remedy));
  };
  constexpr std::string_view mend = "name another file, mend it, or delete it and write it again";
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return refuse(buffer.getError().message(), "make one with --write-baseline");
  const llvm::StringRef text = (*buffer)->getBuffer();
  if (text.contains("\n<<<<<<< "))
    return refuse("it has a merge conflict", "take either side, then run with --write-baseline");
  Json document;
  try {
    document = Json::parse(text.begin(), text.end());
  } catch (const Json::exception& error) {
    const llvm::StringRef cause = llvm::StringRef(error.what()).split("] ").second.split(';').first;
    return refuse("it is no baseline: " + cause.str(), mend);
  }
  const Json& version = memberOf(document, versionKey);
  if (!version.is_number_integer()) return refuse("it is no baseline", mend);
  if (version != formatVersion)
    return refuse(fmt::format("it has version {}, and this leakproof reads version {}",
                              version.dump(), formatVersion),
                  "use the leakproof that wrote it, or delete it and write it again");
  Baseline baseline;
  for (const Part& part : parts)
    if (const std::string fault = readPart(memberOf(document, part.key), part, baseline);
        !fault.empty())
      return refuse(fault, mend);
  return baseline;
}

std::string textOf(const Baseline& baseline) {
  Json document{{versionKey, formatVersion}};
  for (const Part& part : parts) {
    Json& entries = document[part.key] = Json::array();
    for (const auto& [identity, count] : baseline.*part.member) {
      Json& entry = entries.emplace_back();
      for (const Field& field : std::span(fields, part.width))
        entry[field.key] = identity.*field.member;
      if (count > 1) entry["count"] = count;
    }
  }
  return document.dump(2) + "\n";
}

} // namespace leakproof::program
