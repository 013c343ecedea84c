#include "checks/program/preamble.h"

#include <llvm/ADT/StringExtras.h>

namespace leakproof::program {
namespace {

std::string virtualPath(Key key) { return "/leakproof-virtual/" + llvm::utohexstr(key) + ".h"; }

} // namespace

Key Preambles::keyOf(const PreambleText& text, const std::string& source) const {
  std::vector<std::string> parts = text.flags;
  parts.insert(parts.end(), {"preamble", text.systemFolders, source});
  return cache_.key(parts);
}

bool Preambles::expect(const PreambleText& text) {
  const std::lock_guard lock(mutex_);
  ++expected_;
  if (text.whole != text.shared) ++users_[keyOf(text, text.whole)];
  return ++users_[keyOf(text, text.shared)] == 1;
}

// The record names the list of inputs, and the precompiled bytes are stored under that list's key:
// two runs at once cannot pair one's bytes with the other's inputs.
std::optional<Preamble> Preambles::load(Key key, const std::string& source) {
  const std::optional<Record> record = cache_.readRecord(key);
  if (!record) return std::nullopt;
  const Key list = record->provenance.inputLists.front();
  std::optional<Blob> bytes = cache_.read(cache_.key({virtualPath(key), virtualPath(list)}));
  if (!bytes) return std::nullopt;
  return Preamble{std::move(*bytes), virtualPath(key), source, list};
}

const std::optional<Preamble>& Preambles::stored(const PreambleText& text,
                                                 const std::string& source) {
  const Key key = keyOf(text, source);
  return stored_.get(key, [&] { return source.empty() ? std::nullopt : load(key, source); });
}

// One that cannot be made is stored empty, so that no later run tries again.
const std::optional<Preamble>& Preambles::made(const PreambleText& text,
                                               const std::string& source) {
  const Key key = keyOf(text, source);
  return made_.get(key, [&]() -> std::optional<Preamble> {
    if (source.empty()) return std::nullopt;
    const std::string path = virtualPath(key);
    Inputs inputs;
    const auto bytes = std::make_shared<const std::string>(
        precompile({path, text.flags, {{path, source}}}, catalog_, inputs));
    const Key list = cache_.writeInputList(std::move(inputs));
    cache_.write(cache_.key({path, virtualPath(list)}), *bytes);
    cache_.writeRecord(key, {{{}, {list}}});
    return Preamble{{bytes, *bytes}, path, source, list};
  });
}

// Making one costs about half as much again as a plain parse. That pays when units share it, and
// for the few files that someone is editing.
const std::string& Preambles::worthMaking(const PreambleText& text) {
  constexpr unsigned fewFiles = 2;
  const std::lock_guard lock(mutex_);
  const unsigned ofWhole = users_[keyOf(text, text.whole)];
  if (!text.shared.empty())
    return users_[keyOf(text, text.shared)] > ofWhole ? text.shared : text.whole;
  return ofWhole > 1 || expected_ <= fewFiles ? text.whole : text.shared;
}

// Writing libtorch's takes seconds, which a single run, as in CI, would never get back.
bool Preambles::isPutOff(const PreambleText& text) {
  const Key key = keyOf(text, text.shared);
  return putOff_.get(key, [&] {
    const Key seenBefore = cache_.key({"seen", virtualPath(key)});
    const std::lock_guard lock(mutex_);
    if (text.shared.find("torch/") == std::string::npos || users_[key] > 1 ||
        cache_.read(seenBefore))
      return false;
    cache_.write(seenBefore, {});
    return true;
  });
}

std::optional<Preamble> Preambles::obtain(const PreambleText& text) {
  if (!cache_.enabled()) return std::nullopt;
  std::optional<Preamble> preamble = stored(text, text.whole);
  if (!preamble) preamble = stored(text, text.shared);
  if (!preamble && !isPutOff(text)) preamble = made(text, worthMaking(text));
  return preamble && !preamble->precompiled.bytes.empty() ? preamble : std::nullopt;
}

} // namespace leakproof::program
