#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

#include <llvm/Support/Base64.h>

#include <array>

namespace leakproof::tool::output {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr int formatVersion = 1;

Object merged(Object object, const Object& more) {
  for (const auto& [key, value] : more) object[key] = value;
  return object;
}

Object at(const Span& where, const Report& report, Object object) {
  if (where.file.empty()) return object;
  return merged(std::move(object), Object{{"file", asUtf8(relativeTo(report.root, where.file))},
                                          {"line", where.line},
                                          {"column", where.column}});
}

Object describe(const Message& message, const Report& report) {
  const Finding& finding = *message.entry->finding;
  Array notes, fix;
  for (const Note& note : finding.notes)
    notes.push_back(at(note.where, report, Object{{"message", asUtf8(note.text)}}));
  for (const Edit& edit : finding.fix)
    fix.push_back(
        merged(contentOf(edit), Object{{"file", asUtf8(relativeTo(report.root, edit.where.file))},
                                       {"begin", edit.where.begin},
                                       {"end", edit.where.end}}));
  Object object = at(finding.where, report,
                     Object{{"check", message.rule},
                            {"level", std::string(nameOf(message.level))},
                            {"function", asUtf8(finding.function)},
                            {"message", asUtf8(finding.message)},
                            {"fingerprint", message.fingerprint},
                            {"notes", std::move(notes)},
                            {"repair", asUtf8(finding.repair.text)},
                            {"fix", std::move(fix)}});
  const std::optional<Confirmation>& confirmation = message.entry->confirmation;
  if (!confirmation) return object;
  object["explanation"] = asUtf8(confirmation->explanation);
  return merged(merged(std::move(object), verdictOf(*confirmation)), confirmation->details);
}

Object describe(const PipelineEntry& entry, const Report& report) {
  constexpr std::array kinds{"load", "fit", "resample", "split", "train", "select", "score"};
  static_assert(kinds.size() == std::size_t(StepKind::Score) + 1);
  const Pipeline& pipeline = *entry.pipeline;
  Array steps;
  for (const Step& step : pipeline.steps)
    steps.push_back(
        at(step.where, report,
           Object{{"kind", kinds[std::size_t(step.kind)]}, {"message", asUtf8(step.text)}}));
  Object object = at(placeOf(pipeline), report,
                     Object{{"entry", asUtf8(pipeline.entry)},
                            {"cross_validated", pipeline.crossValidated},
                            {"steps", std::move(steps)}});
  if (!entry.measurement) return object;
  object["beats_chance"] = entry.measurement->beatsChance;
  object["summary"] = asUtf8(entry.measurement->summary);
  return merged(std::move(object), entry.measurement->details);
}

} // namespace

void writeJson(const Report& report, llvm::raw_ostream& out) {
  Array findings, pipelines, gaps, remarks, files;
  for (const Message& message : messagesOf(report))
    if (message.entry) findings.push_back(describe(message, report));
  for (const PipelineEntry& entry : report.pipelines) pipelines.push_back(describe(entry, report));
  for (const Gap& gap : report.gaps)
    gaps.push_back(
        at(gap.where, report,
           Object{{"message", asUtf8(gap.text)}, {"may_hide_leak", gap.mayHidePipeline}}));
  for (const std::string& remark : report.remarks) remarks.push_back(asUtf8(remark));
  for (const std::string& file : report.files)
    files.push_back(asUtf8(relativeTo(report.root, file)));
  printJson(merged(Object{{"version", formatVersion},
                          {"leakproof", LEAKPROOF_VERSION},
                          {"command", report.command},
                          {"root", asUtf8(report.root)},
                          {"exit_code", report.exitCode},
                          {"findings", std::move(findings)},
                          {"pipelines", std::move(pipelines)},
                          {"gaps", std::move(gaps)},
                          {"remarks", std::move(remarks)},
                          {"files", std::move(files)}},
                   report.details),
            out);
}

void printJson(const llvm::json::Value& value, llvm::raw_ostream& out) {
  llvm::json::OStream(out, /*IndentSize=*/2).value(value);
  out << "\n";
}

Object contentOf(const Edit& edit) {
  Object content{{"text", asUtf8(edit.text)}};
  if (!llvm::json::isUTF8(edit.text)) content["binary"] = llvm::encodeBase64(edit.text);
  return content;
}

Object verdictOf(const Confirmation& confirmation) {
  return Object{{"verdict", std::string(nameOf(confirmation.verdict))},
                {"inflated", confirmation.inflated}};
}

} // namespace leakproof::tool::output
