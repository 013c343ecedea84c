#include "checks/ir/archive.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace leakproof::ir {

template <class Archive>
void serialize(Archive& archive, Location& x) {
  archive(x.file, x.line, x.column, x.begin, x.end, x.inMacro);
}
template <class Archive>
void serialize(Archive& archive, Field& x) {
  archive(x.name, x.type);
}
template <class Archive>
void serialize(Archive& archive, Type& x) {
  archive(x.kind, x.reference, x.constant, x.name, x.tag, x.element, x.rows, x.columns,
          x.isRowMajor, x.fields);
}
template <class Archive>
void serialize(Archive& archive, Node& x) {
  archive(x.op, x.operation, x.type, x.index, x.number, x.name, x.where, x.parts);
}
template <class Archive>
void serialize(Archive& archive, Variable& x) {
  archive(x.name, x.type);
}
template <class Archive>
void serialize(Archive& archive, Function& x) {
  archive(x.key, x.name, x.where, x.variables, x.parameters, x.result, x.body, x.isMethod,
          x.isPublic, x.isInline, x.hasErrors);
}
template <class Archive>
void serialize(Archive& archive, Global& x) {
  archive(x.key, x.initialiser);
}
template <class Archive>
void serialize(Archive& archive, Override& x) {
  archive(x.record, x.method, x.target);
}
template <class Archive>
void serialize(Archive& archive, Problem& x) {
  archive(x.where, x.message, x.isMissingHeader);
}
template <class Archive>
void serialize(Archive& archive, Unit& x) {
  archive(x.files, x.types, x.functions, x.globals, x.overrides, x.needs, x.problems, x.unmodelled);
}

std::string toBytes(const Unit& unit) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(unit);
  return std::move(bytes).str();
}

std::optional<Unit> fromBytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Unit unit;
  try {
    cereal::BinaryInputArchive{stream}(unit);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return unit;
}

} // namespace leakproof::ir
