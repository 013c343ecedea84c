// Strings that end in NUL, the one byte that no path or argument holds. Unlike JSON, this carries
// file names in any encoding, and the helper programs can use it without LLVM.
#pragma once

#include <charconv>
#include <stdexcept>
#include <string>
#include <vector>

namespace leakproof::sandbox {

inline void putField(std::string& bytes, const std::string& field) {
  bytes.append(field.c_str()).push_back('\0');
}

/// A list is its length, then its items.
inline void putList(std::string& bytes, const std::vector<std::string>& list) {
  putField(bytes, std::to_string(list.size()));
  for (const std::string& item : list) putField(bytes, item);
}

/// Throws `std::runtime_error` on bytes that are damaged or cut short.
class FieldReader {
public:
  explicit FieldReader(std::string_view bytes) : bytes_(bytes) {}

  bool atEnd() const { return bytes_.empty(); }

  std::string field() {
    const std::size_t end = bytes_.find('\0');
    if (end == std::string_view::npos) throw std::runtime_error("a record is cut short");
    std::string text(bytes_.substr(0, end));
    bytes_.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::string> list() {
    const std::string length = field();
    std::size_t left = 0;
    if (std::from_chars(length.data(), length.data() + length.size(), left).ec != std::errc())
      throw std::runtime_error("a record is damaged");
    std::vector<std::string> items;
    for (; left > 0; --left) items.push_back(field());
    return items;
  }

private:
  std::string_view bytes_;
};

} // namespace leakproof::sandbox
