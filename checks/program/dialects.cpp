#include "checks/program/dialects.h"

#include <algorithm>
#include <array>

namespace leakproof::program {
namespace {

namespace tok = clang::tok;

class Remover {
public:
  Remover(const std::string& text, std::vector<RawToken>& tokens, Outline& outline)
      : text_(text), tokens_(tokens), outline_(outline) {}

  void run() {
    const std::size_t code = removeModuleLines();
    for (std::size_t at = code; at < tokens_.size(); ++at) {
      if (tokens_[at].kind == tok::lessless) removeLaunch(at);
      if (primary_.empty()) continue;
      if (textAt(at) == "export") removeExport(at);
      if (textAt(at) == "module" && textAt(at + 2) == "private" && textAt(at + 3) == ";")
        remove(at, at + 4);
    }
    if (!outline_.plainText.empty())
      std::erase_if(tokens_, [](const RawToken& token) { return token.kind == tok::eof; });
  }

private:
  std::string_view textAt(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at].text : std::string_view();
  }

  std::size_t endOfLine(std::size_t at) const {
    do ++at;
    while (at < tokens_.size() && !tokens_[at].startsLine);
    return at;
  }

  void remove(std::size_t first, std::size_t end) {
    if (outline_.plainText.empty()) outline_.plainText = text_;
    for (std::size_t at = first; at < end; ++at) {
      const auto start = outline_.plainText.begin() + (tokens_[at].text.data() - text_.data());
      std::replace_if(
          start, start + tokens_[at].text.size(), [](char c) { return c != '\n'; }, ' ');
      tokens_[at].kind = tok::eof;
    }
  }

  /// They come before all other code, where `module` and `import` cannot be the user's names.
  /// Returns where that code starts.
  std::size_t removeModuleLines() {
    for (std::size_t at = 0; at < tokens_.size();) {
      if (tokens_[at].kind == tok::hash) {
        at = endOfLine(at);
        continue;
      }
      const bool isExported = textAt(at) == "export";
      const std::string_view keyword = textAt(at + isExported);
      if (keyword != "module" && keyword != "import") return at;
      std::string name;
      std::size_t end = at + isExported + 1;
      for (; end < tokens_.size() && textAt(end) != ";"; ++end) name += textAt(end);
      if (end >= endOfLine(at)) return at;
      name = name.substr(0, name.find("[["));
      if (keyword == "import")
        outline_.imports.push_back(name.starts_with(':') ? primary_ + name : name);
      else if (!name.empty() && !name.starts_with(':'))
        declareModule(name, isExported);
      remove(at, end + 1);
      at = end + 1;
    }
    return tokens_.size();
  }

  void declareModule(const std::string& name, bool isExported) {
    primary_ = name.substr(0, name.find(':'));
    if (isExported || name != primary_)
      outline_.module = name;
    else
      outline_.imports.push_back(name);
  }

  void removeExport(std::size_t at) {
    remove(at, at + 1);
    if (textAt(at + 1) != "{") return;
    int depth = 0;
    for (std::size_t end = at + 1; end < tokens_.size(); ++end) {
      depth += int(textAt(end) == "{") - int(textAt(end) == "}");
      if (depth > 0) continue;
      remove(at + 1, at + 2);
      return remove(end, end + 1);
    }
  }

  void removeLaunch(std::size_t at) {
    if (textAt(at + 1) != "<" || textAt(at - 1) == "operator") return;
    for (std::size_t end = at; end < tokens_.size() && textAt(end) != ";"; ++end)
      if (textAt(end) == ">>" && textAt(end + 1) == ">" && textAt(end + 2) == "(")
        return remove(at, end + 2);
  }

  const std::string& text_;
  std::vector<RawToken>& tokens_;
  Outline& outline_;
  /// The module that the file is part of, without its partition.
  std::string primary_;
};

} // namespace

void removeDialects(const std::string& text, std::vector<RawToken>& tokens, Outline& outline) {
  Remover(text, tokens, outline).run();
}

Flags cudaMacros() {
  const auto annotation = [](const std::string& macro, const char* text) {
    return "-D" + macro + "=__attribute__((annotate(\"" + text + "\")))";
  };
  return {annotation("__global__", runsOnDevice),
          annotation("__device__", runsOnDevice),
          annotation("__host__", runsOnHost),
          "-D__shared__=",
          "-D__constant__=",
          "-D__managed__=",
          "-D__forceinline__=inline",
          "-D__launch_bounds__(...)=",
          "-D__align__(n)=alignas(n)",
          "-DEIGEN_NO_CUDA"};
}

bool isCudaRuntimeHeader(std::string_view name) {
  static constexpr std::array<std::string_view, 6> names{"cuda.h",
                                                         "cuda_runtime.h",
                                                         "cuda_runtime_api.h",
                                                         "device_functions.h",
                                                         "device_launch_parameters.h",
                                                         "vector_types.h"};
  return std::ranges::find(names, name) != names.end();
}

std::string cudaRuntime() {
  return R"(
    #include <math.h>
    #include <stdlib.h>
    #include <string.h>
    typedef enum cudaError { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation }
        cudaError_t;
    enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
                          cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
    typedef struct CUstream_st* cudaStream_t;
    typedef struct CUevent_st* cudaEvent_t;
    struct dim3 { unsigned x, y, z; dim3(unsigned = 1, unsigned = 1, unsigned = 1); };
    extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
    struct cudaDeviceProp {
      char name[256];
      size_t totalGlobalMem, sharedMemPerBlock;
      int major, minor, warpSize, maxThreadsPerBlock, multiProcessorCount, maxGridSize[3];
    };
    cudaError_t cudaMalloc(void*, size_t);
    cudaError_t cudaMallocHost(void*, size_t);
    cudaError_t cudaMallocManaged(void*, size_t, unsigned = 1);
    cudaError_t cudaFree(void*);
    cudaError_t cudaFreeHost(void*);
    cudaError_t cudaMemset(void*, int, size_t);
    cudaError_t cudaMemcpy(void*, const void*, size_t, cudaMemcpyKind);
    cudaError_t cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t = 0);
    cudaError_t cudaDeviceSynchronize();
    cudaError_t cudaThreadSynchronize();
    cudaError_t cudaDeviceReset();
    cudaError_t cudaSetDevice(int);
    cudaError_t cudaGetDevice(int*);
    cudaError_t cudaGetDeviceCount(int*);
    cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int);
    cudaError_t cudaGetLastError();
    cudaError_t cudaPeekAtLastError();
    const char* cudaGetErrorName(cudaError_t);
    const char* cudaGetErrorString(cudaError_t);
    cudaError_t cudaStreamCreate(cudaStream_t*);
    cudaError_t cudaStreamSynchronize(cudaStream_t);
    cudaError_t cudaStreamDestroy(cudaStream_t);
    cudaError_t cudaEventCreate(cudaEvent_t*);
    cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
    cudaError_t cudaEventSynchronize(cudaEvent_t);
    cudaError_t cudaEventElapsedTime(float*, cudaEvent_t, cudaEvent_t);
    cudaError_t cudaEventDestroy(cudaEvent_t);
  )";
}

} // namespace leakproof::program
