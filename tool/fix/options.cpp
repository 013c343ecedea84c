#include "tool/fix/options.h"

#include "checks/fix/fixes.h"
#include "checks/program/paths.h"
#include "tool/command_line.h"
#include "tool/fix/diff.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace leakproof::tool {
namespace {

namespace fs = llvm::sys::fs;

/// One repair can clear the way for another.
constexpr int mostRounds = 8;

struct Patch {
  std::string text;
  std::vector<Edit> edits;
  std::vector<const Finding*> findings;
};

llvm::Error cannotRepair(const std::string& path, const std::string& cause) {
  return llvm::createStringError(
      fmt::format("cannot repair {}: {}; --diff shows the edit without writing it",
                  program::displayPath(path), cause));
}

llvm::Expected<std::map<std::string, Patch>> patchesOf(const Results& results) {
  std::map<std::string, Patch> patches;
  for (const Reported& reported : results.findings) {
    const std::vector<Edit>& edits = reported.finding->fix;
    if (edits.empty()) continue;
    Patch& patch = patches[edits[0].where.file];
    if (fix::collide(patch.edits, edits)) continue;
    patch.edits.insert(patch.edits.end(), edits.begin(), edits.end());
    patch.findings.push_back(reported.finding);
  }
  for (auto& [path, patch] : patches) {
    std::ranges::sort(patch.edits, {}, [](const Edit& edit) { return edit.where.begin; });
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return cannotRepair(path, file.getError().message());
    patch.text = (*file)->getBuffer();
    if (patch.edits.back().where.end > patch.text.size())
      return cannotRepair(path, "it has changed since it was read");
  }
  return patches;
}

std::error_code writeAndClose(int descriptor, const std::string& text) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << text;
  out.close();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

/// The new text is complete beside the file before the file changes. A rename would part the file
/// from its other names, so one with hard links is then written in place.
llvm::Error replaceFile(const std::string& path, const std::string& text) {
  fs::file_status old;
  std::error_code error = fs::status(path, old);
  if (!error && (!fs::can_write(path) || !(old.permissions() & fs::all_write)))
    return cannotRepair(path, "it is read-only");
  int descriptor = -1;
  llvm::SmallString<256> draft;
  if (!error)
    error = fs::createUniqueFile(path + ".%%%%%%", descriptor, draft, fs::OF_None, fs::owner_all);
  if (error) return cannotRepair(path, error.message());

  const bool keepsOwner = !fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup());
  error = writeAndClose(descriptor, text);
  if (!error && keepsOwner && old.getLinkCount() == 1) {
    error = fs::setPermissions(draft, old.permissions());
    if (!error) error = fs::rename(draft, path);
  } else if (!error) {
    if (const std::error_code late = fs::copy_file(draft, path))
      return cannotRepair(path, late.message() + ", and its repaired text is in " + draft.c_str());
  }
  std::ignore = fs::remove(draft);
  return error ? cannotRepair(path, error.message()) : llvm::Error::success();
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

llvm::Expected<bool> FixOptions::apply(const Results& results) {
  if (!fix_ || ++rounds_ > mostRounds) return false;
  auto patches = patchesOf(results);
  if (!patches) return patches.takeError();
  for (const auto& [path, patch] : *patches) {
    if (llvm::Error error =
            replaceFile(program::canonicalPath(path), edited(patch.text, patch.edits)))
      return error;
    for (const Finding* finding : patch.findings)
      repaired_.push_back(fmt::format("{} at {}:{}", program::fullName(*finding),
                                      program::displayPath(path), finding->where.line));
  }
  return !patches->empty();
}

llvm::Error FixOptions::printDiff(const Results& results, llvm::raw_ostream& out) {
  auto patches = patchesOf(results);
  if (!patches) return patches.takeError();
  for (const auto& [path, patch] : *patches)
    out << unifiedDiff(program::displayPath(path), patch.text, patch.edits);
  return llvm::Error::success();
}

void FixOptions::printSummary(const Results& results, llvm::raw_ostream& out) const {
  for (const std::string& each : repaired_)
    out << "leakproof: repaired " << printable(each) << "\n";
  const auto fixable = std::ranges::count_if(
      results.findings, [](const Reported& each) { return !each.finding->fix.empty(); });
  if (fixable > 0 && !fix_)
    out << fmt::format("leakproof: --fix can repair {} of {}{}\n", fixable, results.findings.size(),
                       diff_ ? "" : "; --diff shows how");
  else if (fixable == 0 && (fix_ || diff_) && !results.findings.empty())
    out << "leakproof: what is left has no safe edit; 'leakproof check' says how to repair it\n";
}

} // namespace leakproof::tool
