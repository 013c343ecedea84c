#include "tool/check/gate.h"

#include "checks/program/paths.h"
#include "checks/program/watchdog.h"
#include "tool/output/report.h"

#include <llvm/Support/FileSystem.h>

namespace leakproof::tool {
namespace {

Scope scopeOf(const program::Request& request, const program::Project& project) {
  const std::string root = output::repositoryOf(project);
  std::vector<std::string> named;
  for (const std::string& path : request.paths) named.push_back(program::canonicalPath(path));
  if (named.empty())
    named.push_back(request.buildPath.empty() ? program::canonicalPath(".") : project.root);
  return {root, [named, excludes = request.excludes](const std::string& file) {
            return llvm::any_of(named, [&](auto& path) { return program::isInside(file, path); }) &&
                   !(excludes && excludes(file));
          }};
}

} // namespace

GateOptions::GateOptions(const Arguments& arguments) {
  // Beside --baseline it is a switch, and the next word is not its value.
  if (llvm::any_of(arguments.words, [](llvm::StringRef word) {
        return word.starts_with('-') && word.ltrim('-').split('=').first == "baseline";
      }))
    write_.setValueExpectedFlag(llvm::cl::ValueOptional);
}

std::string GateOptions::file() const {
  return write_.empty() ? baselinePath_.getValue() : write_.getValue();
}

llvm::Error GateOptions::settle() {
  const bool writes = write_.getNumOccurrences() > 0;
  if (!writes && baselinePath_.getNumOccurrences() == 0) return llvm::Error::success();
  const std::string path = file();
  if (path.empty() || path.starts_with('-') || program::isSourceName(path))
    return llvm::createStringError("'" + path +
                                   "' is no name for a baseline; give one such as "
                                   ".leakproof-baseline.json after the option");
  // A file that is there must be a baseline, or writing would destroy it.
  std::uint64_t size = 0;
  if (writes && (llvm::sys::fs::file_size(path, size) || size == 0)) {
    baseline_.emplace();
    return llvm::Error::success();
  }
  llvm::Expected<Baseline> loaded = loadBaseline(path);
  if (loaded) baseline_ = std::move(*loaded);
  return loaded.takeError();
}

llvm::Error GateOptions::apply(const program::Request& request, const program::Project& project,
                               Results& results) const {
  const Scope scope = scopeOf(request, project);
  if (write_.getNumOccurrences() > 0) {
    if (llvm::is_contained(results.files, program::canonicalPath(file())))
      return llvm::createStringError("--write-baseline would overwrite the input '" + file() +
                                     "'; give the baseline a name of its own");
    const Baseline written = recordBaseline(*baseline_, scope, results);
    if (llvm::Error error = saveBaseline(written, file())) return error;
    results.remarks.push_back("wrote the baseline " + file());
    applyBaseline(written, scope, results);
  } else if (baseline_) {
    applyBaseline(*baseline_, scope, results);
  }
  results.isCutShort = llvm::any_of(results.gaps, [](const Gap& gap) {
    return gap.mayHidePipeline && program::hasRunAway(gap.where.file);
  });
  if (requirePipeline_ && results.pipelines.empty())
    results.gaps.push_back({{},
                            "no pipeline was recognised, and --require-pipeline asks for one; see "
                            "what is understood with 'leakproof explain'",
                            true});
  return llvm::Error::success();
}

} // namespace leakproof::tool
