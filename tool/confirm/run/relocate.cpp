#include "tool/confirm/run/relocate.h"

#include "tool/confirm/run/tree.h"

#include <algorithm>

namespace leakproof::sandbox {
namespace {

/// Whether a path may start right after `before`: as a word, a value, or joined to a flag like -I.
bool opensPath(std::string_view before) {
  const std::size_t boundary = before.find_last_of(" \t\r\n\"'=:,;(<>|&@");
  const std::string_view word = before.substr(boundary + 1);
  return word.empty() || (word.starts_with('-') && isPlain(word) && word.find('/') == word.npos);
}

} // namespace

std::string replacePaths(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += from.size()) {
    const std::size_t end = at + from.size();
    const bool nameGoesOn = end < text.size() && text[end] != '/' && isPlain(text[end]);
    if (nameGoesOn || !opensPath(text.substr(0, at))) continue;
    result.append(text.substr(copied, at - copied)).append(to);
    copied = end;
  }
  return result.append(text.substr(copied));
}

std::string relocate(std::string_view text, std::string_view folder, const std::string& root) {
  const auto odd = std::ranges::find_if(folder, [](char character) { return !isPlain(character); });
  std::string head(folder.begin(), odd);
  if (head == "/") head = folder;
  return head == "/" ? std::string(text) : replacePaths(text, head, root + head);
}

} // namespace leakproof::sandbox
