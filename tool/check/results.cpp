#include "tool/check/results.h"

#include "checks/program/paths.h"
#include "tool/check/tidy_config.h"

#include <map>
#include <set>
#include <tuple>

namespace leakproof::tool {
namespace {

template <class Key, class Value>
std::vector<Value> valuesOf(const std::map<Key, Value>& map) {
  std::vector<Value> values;
  for (const auto& [key, value] : map) values.push_back(value);
  return values;
}

} // namespace

Results gatherResults(const program::Project& project) {
  TidyConfig config;
  std::map<std::tuple<std::string, std::uint32_t, std::string>, Reported> findings;
  std::map<std::pair<Span, std::string>, Gap> gaps;
  std::set<std::string> unmodelled, remarks, files;
  Results results;
  for (const program::Program& program : project.programs) {
    const Analysis& analysis = program.analysis;
    for (const Finding& finding : analysis.findings)
      findings.try_emplace({finding.where.file, finding.where.line, finding.check},
                           Reported{&finding, &program, config.isError(program, finding)});
    for (const Pipeline& pipeline : analysis.pipelines) results.pipelines.push_back(&pipeline);
    for (const Gap& gap : analysis.gaps)
      gaps.try_emplace({gap.where, gap.text}, gap).first->second.mayHidePipeline |=
          gap.mayHidePipeline;
    unmodelled.insert(analysis.unmodelled.begin(), analysis.unmodelled.end());
    for (const auto& source : program.sources) {
      if (source->unit) files.insert(source->command.file);
      files.insert(source->headers.begin(), source->headers.end());
      remarks.insert(source->assumptions.begin(), source->assumptions.end());
    }
  }
  for (const std::string& file : project.uncalled) {
    files.insert(file);
    remarks.insert("main calls nothing in " + program::displayPath(file) +
                   "; name that file alone to check its public functions");
  }
  remarks.insert(project.omissions.begin(), project.omissions.end());
  results.findings = valuesOf(findings);
  results.gaps = valuesOf(gaps);
  results.unmodelled.assign(unmodelled.begin(), unmodelled.end());
  results.remarks.assign(remarks.begin(), remarks.end());
  results.files.assign(files.begin(), files.end());
  return results;
}

} // namespace leakproof::tool
