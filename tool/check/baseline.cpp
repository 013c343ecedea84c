#include "tool/check/baseline.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/format.h>

#include <set>

namespace leakproof::tool {
namespace {

using output::Identity;
using Counts = Baseline::Counts;

std::string pathOf(const Identity& identity, const Scope& scope) {
  return program::joinPath(scope.root, identity.file);
}

Baseline::Counts pipelinesOf(const Results& results, const Scope& scope) {
  // A file that is compiled in several ways gives the same pipeline several times.
  std::set<std::pair<Identity, std::vector<Span>>> distinct;
  for (const Pipeline* pipeline : results.pipelines) {
    std::vector<Span> places;
    for (const Step& step : pipeline->steps) places.push_back(step.where);
    distinct.emplace(output::identityOf(*pipeline, scope.root), std::move(places));
  }
  Counts counts;
  for (const auto& [identity, places] : distinct) ++counts[identity];
  return counts;
}

void remarkStale(Results& results, const std::string& what) {
  results.remarks.push_back("stale baseline entry: " + what + "; --write-baseline removes it");
}

void acceptFindings(Counts left, const Scope& scope, Results& results) {
  output::Sources sources;
  const std::size_t accepted = std::erase_if(results.findings, [&](const Reported& reported) {
    return takeEntry(left, output::identityOf(*reported.finding, scope.root, sources), scope.root);
  });
  if (accepted)
    results.remarks.push_back(
        fmt::format("the baseline accepts {} finding{}", accepted, accepted == 1 ? "" : "s"));
  for (const auto& [entry, count] : left)
    if (scope.covers(pathOf(entry, scope)))
      remarkStale(results, fmt::format("{} is no longer found at '{}' in '{}' of {}", entry.check,
                                       entry.code, entry.function, entry.file));
}

void acceptUnreadable(const Counts& unreadable, const Scope& scope, Results& results) {
  Counts left = unreadable;
  for (Gap& gap : results.gaps) {
    const Identity identity = output::identityOf(gap, scope.root);
    if (!gap.mayHidePipeline || !unreadable.contains(identity)) continue;
    left.erase(identity);
    gap.mayHidePipeline = false;
    gap.text += " (the baseline accepts this file as unreadable)";
  }
  for (const auto& [entry, count] : left)
    if (scope.covers(pathOf(entry, scope)))
      remarkStale(results, entry.file + " is no longer unreadable");
}

void requirePipelines(Counts left, const Scope& scope, Results& results) {
  for (auto [identity, count] : pipelinesOf(results, scope))
    while (count-- && takeEntry(left, identity, scope.root)) {
    }
  for (const auto& [entry, count] : left) {
    // A change to a helper can hide the pipeline of a program that was read but not named.
    const std::string path = pathOf(entry, scope);
    if (!scope.covers(path) && !llvm::is_contained(results.files, path)) continue;
    results.gaps.push_back(
        {{path, 1, 1},
         fmt::format("{} that the baseline records in '{}' {} no longer recognised, so a leak "
                     "there would go unseen; see what is understood with 'leakproof explain', or "
                     "accept the loss with --write-baseline",
                     count == 1 ? "a pipeline" : fmt::format("{} pipelines", count), entry.function,
                     count == 1 ? "is" : "are"),
         true});
  }
}

} // namespace

void applyBaseline(const Baseline& baseline, const Scope& scope, Results& results) {
  acceptFindings(baseline.findings, scope, results);
  acceptUnreadable(baseline.unreadable, scope, results);
  requirePipelines(baseline.pipelines, scope, results);
}

Baseline recordBaseline(const Baseline& old, const Scope& scope, const Results& results) {
  Baseline baseline{.pipelines = pipelinesOf(results, scope)};
  output::Sources sources;
  for (const Reported& reported : results.findings)
    ++baseline.findings[output::identityOf(*reported.finding, scope.root, sources)];
  for (const Gap& gap : results.gaps)
    if (gap.mayHidePipeline && !gap.where.file.empty())
      baseline.unreadable[output::identityOf(gap, scope.root)] = 1;

  for (const auto part : {&Baseline::findings, &Baseline::pipelines, &Baseline::unreadable})
    for (const auto& [entry, count] : old.*part) {
      const std::string path = pathOf(entry, scope);
      const bool isJudged = scope.covers(path) || (part == &Baseline::pipelines &&
                                                   llvm::is_contained(results.files, path));
      if (isJudged || !program::isFile(path)) continue;
      std::uint64_t& kept = (baseline.*part)[entry];
      kept = std::max(kept, count);
    }
  return baseline;
}

llvm::Error saveBaseline(const Baseline& baseline, const std::string& path) {
  // The file is replaced in one step, so that a run which is killed leaves the old one.
  llvm::Error error =
      llvm::writeToOutput(program::canonicalPath(path), [&](llvm::raw_ostream& out) {
        out << textOf(baseline);
        return llvm::Error::success();
      });
  if (!error) return error;
  return llvm::createStringError("cannot write the baseline " + llvm::toString(std::move(error)) +
                                 "; name a file in a folder that you can write to");
}

} // namespace leakproof::tool
