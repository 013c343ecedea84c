// Run by the build, as `pack_models OUTPUT`: writes the source of models::packedBuiltIns.
#include "checks/models/loader.h"
#include "checks/models/packed.h"

#include <llvm/Support/raw_ostream.h>

int main(int, char** words) {
  using namespace leakproof::models;
  const llvm::ExitOnError orExit;
  const std::string bytes = toBytes(orExit(loadCatalog({})));
  orExit(llvm::writeToOutput(words[1], [&](llvm::raw_ostream& out) {
    out << "#include \"checks/models/packed.h\"\n"
        << "std::string_view leakproof::models::packedBuiltIns() { return {\"";
    out.write_escaped(bytes) << "\", " << bytes.size() << "}; }\n";
    return llvm::Error::success();
  }));
}
