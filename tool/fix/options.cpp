#include "tool/fix/options.h"

#include "checks/fix/fixes.h"
#include "checks/program/paths.h"
#include "tool/command_line.h"
#include "tool/fix/diff.h"
#include "tool/fix/replace.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::tool {
namespace {

namespace fs = llvm::sys::fs;

/// One repair can clear the way for another, and each save by someone else costs an analysis.
constexpr int mostAnalyses = 24;

llvm::Error cannotRepair(const std::string& path, const std::string& cause) {
  return llvm::createStringError(
      fmt::format("cannot repair {}: {}; --diff shows the edit without writing it",
                  program::displayPath(path), cause));
}

std::string nameOf(const Finding& finding) {
  return fmt::format("{} at {}:{}", program::fullName(finding),
                     program::displayPath(finding.where.file), finding.where.line);
}

/// Programs can share a file, and the edit that suits one may not suit another.
bool suitsAll(const Finding& finding, const program::Project& project) {
  return std::ranges::all_of(project.programs, [&](const program::Program& program) {
    return std::ranges::all_of(program.analysis.findings, [&](const Finding& twin) {
      return twin.where != finding.where || twin.check != finding.check ||
             fix::areSame(twin.fix, finding.fix);
    });
  });
}

std::size_t gapsIn(const Results& results) {
  return std::ranges::count_if(results.gaps, &Gap::mayHidePipeline);
}

} // namespace

llvm::Error FixOptions::settle(bool wantsReport) const {
  if (diff_ && fix_)
    return llvm::createStringError("--diff previews what --fix would write; give one of them");
  if (diff_ && wantsReport)
    return llvm::createStringError("--diff prints a patch in place of the report, so it takes no "
                                   "--format or --output; save it with '> FILE'");
  return llvm::Error::success();
}

FixOptions::Snapshots FixOptions::snapshotsOf(const std::vector<std::string>& files) {
  Snapshots snapshots;
  for (const std::string& file : files) {
    Snapshot& snapshot = snapshots[file];
    if (fs::file_status status; !fs::status(file, status)) {
      snapshot.identity = status.getUniqueID();
      snapshot.modified = status.getLastModificationTime();
    }
    if (const auto text = llvm::MemoryBuffer::getFile(file, false, false, /*IsVolatile=*/true))
      snapshot.text = (*text)->getBuffer();
  }
  return snapshots;
}

void FixOptions::collectPatches(const program::Project& project, const Results& results) {
  patches_.clear();
  for (const Reported& reported : results.findings) {
    const Finding& finding = *reported.finding;
    if (finding.fix.empty() || !suitsAll(finding, project)) continue;
    const std::string path = program::canonicalPath(finding.fix[0].where.file);
    std::vector<Edit> edits = finding.fix;
    for (Edit& edit : edits) edit.where.file = path;
    Patch& patch = patches_[path];
    if (fix::collide(patch.edits, edits)) continue;
    llvm::append_range(patch.edits, edits);
    std::ranges::sort(patch.edits, {}, [](const Edit& edit) { return edit.where.begin; });
    patch.repairs.push_back(nameOf(finding));
  }
}

llvm::Expected<bool> FixOptions::apply(const program::Project& project, const Results& results) {
  if (!fix_ && !diff_) return false;
  llvm::Expected<bool> isOutOfDate = advance(project, results);
  // No summary follows a failure, and the user must still learn what was written.
  if (!isOutOfDate) printRepairs(llvm::errs());
  return isOutOfDate;
}

