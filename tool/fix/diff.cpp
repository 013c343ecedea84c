#include "tool/fix/diff.h"

#include <llvm/Support/raw_ostream.h>

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::tool {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t context = 3;

/// With their line ends.
Lines linesOf(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// Lines `first` up to `last` of the old text become `text`.
struct Change {
  std::size_t first = 0;
  std::size_t last = 0;
  std::string text;
};

std::vector<Change> changesOf(std::string_view text, const Lines& old,
                              const std::vector<Edit>& edits) {
  const auto lineAt = [&](std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    return std::min<std::size_t>(std::ranges::count(before, '\n'), old.size() - 1);
  };
  std::vector<Change> changes;
  for (auto edit = edits.begin(); edit != edits.end();) {
    Change change{lineAt(edit->where.begin), lineAt(edit->where.begin) + 1};
    const auto start = static_cast<std::uint32_t>(old[change.first].data() - text.data());
    std::vector<Edit> own;
    for (; edit != edits.end() && lineAt(edit->where.begin) < change.last; ++edit) {
      change.last = lineAt(edit->where.end) + 1;
      own.push_back(
          {{.begin = edit->where.begin - start, .end = edit->where.end - start}, edit->text});
    }
    change.text = edited({old[change.first].begin(), old[change.last - 1].end()}, own);
    // Lines that come out as they were are context.
    for (; change.first < change.last && change.text.starts_with(old[change.first]); ++change.first)
      change.text.erase(0, old[change.first].size());
    for (; change.first < change.last && !change.text.empty() &&
           linesOf(change.text).back() == old[change.last - 1];
         --change.last)
      change.text.resize(change.text.size() - old[change.last - 1].size());
    changes.push_back(std::move(change));
  }
  return changes;
}

std::string marked(char mark, std::string_view line) {
  return fmt::format("{}{}{}", mark, line,
                     line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

/// As git writes it: a name that needs escapes is quoted, and a tab ends one that has spaces.
std::string labelOf(const std::string& name) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(name);
  if (escaped != name) return '"' + escaped + '"';
  return name.find(' ') == std::string::npos ? name : name + '\t';
}

} // namespace

std::string edited(std::string_view text, const std::vector<Edit>& edits) {
  std::string result;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    result.append(text.substr(done, edit.where.begin - done)).append(edit.text);
    done = edit.where.end;
  }
  return result.append(text.substr(done));
}

std::string unifiedDiff(const std::string& name, std::string_view text,
                        const std::vector<Edit>& edits) {
  const Lines old = linesOf(text);
  const std::vector<Change> changes = changesOf(text, old, edits);
  std::string diff = fmt::format("--- {}\n+++ {}\n", labelOf("a/" + name), labelOf("b/" + name));
  std::size_t added = 0;
  std::size_t removed = 0;
  for (auto change = changes.begin(); change != changes.end();) {
    const std::size_t first = change->first - std::min(change->first, context);
    const std::size_t newFirst = first + added - removed;
    std::string hunk;
    std::size_t at = first;
    do {
      while (at < change->first) hunk += marked(' ', old[at++]);
      for (; at < change->last; ++removed) hunk += marked('-', old[at++]);
      for (const std::string_view line : linesOf(change->text)) {
        hunk += marked('+', line);
        ++added;
      }
    } while (++change != changes.end() && change->first <= at + 2 * context);
    for (const std::size_t end = std::min(at + context, old.size()); at < end; ++at)
      hunk += marked(' ', old[at]);
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first + 1, at - first, newFirst + 1,
                        at + added - removed - newFirst, hunk);
  }
  return diff;
}

} // namespace leakproof::tool
