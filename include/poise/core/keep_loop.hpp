#pragma once

/// Put before a short loop that should become vector instructions. GCC would unroll it first, and
/// then fail to vectorise it.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define POISE_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define POISE_KEEP_LOOP
#endif
