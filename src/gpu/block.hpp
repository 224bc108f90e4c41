#pragma once

/// Code that a block of threads runs is a template over a `Block`, whose members are all static:
///
///     rank(), size()           this thread's number, and how many there are
///     barrier()                waits for them all, and shows each one's writes to the others
///     shared()                 the block's own fast memory, aligned as an arena's
///     exchange(word, value)    atomic; gives the value before
///     increment(counter)       atomic; gives the value before
///     multiply_add(a, b, c)    a * b + c
///     ticks()                  a clock
///
/// cuda_device.cu has the real one. The tests have another, made of the host's threads.
#ifdef __CUDACC__
#define POISE_BLOCK __device__ __forceinline__
/// For what is large and has several callers, of which the kernel should hold one copy.
#define POISE_BLOCK_CALL __device__ __noinline__
#define POISE_UNROLL(...) _Pragma(POISE_QUOTED(unroll __VA_ARGS__))
#define POISE_QUOTED(text) #text
#else
#define POISE_BLOCK inline
#define POISE_BLOCK_CALL inline
#define POISE_UNROLL(...)
#endif
