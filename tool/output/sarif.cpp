// SARIF 2.1.0. Section numbers are those of the OASIS standard.
#include "tool/command_line.h"
#include "tool/output/line_hash.h"
#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <algorithm>

namespace leakproof::tool::output {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr const char* rootName = "SRCROOT";

/// Braces mark placeholders (3.11.5), and "[text](target)" is a link even in plain text (3.11.6).
Object plainText(std::string_view text) {
  std::string safe;
  for (const char c : asUtf8(text)) {
    if (c == '(' && safe.ends_with(']')) safe += ' ';
    safe.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return Object{{"text", std::move(safe)}};
}

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path)
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return uri;
}

/// Arrays take their elements by brace, which would copy an array of one element as that element.
Array one(llvm::json::Value value) {
  Array array;
  array.push_back(std::move(value));
  return array;
}

struct Rule {
  std::string id;
  std::string summary;
  std::string help;
};

std::vector<Rule> allRules() {
  std::vector<Rule> rules;
  for (const Check& check : allChecks())
    rules.push_back({fmt::format("leakproof-{}", check.name), std::string(check.summary),
                     fmt::format("'leakproof rules {}' explains it, and 'leakproof confirm' tests "
                                 "it on the running program.",
                                 check.name)});
  rules.push_back({"leakproof-group-overlap", "rows of one group lie on both sides of the split",
                   "'leakproof rules group-overlap' explains it."});
  rules.push_back({beatsChanceRule, "a pipeline scores better than chance on shuffled labels",
                   "Shuffled labels hold nothing to learn, so held-out labels reach the model."});
  rules.push_back({incompleteRule, "code that could not be followed may hide a leak",
                   "The message gives the cause and the remedy."});
  return rules;
}

class Writer {
public:
  explicit Writer(const Report& report) : report_(report) {}

  Object run() {
    Array rules, results;
    for (const Rule& rule : rules_)
      rules.push_back(Object{{"id", rule.id},
                             {"shortDescription", plainText(rule.summary)},
                             {"fullDescription", plainText(rule.summary)},
                             {"help", plainText(rule.help)},
                             {"properties", Object{{"tags", one("correctness")}}}});
    // Code scanning refuses a result without a place. Those are among the notifications.
    for (const Message& message : messagesOf(report_))
      if (!message.where.file.empty()) results.push_back(result(message));
    Object run{{"tool", Object{{"driver", Object{{"name", "leakproof"},
                                                 {"semanticVersion", LEAKPROOF_VERSION},
                                                 {"rules", std::move(rules)}}}}},
               {"invocations", one(invocation())},
               {"columnKind", "unicodeCodePoints"},
               // Clang also ends a line at a lone CR, which the default leaves out.
               {"newlineSequences", Array{"\r\n", "\n", "\r"}},
               {"results", std::move(results)},
               {"properties", Object{{"command", report_.command},
                                     {"files", report_.files.size()},
                                     {"pipelines", report_.pipelines.size()}}}};
    const std::string folder = report_.root + (report_.root.ends_with('/') ? "" : "/");
    // Without a root no analysis began, and an empty list would say that it found nothing.
    if (report_.root.empty())
      run.erase("results");
    else
      run["originalUriBaseIds"] = Object{{rootName, Object{{"uri", uriOf(folder)}}}};
    return run;
  }

private:
  Object artifact(const std::string& file) const {
    const std::string path = relativeTo(report_.root, file);
    Object artifact{{"uri", uriOf(path)}};
    if (!path.starts_with('/')) artifact["uriBaseId"] = rootName;
    return artifact;
  }

  Object region(const Span& where) {
    const Range range = sources_.rangeOf(where);
    return Object{{"startLine", range.start.line},
                  {"startColumn", range.start.column},
                  {"endLine", range.end.line},
                  {"endColumn", range.end.column}};
  }

