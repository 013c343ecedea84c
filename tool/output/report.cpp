#include "tool/output/report.h"

#include "checks/program/listing.h"
#include "checks/program/paths.h"

#include <llvm/Support/FileSystem.h>

namespace leakproof::tool::output {

Report makeReport(std::string command, const program::Project& project, const Results& results) {
  Report report{.command = std::move(command),
                .root = repositoryOf(project),
                .gaps = results.gaps,
                .remarks = results.remarks,
                .files = results.files,
                .exitCode = exitCodeFor(results)};
  for (const Reported& reported : results.findings)
    report.findings.push_back({reported.finding, reported.isError});
  for (const Pipeline* pipeline : results.pipelines) report.pipelines.push_back({pipeline});
  if (!results.unmodelled.empty())
    report.remarks.push_back(program::unmodelledNote(results.unmodelled));
  return report;
}

std::string repositoryOf(const program::Project& project) {
  const std::string around = program::rootAbove(program::canonicalPath("."));
  // The project's top is a submodule's when only files of that submodule are named.
  const bool isRepository = llvm::sys::fs::exists(program::joinPath(around, ".git"));
  return isRepository && program::isInside(project.root, around) ? around : project.root;
}

std::string relativeTo(const std::string& root, const std::string& file) {
  if (root.empty() || !program::isInside(file, root)) return file;
  return llvm::StringRef(file).substr(root.size()).ltrim('/').str();
}

std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
  case Verdict::Confirmed: return "confirmed";
  case Verdict::Refuted: return "refuted";
  case Verdict::Inconclusive: break;
  }
  return "inconclusive";
}

} // namespace leakproof::tool::output
