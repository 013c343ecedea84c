#include "checks/models/catalog.h"

#include <algorithm>
#include <array>

namespace leakproof::models {
namespace {

constexpr std::array<std::string_view, 14> kindWords = {
    "opaque", "integer", "real",   "text", "pointer", "sequence", "map",
    "set",    "record",  "matrix", "view", "shared",  "stream",   "engine"};

bool accepts(const Parameter& parameter, const ir::Type& type) {
  using ir::TypeKind;
  return parameter.accepts.empty() || std::ranges::any_of(parameter.accepts, [&](const auto& word) {
           if (word == "number")
             return type.kind == TypeKind::Integer || type.kind == TypeKind::Real;
           if (word == "cells")
             return type.kind == TypeKind::Matrix || type.kind == TypeKind::View ||
                    type.kind == TypeKind::Shared;
           if (word == "text" && type.tag == "chars") return true;
           // A braced list is lowered to its array.
           if (word == "initializer_list" && type.kind == TypeKind::Sequence && type.name.empty())
             return true;
           return word == wordFor(type.kind) || word == type.tag || type.name == word ||
                  type.name.ends_with("::" + word);
         });
}

bool fits(const CallModel& model, const CallSite& site) {
  if (model.library != site.library || model.form != site.form) return false;
  if (!model.owners.empty() &&
      std::ranges::find_first_of(model.owners, site.owners) == model.owners.end())
    return false;
  if (site.arguments.size() > model.parameters.size() && !model.variadic) return false;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    const Parameter& parameter = model.parameters[i];
    if (i < site.arguments.size() ? !accepts(parameter, *site.arguments[i]) : !parameter.fallback)
      return false;
  }
  return true;
}

} // namespace

std::string_view wordFor(ir::TypeKind kind) { return kindWords[static_cast<std::size_t>(kind)]; }

std::optional<ir::TypeKind> kindNamed(std::string_view word) {
  const auto* found = std::ranges::find(kindWords, word);
  if (found == kindWords.end()) return std::nullopt;
  return static_cast<ir::TypeKind>(found - kindWords.begin());
}

std::optional<std::size_t> Catalog::libraryOfHeader(std::string_view path) const {
  for (std::size_t i = 0; i < libraries_.size(); ++i)
    for (const std::string& part : libraries_[i].headers)
      if (path.find(part) != std::string_view::npos) return i;
  return std::nullopt;
}

std::optional<std::size_t> Catalog::libraryOfNamespace(std::string_view name) const {
  for (std::size_t i = 0; i < libraries_.size(); ++i)
    if (std::ranges::count(libraries_[i].namespaces, name)) return i;
  return std::nullopt;
}

const ClassModel* Catalog::findClass(std::size_t library, std::string_view name) const {
  const auto found = classes_.find({library, std::string(name)});
  return found == classes_.end() ? nullptr : &found->second;
}

std::optional<std::uint32_t> Catalog::findCall(const CallSite& site) const {
  const auto firstFit = [&](std::string_view name) -> std::optional<std::uint32_t> {
    if (const auto named = callsByName_.find(name); named != callsByName_.end())
      for (const std::uint32_t index : named->second)
        if (fits(calls_[index], site)) return index;
    return std::nullopt;
  };
  if (const auto model = firstFit(site.name)) return model;
  // A constructor is also found under a base class, a tag or a kind.
  if (site.form == Form::Constructor)
    for (const std::string& owner : site.owners)
      if (const auto model = firstFit(owner)) return model;
  return std::nullopt;
}

std::size_t Catalog::addLibrary(const Library& library) {
  const auto known = std::ranges::find(libraries_, library.name, &Library::name);
  if (known == libraries_.end()) {
    libraries_.push_back(library);
    return libraries_.size() - 1;
  }
  std::ranges::copy(library.namespaces, std::back_inserter(known->namespaces));
  std::ranges::copy(library.headers, std::back_inserter(known->headers));
  known->modelled |= library.modelled;
  return known - libraries_.begin();
}

void Catalog::addClass(std::size_t library, const std::string& name, const ClassModel& model) {
  classes_.try_emplace({library, name}, model);
}

void Catalog::addCall(const std::vector<std::string>& names, CallModel model) {
  for (const std::string& name : names) callsByName_[name].push_back(calls_.size());
  calls_.push_back(std::move(model));
}

} // namespace leakproof::models
