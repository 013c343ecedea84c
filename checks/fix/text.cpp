#include "checks/fix/text.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iterator>

namespace leakproof::fix {
namespace {

bool isInWord(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) || letter == '_' || code > 127;
}

} // namespace

Text::Text(std::string path) : path_(std::move(path)) {
  std::ifstream file(path_, std::ios::binary);
  bytes_.assign(std::istreambuf_iterator<char>(file), {});
}

std::string Text::between(Range range) const {
  return range.end <= bytes_.size() ? bytes_.substr(range.begin, range.end - range.begin) : "";
}

std::size_t Text::skipBlank(std::size_t at) const {
  while (true) {
    at = std::min(bytes_.find_first_not_of(" \t\r\n", at), bytes_.size());
    if (bytes_.compare(at, 2, "//") == 0)
      at = bytes_.find('\n', at);
    else if (bytes_.compare(at, 2, "/*") == 0)
      at = std::min(bytes_.find("*/", at + 2), bytes_.size()) + 2;
    else
      return at;
  }
}

std::optional<Range> Text::statementAt(const ir::Location& where) const {
  if (where.inMacro || where.begin >= where.end || where.end > bytes_.size()) return std::nullopt;
  if (const std::size_t next = skipBlank(where.end); bytes_[next] == ';')
    return Range{where.begin, static_cast<std::uint32_t>(next + 1)};
  const char last = bytes_[where.end - 1];
  if (last != ';' && last != '}') return std::nullopt;
  return Range{where.begin, where.end};
}

std::vector<std::uint32_t> Text::mentions(std::string_view name, Range range) const {
  std::vector<std::uint32_t> found;
  const std::size_t end = std::min<std::size_t>(range.end, bytes_.size());
  bool isQualified = false;
  for (std::size_t at = skipBlank(range.begin); at < end; at = skipBlank(at)) {
    const std::size_t first = at++;
    const char letter = bytes_[first];
    if (letter == '"' || letter == '\'') {
      while (at < end && bytes_[at] != letter && bytes_[at] != '\n')
        at += bytes_[at] == '\\' ? 2 : 1;
      ++at;
    } else if (isInWord(letter)) {
      const bool isNumber = std::isdigit(static_cast<unsigned char>(letter));
      while (at < end && (isInWord(bytes_[at]) || (isNumber && bytes_[at] == '\''))) ++at;
      if (!isQualified && bytes_.compare(first, at - first, name) == 0 &&
          bytes_.compare(skipBlank(at), 2, "::") != 0)
        found.push_back(first);
    }
    isQualified = letter == '.' || (first > 0 && (bytes_.compare(first - 1, 2, "->") == 0 ||
                                                  bytes_.compare(first - 1, 2, "::") == 0));
  }
  return found;
}

bool Text::hasDirective(Range range) const {
  for (std::size_t at = bytes_.find('#', range.begin); at < range.end;
       at = bytes_.find('#', at + 1))
    if (bytes_.find_first_not_of(" \t", lineStart(at)) == at) return true;
  return false;
}

std::size_t Text::lineStart(std::size_t at) const {
  return at == 0 ? 0 : bytes_.rfind('\n', at - 1) + 1;
}

std::optional<std::size_t> Text::restOfLine(std::size_t at) const {
  const std::size_t end = bytes_.find_first_of("\r\n", at);
  if (end == std::string::npos || bytes_[end - 1] == '\\') return std::nullopt;
  const std::size_t next = bytes_.find_first_not_of(" \t", at);
  return next == end || bytes_.compare(next, 2, "//") == 0 ? std::optional(end) : std::nullopt;
}

bool Text::ownsLines(Range statement) const {
  return bytes_.find_first_not_of(" \t", lineStart(statement.begin)) == statement.begin &&
         restOfLine(statement.end);
}

std::string Text::trailingComment(Range statement) const {
  if (!ownsLines(statement)) return "";
  const std::string rest =
      bytes_.substr(statement.end, bytes_.find_first_of("\r\n", statement.end) - statement.end);
  return rest.find("//") == std::string::npos ? "" : rest;
}

Edit Text::removal(Range statement) const {
  if (!ownsLines(statement)) {
    const std::size_t next =
        std::min(bytes_.find_first_not_of(" \t", statement.end), bytes_.size());
    return replacement({statement.begin, static_cast<std::uint32_t>(next)}, "");
  }
  // From line end to line end, since clang-tidy also takes a space that follows a removal.
  std::size_t begin = lineStart(statement.begin) - 1;
  if (bytes_[begin - 1] == '\r') --begin;
  return replacement({static_cast<std::uint32_t>(begin),
                      static_cast<std::uint32_t>(bytes_.find_first_of("\r\n", statement.end))},
                     "");
}

Edit Text::insertionAfter(Range statement, const std::vector<std::string>& statements) const {
  const std::size_t start = lineStart(statement.begin);
  const std::size_t lineEnd = bytes_.find_first_of("\r\n", statement.begin);
  const std::string separator =
      (lineEnd != std::string::npos && bytes_[lineEnd] == '\r' ? "\r\n" : "\n") +
      bytes_.substr(start, bytes_.find_first_not_of(" \t", start) - start);
  std::string text;
  for (const std::string& each : statements) text += separator + each;
  const std::optional<std::size_t> end = restOfLine(statement.end);
  const auto at = static_cast<std::uint32_t>(end.value_or(statement.end));
  if (end) return replacement({at, at}, text);
  const std::size_t next = std::min(bytes_.find_first_not_of(" \t", at), bytes_.size());
  return replacement({at, static_cast<std::uint32_t>(next)}, text + separator);
}

Edit Text::replacement(Range range, std::string text) const {
  const auto line = std::count(bytes_.begin(), bytes_.begin() + range.begin, '\n') + 1;
  return {{path_, static_cast<std::uint32_t>(line),
           static_cast<std::uint32_t>(range.begin - lineStart(range.begin) + 1), range.begin,
           range.end},
          std::move(text)};
}

} // namespace leakproof::fix
