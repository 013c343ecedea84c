#include "test/fuzz/targets.h"

#include "checks/ir/archive.h"
#include "checks/models/loader.h"
#include "checks/program/cache.h"
#include "checks/program/outline.h"
#include "leakproof/document.h"
#include "runtime/confirm/trial.h"
#include "tool/check/baseline.h"
#include "tool/check/tidy_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include <filesystem>
#include <fstream>

namespace leakproof::fuzz {
namespace {

void require(bool promise, const char* what) {
  if (!promise) llvm::report_fatal_error(what);
}

/// The process's own folder, which also holds its cache.
struct Scratch {
  Scratch() {
    require(!llvm::sys::fs::createUniqueDirectory("leakproof-fuzz", folder), "no scratch folder");
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    unsetenv("LEAKPROOF_NO_CACHE");
  }
  ~Scratch() { std::ignore = llvm::sys::fs::remove_directories(folder); }

  llvm::SmallString<128> folder;
};

std::string inScratch(const std::string& name) {
  static const Scratch scratch;
  return (scratch.folder + "/" + name).str();
}

std::string put(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

bool models(const std::string& bytes) {
  models::Catalog catalog;
  const std::string mistake = llvm::toString(models::addModels({bytes, "m.yaml"}, catalog));
  require(mistake.empty() || mistake.starts_with("m.yaml:"), "a mistake has no place");
  return mistake.empty();
}

bool baseline(const std::string& bytes) {
  const std::string path = put(inScratch("baseline"), bytes);
  llvm::Expected<tool::Baseline> read = tool::loadBaseline(path);
  if (llvm::errorToBool(read.takeError())) return false;
  llvm::cantFail(tool::saveBaseline(*read, path));
  const tool::Baseline again = llvm::cantFail(tool::loadBaseline(path));
  require(again.findings == read->findings && again.pipelines == read->pipelines &&
              again.unreadable == read->unreadable,
          "a baseline changed when it was written again");
  return true;
}

bool tidyFile(const std::string& bytes) {
  return !llvm::errorToBool(tool::readTidyFile(bytes).takeError());
}

/// The bytes are damage to a stored unit: the first cuts it short, and the rest flip its bits.
bool cache(const std::string& bytes) {
  static const std::string folder = inScratch("leakproof/check");
  static const std::string unit =
      ir::toBytes({.files = {"a.cpp"}, .types = {{.name = "Row"}}, .functions = {{.key = "main"}}});
  program::Cache cache(true, "");
  cache.writeRecord(1, {.contents = unit});
  static const std::string path = std::filesystem::directory_iterator(folder)->path();
  std::ifstream file(path, std::ios::binary);
  std::string entry(std::istreambuf_iterator<char>(file), {});
  const std::size_t cut = bytes.empty() ? 0 : static_cast<unsigned char>(bytes[0]);
  for (std::size_t i = 1; i < bytes.size(); ++i) entry[(i - 1) % entry.size()] ^= bytes[i];
  put(path, entry.substr(0, entry.size() - std::min(cut, entry.size())));

  const auto record = cache.readRecord(1);
  require(!record || record->contents == unit, "a damaged entry was believed");
  bool isWhole = true;
  try {
    ir::fromBytes(unit.substr(0, unit.size() - std::min(cut, unit.size())));
  } catch (const std::exception&) {
    isWhole = false;
  }
  require(isWhole == (cut == 0), "a unit that was cut short was believed");
  return record.has_value();
}

bool records(const std::string& bytes) {
  const confirm::Records read(bytes);
  bool hasTable = false;
  for (int probe = 0; probe < 16; ++probe)
    for (const confirm::Table& table : read.tables(probe)) {
      require(table.rows < (1ULL << 40U) && table.cells.size() == table.rows * table.columns(),
              "a table does not have the cells that it claims");
      hasTable = true;
    }
  require(read.hasSameTables(read), "records differ from themselves");
  return hasTable;
}

bool outline(const std::string& bytes) { return program::outlineOf(bytes).hasMain; }

bool report(const std::string& bytes) {
  using namespace report;
  const auto page = [](const std::string& text, Format format) {
    return render({text,
                   {Heading{text}, Paragraph{text}, List{{text}}, Table{text, {text}, {{text}}},
                    Excerpt{text, text, 1, 1, {text}}, Histogram{text, text, {1, 2}, {{text, 1}}},
                    Intervals{text, text, {{text, 1, 0, 2}}}}},
                  format);
  };
  static const auto tags = llvm::count(page("x", Format::Html), '<');
  require(llvm::count(page("x" + bytes, Format::Html), '<') == tags, "text became a tag");
  require(!llvm::errorToBool(llvm::json::parse(page(bytes, Format::Json)).takeError()), "no JSON");
  for (const Format format : {Format::Text, Format::Markdown}) {
    const std::string text = page(bytes, format);
    require(llvm::json::isUTF8(text) && text.find('\x1b') == text.npos, "text is not harmless");
  }
  return true;
}

} // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{
      {"baseline", baseline}, {"cache", cache},   {"models", models},     {"outline", outline},
      {"records", records},   {"report", report}, {"tidy_file", tidyFile}};
  return all;
}

} // namespace leakproof::fuzz