llvm::Expected<bool> FixOptions::advance(const program::Project& project, const Results& results) {
  collectPatches(project, results);
  if (patches_.empty() && before_.empty()) return false;
  std::vector<std::string> files = results.files;
  llvm::append_range(files, llvm::make_first_range(before_));
  llvm::append_range(files, llvm::make_first_range(patches_));
  // The edits were made for these very bytes only if they were the same before the analysis.
  Snapshots now = snapshotsOf(files);
  const bool isUndisturbed = now == before_;
  before_ = std::move(now);
  if (llvm::Error error = judgeLastRound(results, isUndisturbed)) return error;
  if (isUndisturbed && patches_.empty()) return false;
  if (++analyses_ > mostAnalyses)
    return llvm::createStringError("the files keep changing, so no more is repaired; run it again "
                                   "when nothing else writes to them");
  if (!isUndisturbed) return true;

  for (auto& [path, patch] : patches_) patch.before = before_[path].text;
  if (diff_) return false;
  pipelines_ = results.pipelines.size();
  gaps_ = gapsIn(results);
  if (llvm::Error error = writePatches()) return error;
  before_ = snapshotsOf(files);
  return true;
}

llvm::Error FixOptions::writePatches() {
  for (auto& [path, patch] : patches_) {
    llvm::Expected<bool> isWritten =
        replaceText(path, patch.before, edited(patch.before, patch.edits));
    if (!isWritten) return cannotRepair(path, llvm::toString(isWritten.takeError()));
    if (!*isWritten) break;
    llvm::append_range(repaired_, patch.repairs);
    written_[path] = std::move(patch);
  }
  return llvm::Error::success();
}

/// Takes the edits back if the code no longer compiles, or no longer shows its pipeline.
llvm::Error FixOptions::judgeLastRound(const Results& results, bool isUndisturbed) {
  const std::map<std::string, Patch> written = std::exchange(written_, {});
  const bool isBroken = gapsIn(results) > gaps_;
  if (written.empty() || !isUndisturbed || (!isBroken && results.pipelines.size() >= pipelines_))
    return llvm::Error::success();
  std::string undone;
  for (const auto& [path, patch] : written) {
    llvm::Expected<bool> isRestored =
        replaceText(path, edited(patch.before, patch.edits), patch.before);
    if (!isRestored)
      return cannotRepair(path, "its edit did harm, and taking that back failed: " +
                                    llvm::toString(isRestored.takeError()));
    if (!*isRestored) continue;
    std::erase_if(repaired_,
                  [&](const std::string& each) { return llvm::is_contained(patch.repairs, each); });
    undone = path;
  }
  if (undone.empty()) return llvm::Error::success();
  return cannotRepair(undone,
                      isBroken ? "the edited code has errors, so the edit was taken back"
                               : "the edited code shows no pipeline, so the edit was taken back");
}

void FixOptions::printDiff(llvm::raw_ostream& out) const {
  for (const auto& [path, patch] : patches_)
    out << unifiedDiff(program::displayPath(path), patch.before, patch.edits);
}

void FixOptions::printRepairs(llvm::raw_ostream& out) const {
  for (const std::string& each : repaired_)
    out << "leakproof: repaired " << printable(each) << "\n";
}

void FixOptions::printSummary(const Results& results, llvm::raw_ostream& out) const {
  printRepairs(out);
  std::size_t fixable = 0;
  for (const Reported& reported : results.findings) {
    const Finding& finding = *reported.finding;
    const bool isAsked = fix_ || diff_;
    if (!finding.fix.empty() &&
        (!isAsked || patches_.contains(program::canonicalPath(finding.where.file)))) {
      ++fixable;
    } else if (isAsked) {
      const std::string reason = !finding.fix.empty()
                                     ? "the programs that share it need different edits"
                                 : finding.whyNoFix.empty() ? "this check has none"
                                                            : finding.whyNoFix;
      out << "leakproof: " << printable(nameOf(finding) + " has no safe edit: " + reason) << "\n";
    }
  }
  if (fixable > 0 && !fix_)
    out << fmt::format("leakproof: --fix can repair {} of {}{}\n", fixable, results.findings.size(),
                       diff_ ? "" : "; --diff shows how");
}

} // namespace leakproof::tool
