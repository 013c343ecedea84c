#include "tool/output/messages.h"

#include "tool/output/identity.h"

#include <fmt/format.h>

#include <algorithm>

namespace leakproof::tool::output {
namespace {

Level levelOf(const FindingEntry& entry) {
  const std::optional<Confirmation>& confirmation = entry.confirmation;
  if (confirmation && confirmation->verdict == Verdict::Refuted) return Level::Note;
  const bool isProven = confirmation && confirmation->verdict == Verdict::Confirmed;
  return entry.isError || isProven ? Level::Error : Level::Warning;
}

std::string textOf(const FindingEntry& entry) {
  if (!entry.confirmation) return entry.finding->message;
  const Confirmation& confirmation = *entry.confirmation;
  return fmt::format("{}{}: {}{}{}", nameOf(confirmation.verdict),
                     !confirmation.inflated   ? ""
                     : *confirmation.inflated ? ", inflated"
                                              : ", not inflated",
                     entry.finding->message, confirmation.explanation.empty() ? "" : ". ",
                     confirmation.explanation);
}

} // namespace

std::vector<Message> messagesOf(const Report& report) {
  Sources sources;
  Fingerprints fingerprints;
  std::vector<Message> messages;
  for (const FindingEntry& entry : report.findings)
    messages.push_back(
        {program::fullName(*entry.finding), levelOf(entry), entry.finding->where, textOf(entry),
         fingerprints.next(identityOf(*entry.finding, report.root, sources)), &entry});
  for (const auto& [pipeline, measurement] : report.pipelines)
    if (measurement && measurement->beatsChance)
      messages.push_back({beatsChanceRule, Level::Error, placeOf(*pipeline),
                          "this pipeline beats chance on shuffled labels. " + measurement->summary,
                          fingerprints.next(identityOf(*pipeline, report.root))});
  for (const Gap& gap : report.gaps)
    if (gap.mayHidePipeline)
      messages.push_back({incompleteRule, Level::Error, gap.where, gap.text,
                          fingerprints.next(identityOf(gap, report.root))});
  return messages;
}

std::string textWithNotes(const Message& message, const Report& report) {
  std::string text = message.text;
  if (message.entry)
    for (const Note& note : program::notesOf(*message.entry->finding))
      text += fmt::format("\n{}: {}", toString(note.where, report), note.text);
  return text;
}

const Span& placeOf(const Pipeline& pipeline) {
  const auto score = std::ranges::find(pipeline.steps, StepKind::Score, &Step::kind);
  return score == pipeline.steps.end() ? pipeline.where : score->where;
}

std::string toString(const Span& where, const Report& report) {
  return fmt::format("{}:{}:{}", relativeTo(report.root, where.file), where.line, where.column);
}

std::string_view nameOf(Level level) {
  switch (level) {
  case Level::Note: return "note";
  case Level::Warning: return "warning";
  case Level::Error: break;
  }
  return "error";
}

} // namespace leakproof::tool::output
