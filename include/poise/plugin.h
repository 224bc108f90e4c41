/* Your own environment as a shared library, in C99 or C++, for `poise train ./libyours.so`.
 * The library defines poise_environment(), and links nothing of Poise's. */
#ifndef POISE_PLUGIN_H
#define POISE_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN: this is C. */
#define POISE_PLUGIN_VERSION 1

/* It is all zeros before each step. */
typedef struct poise_outcome {
  float reward;
  int terminated; /* The task itself ended, as by a fall. */
  int truncated;  /* The episode was cut short, and could have gone on. */
} poise_outcome;

typedef struct poise_env {
  int version; /* POISE_PLUGIN_VERSION */
  int observations;
  int actions; /* They count from 0. */

  /* Each writes `observations` values, and returns NULL or else what went wrong. Neither may throw.
   * For runs that repeat, draw all of an episode's random numbers from its seed. */
  const char* (*reset)(void* state, uint64_t seed, float* observation);
  const char* (*step)(void* state, int action, float* observation, poise_outcome* outcome);

  /* The rest may be left as zeros. */

  /* With these, a sweep gives each run a state of its own, and plays them on several threads.
   * Without them `state` is NULL. create() returns NULL if it fails. */
  void* (*create)(void);
  void (*destroy)(void* state);

  const char* name;              /* By default the file's. */
  const char* observation_names; /* Between spaces. */
  int states;                    /* The one observation is a whole number from 0 to below this. */
  int time_limit;                /* Steps after which Poise cuts an episode. */
  float period_s;                /* Between actions. */
  int has_target;                /* Whether training may stop at a mean return of target_return. */
  float target_return;
} poise_env;

__attribute__((visibility("default"))) const poise_env* poise_environment(void);
/* NOLINTEND */

#ifdef __cplusplus
}
#endif

#endif
