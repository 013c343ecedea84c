#include "checks/tidy/accepted.h"

#include "checks/program/baseline.h"
#include "checks/program/listing.h"
#include "checks/program/paths.h"
#include "checks/tidy/host.h"

#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>

namespace leakproof::tidy {
namespace {

using namespace program;

std::string baselineFor(const std::string& file) {
  if (const char* named = std::getenv("LEAKPROOF_BASELINE"))
    return *named ? canonicalPath(joinPath(startingFolder(), named)) : "";
  for (const std::string& folder : foldersUpFrom(folderOf(file))) {
    if (std::string path = joinPath(folder, ".leakproof-baseline.json"); isFile(path)) return path;
    if (isFolder(joinPath(folder, ".git")) || holdsManyProjects(folder)) break;
  }
  return {};
}

void dropFrom(Analysis& analysis, const Baseline& baseline, const std::string& root) {
  Baseline::Counts left = baseline.findings;
  // A baseline counts what is found several times on one line once, as a report does.
  std::map<std::tuple<std::string, std::uint32_t, std::string>, bool> accepted;
  std::erase_if(analysis.findings, [&](const Finding& finding) {
    const auto [entry, isNew] =
        accepted.try_emplace({finding.where.file, finding.where.line, finding.check});
    if (isNew)
      if (const auto text = llvm::MemoryBuffer::getFile(finding.where.file))
        entry->second = takeEntry(left, identityOf(finding, root, (*text)->getBuffer()), root);
    return entry->second;
  });
  for (const auto& [entry, count] : baseline.unreadable)
    for (Gap& gap : analysis.gaps)
      if (gap.where.file == joinPath(root, entry.file)) gap.mayHidePipeline = false;
}

} // namespace

llvm::Error dropAccepted(Project& project, const std::string& file) {
  const std::string path = baselineFor(file);
  if (path.empty()) return llvm::Error::success();
  llvm::Expected<Baseline> baseline = loadBaseline(path);
  if (!baseline) return baseline.takeError();
  const std::string root = rootAbove(folderOf(isInside(file, folderOf(path)) ? path : file));
  for (Program& program : project.programs) dropFrom(program.analysis, *baseline, root);
  return llvm::Error::success();
}

} // namespace leakproof::tidy
