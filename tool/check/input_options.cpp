#include "tool/check/input_options.h"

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
  return request;
}

llvm::Expected<program::Project> analyseInputs(program::Request request) {
  TidyConfig config;
  request.adjust = [&](program::CompileCommand& command) { config.addExtraArguments(command); };
  llvm::Expected<program::Project> project = program::analyseProject(request);
  if (project)
    for (program::Program& program : project->programs) config.dropSuppressed(program);
  return project;
}

} // namespace leakproof::tool
