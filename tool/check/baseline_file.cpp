// A baseline on disk: sorted JSON, so that it changes only where the code's findings do.
#include "checks/program/paths.h"
#include "tool/check/baseline.h"
#include "tool/output/writers.h"

#include <llvm/Support/MemoryBuffer.h>

#include <fmt/format.h>

namespace leakproof::tool {
namespace {

namespace json = llvm::json;
using output::Identity;

constexpr const char* versionKey = "leakproof_baseline";
constexpr int formatVersion = 1;

struct Field {
  llvm::StringLiteral key;
  std::string Identity::* member;
};

/// Each part's entries have the first `width` of the fields.
struct Part {
  llvm::StringLiteral key;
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

bool readPart(const json::Object& document, const Part& part, Baseline& baseline, json::Path path) {
  const json::Array* entries = document.getArray(part.key);
  if (!entries) {
    path.report("expected an array");
    return false;
  }
  for (unsigned i = 0; i < entries->size(); ++i) {
    json::ObjectMapper mapper((*entries)[i], path.index(i));
    Identity identity;
    std::uint64_t count = 1;
    if (!mapper || !mapper.mapOptional("count", count)) return false;
    for (const Field& field : llvm::ArrayRef(fields).take_front(part.width))
      if (!mapper.map(field.key, identity.*field.member)) return false;
    if (count) (baseline.*part.member)[identity] += count;
  }
  return true;
}

/// LLVM's parser recurses once for each level.
bool nestsTooDeep(llvm::StringRef text) {
  constexpr int deepest = 32;
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < text.size() && depth <= deepest; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    inString ^= c == '"';
    if (!inString) depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
  }
  return depth > deepest;
}

} // namespace

llvm::Expected<Baseline> loadBaseline(const std::string& path) {
  const auto refuse = [&](const std::string& cause, std::string_view remedy) {
    return llvm::createStringError(
        fmt::format("cannot read the baseline '{}': {}; {}", path, cause, remedy));
  };
  constexpr std::string_view mend = "name another file, mend it, or delete it and write it again";
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return refuse(buffer.getError().message(), "make one with --write-baseline");
  llvm::StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  if (nestsTooDeep(text)) return refuse("it is no baseline", mend);
  if (text.contains("\n<<<<<<< "))
    return refuse("it has a merge conflict", "take either side, then run with --write-baseline");
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) return refuse(llvm::toString(value.takeError()), mend);
  const json::Object* document = value->getAsObject();
  const auto version = document ? document->getInteger(versionKey) : std::nullopt;
  if (!version) return refuse("it is no baseline", mend);
  if (*version != formatVersion)
    return refuse(fmt::format("it has version {}, and this leakproof reads version {}", *version,
                              formatVersion),
                  "use the leakproof that wrote it, or delete it and write it again");
  Baseline baseline;
  json::Path::Root root("baseline");
  for (const Part& part : parts)
    if (!readPart(*document, part, baseline, json::Path(root).field(part.key)))
      return refuse(llvm::toString(root.getError()), mend);
  return baseline;
}

llvm::Error saveBaseline(const Baseline& baseline, const std::string& path) {
  json::Object document{{versionKey, formatVersion}};
  for (const Part& part : parts) {
    json::Array entries;
    for (const auto& [identity, count] : baseline.*part.member) {
      json::Object entry;
      for (const Field& field : llvm::ArrayRef(fields).take_front(part.width))
        entry[field.key] = identity.*field.member;
      if (count > 1) entry["count"] = count;
      entries.push_back(std::move(entry));
    }
    document[part.key] = std::move(entries);
  }
  // The file is replaced in one step, so that a run which is killed leaves the old one.
  llvm::Error error =
      llvm::writeToOutput(program::canonicalPath(path), [&](llvm::raw_ostream& out) {
        output::printJson(std::move(document), out);
        return llvm::Error::success();
      });
  if (!error) return error;
  return llvm::createStringError("cannot write the baseline " + llvm::toString(std::move(error)) +
                                 "; name a file in a folder that you can write to");
}

} // namespace leakproof::tool
