#include "tool/check/input_options.h"

#include "tool/check/exclusions.h"
#include "tool/check/tidy_config.h"

namespace leakproof::tool {

program::Request InputOptions::request(const Arguments& arguments) const {
  program::Request request;
  request.paths.assign(paths.begin(), paths.end());
  request.buildPath = buildPath;
  request.flags = arguments.flags;
  request.modelFiles.assign(models.begin(), models.end());
  request.useCache = !noCache;
  request.jobs = jobs;
  request.showsProgress = true;
  if (!excludes.empty())
    request.excludes = [patterns = std::vector<std::string>(excludes.begin(), excludes.end())](
                           const std::string& file) {
      return llvm::any_of(patterns, [&](auto& each) { return matchesExclusion(each, file); });
    };
  return request;
}

llvm::Expected<program::Project> analyseInputs(program::Request request) {
  TidyConfig config;
  request.adjust = [&](program::CompileCommand& command) { config.addExtraArguments(command); };
  llvm::Expected<program::Project> project = program::analyseProject(request);
  if (!project) return project;
  for (program::Program& program : project->programs) {
    config.dropSuppressed(program);
    // An excluded file is still read when a program needs it.
    if (request.excludes)
      std::erase_if(program.analysis.findings,
                    [&](const Finding& finding) { return request.excludes(finding.where.file); });
  }
  return project;
}

} // namespace leakproof::tool
