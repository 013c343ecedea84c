// The effects from which library models are written. docs/models.md says what each does.
#pragma once

#include <string_view>

namespace leakproof::ir {

struct PrimitiveInfo {
  std::string_view name;
  /// How many arguments it takes.
  unsigned least;
  unsigned most;
};

inline constexpr PrimitiveInfo primitives[] = {
    // Values.
    {"nothing", 0, 0},
    {"unknown", 0, 0},
    {"succeeded", 0, 0},
    {"blank", 0, 0},
    {"copy", 1, 1},
    {"mix", 1, 8},
    {"floor", 1, 1},
    {"least", 2, 2},
    {"most", 2, 2},
    {"swap", 2, 2},
    {"invoke", 1, 8},
    {"invoke_with", 2, 2},
    {"allocate", 1, 1},
    {"is_array", 1, 1},
    {"many", 0, 0},
    {"as_text", 1, 1},
    {"compare_by", 3, 3},
    {"each", 2, 3},
    // Containers.
    {"size", 1, 2},
    {"cells", 1, 1},
    {"rank", 1, 1},
    {"filled", 2, 5},
    {"shaped", 2, 2},
    {"iota", 1, 1},
    {"begin", 1, 1},
    {"end", 1, 1},
    {"range", 2, 2},
    {"inserter", 1, 1},
    {"append", 2, 2},
    {"insert", 3, 4},
    {"erase", 3, 4},
    {"resize", 3, 4},
    {"entry", 2, 2},
    {"find", 2, 2},
    {"contains", 2, 2},
    {"distinct", 1, 1},
    {"sort", 1, 2},
    {"order_of", 1, 1},
    {"add_key", 2, 2},
    {"append_each", 2, 2},
    {"best", 2, 3},
    {"clear", 2, 2},
    {"all_but", 2, 2},
    // Matrices.
    {"at", 2, 5},
    {"slice", 4, 4},
    {"select", 3, 3},
    {"gather", 3, 3},
    {"transpose", 1, 1},
    {"along", 2, 2},
    {"flatten", 1, 2},
    {"fold", 4, 4},
    {"column", 1, 1},
    {"reduce", 1, 2},
    {"extreme", 1, 2},
    {"arg_extreme", 1, 2},
    {"product", 2, 2},
    {"join", 3, 3},
    {"where", 1, 1},
    {"fill_where", 3, 3},
    {"next_block", 2, 2},
    {"storage_order", 0, 0},
    {"as_vector", 1, 1},
    {"long_axis", 1, 1},
    {"is_vector", 1, 1},
    {"diagonal", 1, 1},
    {"repeated", 3, 3},
    {"converted", 1, 1},
    // Input, output and chance.
    {"open", 0, 1},
    {"text_stream", 1, 1},
    {"read", 1, 1},
    {"read_line", 1, 1},
    {"read_into", 2, 2},
    {"read_all", 1, 1},
    {"token", 1, 1},
    {"parse", 1, 1},
    {"print", 1, 2},
    {"load", 3, 3},
    {"save", 2, 2},
    {"seeded", 0, 1},
    {"global_engine", 0, 0},
    {"draw", 0, 1},
    {"random", 1, 2},
    {"permutation", 1, 2},
    {"shuffle", 2, 3},
    {"read_bytes", 3, 3},
    {"next_token", 1, 1},
    {"noise_if_asked", 1, 1},
    // Learning.
    {"fit", 1, 4},
    {"apply", 2, 2},
    {"train", 1, 4},
    {"predict", 2, 3},
    {"score", 2, 2},
    {"cross_validate", 3, 4}};

} // namespace leakproof::ir
