// Plain data as bytes, through cereal. The format belongs to one build and has no version.
#pragma once

#include <cereal/cereal.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>

/// Names every member of `Type`, in order. When one is added this no longer compiles, so that the
/// cache cannot silently lose it.
#define LEAKPROOF_PACKED(Type, ...)                                                                \
  template <class Archive>                                                                         \
  void serialize(Archive& archive, Type& whole) {                                                  \
    auto& [__VA_ARGS__] = whole;                                                                   \
    archive(__VA_ARGS__);                                                                          \
  }

namespace leakproof::ir {

/// Small numbers take one byte, and a text is written once: a unit takes a tenth of its memory.
class Packer : public cereal::OutputArchive<Packer, cereal::AllowEmptyClassElision> {
public:
  Packer() : OutputArchive(this) {}

  void putNumber(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
    bytes += static_cast<char>(number);
  }
  /// `text` must outlive the packer.
  void putText(std::string_view text) {
    const auto [known, isNew] = texts_.try_emplace(text, texts_.size());
    putNumber(known->second);
    if (!isNew) return;
    putNumber(text.size());
    bytes += text;
  }

  std::string bytes;

private:
  std::unordered_map<std::string_view, std::size_t> texts_;
};

class Unpacker : public cereal::InputArchive<Unpacker, cereal::AllowEmptyClassElision> {
public:
  explicit Unpacker(std::string_view bytes) : InputArchive(this), rest_(bytes) {}

  std::uint64_t takeNumber() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      number |= std::uint64_t(byte & 0x7FU) << shift;
      if (byte < 0x80) break;
    }
    return number;
  }
  /// Every element takes at least a byte.
  std::uint64_t takeCount() { return within(takeNumber(), rest_.size()); }
  std::string_view takeText() {
    const std::uint64_t index = within(takeNumber(), texts_.size());
    if (index == texts_.size()) texts_.push_back(take(takeNumber()));
    return texts_[index];
  }

private:
  static std::uint64_t within(std::uint64_t number, std::uint64_t limit) {
    if (number > limit) throw cereal::Exception("the packed bytes are damaged");
    return number;
  }
  std::string_view take(std::uint64_t size) {
    const std::string_view taken = rest_.substr(0, within(size, rest_.size()));
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
  std::vector<std::string_view> texts_;
};

template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
void save(Packer& archive, const Number& number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  archive.putNumber(bits);
}
template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
void load(Unpacker& archive, Number& number) {
  const std::uint64_t bits = archive.takeNumber();
  if constexpr (std::is_same_v<Number, bool>)
    number = bits != 0;
  else
    std::memcpy(&number, &bits, sizeof number);
}
inline void save(Packer& archive, const std::string& text) { archive.putText(text); }
inline void load(Unpacker& archive, std::string& text) { text = archive.takeText(); }
template <class Size>
void save(Packer& archive, const cereal::SizeTag<Size>& tag) {
  archive.putNumber(tag.size);
}
template <class Size>
void load(Unpacker& archive, cereal::SizeTag<Size>& tag) {
  tag.size = archive.takeCount();
}
template <class Archive, class Value>
void serialize(Archive& archive, cereal::NameValuePair<Value>& pair)
  requires std::is_same_v<Archive, Packer> || std::is_same_v<Archive, Unpacker>
{
  archive(pair.value);
}

template <class... Values>
std::string pack(const Values&... values) {
  Packer archive;
  archive(values...);
  archive.bytes.shrink_to_fit();
  return std::move(archive.bytes);
}

/// Throws cereal::Exception for bytes that `pack` did not make of such values.
template <class... Values>
void unpack(std::string_view bytes, Values&... values) {
  Unpacker{bytes}(values...);
}

} // namespace leakproof::ir

CEREAL_SETUP_ARCHIVE_TRAITS(leakproof::ir::Unpacker, leakproof::ir::Packer)
