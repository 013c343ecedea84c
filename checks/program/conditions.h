// Code that an #if leaves out, where a header that was not found may have decided otherwise.
#pragma once

namespace clang {
class Preprocessor;
}

namespace leakproof::program {

class ErrorLog;

/// Adds each such place to `log`, which must outlive the parse.
void watchConditions(clang::Preprocessor& preprocessor, ErrorLog& log);

} // namespace leakproof::program
