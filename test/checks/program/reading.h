// Runs program::analyseProject in a workspace, and shows what it read.
#pragma once

#include "checks/program/paths.h"
#include "checks/program/project.h"
#include "test/checks/program/workspace.h"

#include <algorithm>
#include <stdexcept>

namespace leakproof::program {

using testing::Strings;

class Reading : public testing::Workspace {
protected:
  Project read(const Strings& paths = {}) {
    request.paths = paths;
    llvm::Expected<Project> project = analyseProject(request);
    if (!project) throw std::runtime_error(llvm::toString(project.takeError()));
    return std::move(*project);
  }

  /// Each program as the names of its sources: the first, then the others in order.
  Strings programs(const Strings& paths = {}) {
    Strings lines;
    for (const Program& program : read(paths).programs) {
      Strings names;
      for (const auto& source : program.sources) names.push_back(displayPath(source->command.file));
      std::sort(names.begin() + 1, names.end());
      lines.emplace_back();
      for (const std::string& name : names)
        lines.back() += (lines.back().empty() ? "" : " ") + name;
    }
    return lines;
  }

  Source source(const std::string& file = "main.cpp") {
    return *read({file}).programs.at(0).sources.at(0);
  }

  static Strings problems(const Source& source) {
    Strings messages;
    const auto unit = source.unit->unpack();
    for (const ir::Problem& problem : unit->problems) messages.push_back(problem.message);
    return messages;
  }

  static bool defines(const Source& source, const std::string& name) {
    return std::ranges::count(source.unit->unpack()->functions, name, &ir::Function::name) > 0;
  }

  Request request;
};

} // namespace leakproof::program