  Object location(const Span& where, std::string_view text = {}) {
    Object location{{"physicalLocation", Object{{"artifactLocation", artifact(where.file)},
                                                {"region", region(where)}}}};
    if (!text.empty()) location["message"] = plainText(text);
    return location;
  }

  Object fix(const Finding& finding) {
    std::map<std::string, Array> replacements;
    for (const Edit& edit : finding.fix)
      replacements[edit.where.file].push_back(
          Object{{"deletedRegion", region(edit.where)}, {"insertedContent", contentOf(edit)}});
    Array changes;
    for (auto& [file, list] : replacements)
      changes.push_back(
          Object{{"artifactLocation", artifact(file)}, {"replacements", std::move(list)}});
    return Object{{"description", plainText(finding.repair.text)},
                  {"artifactChanges", std::move(changes)}};
  }

  void addFinding(const FindingEntry& entry, Object& result) {
    const Finding& finding = *entry.finding;
    Array path = one(Object{{"location", location(finding.where, finding.message)}});
    for (const Note& note : finding.notes)
      if (!note.where.file.empty())
        path.push_back(Object{{"location", location(note.where, note.text)}});
    result["codeFlows"] = one(Object{{"threadFlows", one(Object{{"locations", std::move(path)}})}});
    Array related;
    for (const Note& note : program::notesOf(finding)) {
      Object place = location(note.where, note.text);
      place["id"] = related.size();
      related.push_back(std::move(place));
    }
    result["relatedLocations"] = std::move(related);
    if (!finding.fix.empty()) result["fixes"] = one(fix(finding));
    if (entry.confirmation) result["properties"] = verdictOf(*entry.confirmation);
  }

  Object fingerprints(const Message& message) {
    Object all{{"leakproof/v1", message.fingerprint}};
    const auto [hashes, isNew] = lineHashes_.try_emplace(message.where.file);
    if (isNew) hashes->second = lineHashesOf(sources_.textOf(message.where.file));
    if (const std::size_t line = sources_.rangeOf(message.where).start.line;
        line <= hashes->second.size())
      all["primaryLocationLineHash"] = hashes->second[line - 1];
    return all;
  }

  Object result(const Message& message) {
    Object result{
        {"ruleId", message.rule},
        {"ruleIndex", std::ranges::find(rules_, message.rule, &Rule::id) - rules_.begin()},
        {"level", std::string(nameOf(message.level))},
        {"message", plainText(message.text)},
        {"locations", one(location(message.where))},
        {"partialFingerprints", fingerprints(message)}};
    if (message.entry) addFinding(*message.entry, result);
    return result;
  }

  Object invocation() {
    // Code scanning drops the results of a run that failed. One with findings has done its job, and
    // what it could not read is among its results. One without must not close the old alerts.
    const bool hasSucceeded = report_.exitCode != exitFailed || !report_.findings.empty();
    // A notification of level "error" means that the run failed (3.20.21).
    const char* gapLevel = hasSucceeded ? "warning" : "error";
    Array notifications;
    for (const Gap& gap : report_.gaps) {
      Object notification{{"level", gap.mayHidePipeline ? gapLevel : "note"},
                          {"message", plainText(gap.text)}};
      if (!gap.where.file.empty()) notification["locations"] = one(location(gap.where));
      notifications.push_back(std::move(notification));
    }
    for (const std::string& remark : report_.remarks)
      notifications.push_back(Object{{"level", "note"}, {"message", plainText(remark)}});
    return Object{{"executionSuccessful", hasSucceeded},
                  {"exitCode", report_.exitCode},
                  {"toolExecutionNotifications", std::move(notifications)}};
  }

  const Report& report_;
  const std::vector<Rule> rules_ = allRules();
  Sources sources_;
  std::map<std::string, std::vector<std::string>> lineHashes_;
};

} // namespace

void writeSarif(const Report& report, llvm::raw_ostream& out) {
  printJson(Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                               "sarif-schema-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", one(Writer(report).run())}},
            out);
}

} // namespace leakproof::tool::output
