#include "checks/models/packed.h"

#include "checks/ir/members.h"

#include <cereal/types/optional.hpp>
#include <cereal/types/utility.hpp>

namespace leakproof::models {

LEAKPROOF_PACKED(Library, name, namespaces, headers, modelled)
LEAKPROOF_PACKED(Extent, value, templateArgument)
LEAKPROOF_PACKED(ClassModel, kind, tag, element, rows, columns, rowMajor, like)
LEAKPROOF_PACKED(Parameter, name, accepts, fallback)
LEAKPROOF_PACKED(CallModel, library, form, owners, parameters, variadic, function, probeTruth,
                 probePredicted)
LEAKPROOF_PACKED(CellAccess, rows, columns, read, write)
LEAKPROOF_PACKED(Catalog, libraries, classes, calls, callsByName, cellAccesses, fingerprint)

std::string toBytes(const Catalog& catalog) { return ir::pack(catalog); }

Catalog fromBytes(std::string_view bytes) {
  Catalog catalog;
  ir::unpack(bytes, catalog);
  return catalog;
}

} // namespace leakproof::models
