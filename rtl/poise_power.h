/* The registers of the poise_power block, for C99 or C++. See docs/hardware.md. */
#ifndef POISE_POWER_H
#define POISE_POWER_H

#include <stdint.h>

/* Byte offsets. Every access is of 32 bits. */
#define POISE_POWER_ID 0x00U
#define POISE_POWER_CONTROL 0x04U
#define POISE_POWER_TICK 0x08U        /* Clocks to a tick. Writable only while disabled. */
#define POISE_POWER_MIN_TIMEOUT 0x0CU /* In ticks. */
#define POISE_POWER_STATUS 0x10U
#define POISE_POWER_TIMEOUT 0x14U /* The latest decision in ticks, with the minimum applied. */
#define POISE_POWER_REWARD 0x18U  /* learn: the guard's funds. sarsa: +1 or -1. */
#define POISE_POWER_BUDGET 0x1CU  /* Bounds the sleeps. Writable only while disabled. */

/* Totals, which stop at UINT32_MAX. An energy is in ticks at the power that sleeping saves. */
#define POISE_POWER_ENERGY_TIMEOUT 0x20U
#define POISE_POWER_ENERGY_GREEDY 0x24U
#define POISE_POWER_ENERGY_ADAPTIVE 0x28U /* learn with no limits, or sarsa's predictive. */
#define POISE_POWER_ENERGY_ALWAYS_ON 0x2CU
#define POISE_POWER_ENERGY_ACTUAL 0x30U
#define POISE_POWER_PERIODS 0x34U
#define POISE_POWER_SLEEPS 0x38U

/* sarsa's values: signed, with 12 bits after the point. There are 8 states and 4 winners. */
#define POISE_POWER_Q(state, winner) (0x80U + 16U * (state) + 4U * (winner))

#define POISE_POWER_ID_LEARN 0x504F0100U
#define POISE_POWER_ID_SARSA 0x504F0101U

#define POISE_POWER_CONTROL_ENABLE 0x1U /* While this is clear, all that was learned is lost. */
#define POISE_POWER_CONTROL_CLEAR 0x6U  /* Zeroes the totals. A running block keeps running. */

#define POISE_POWER_STATUS_IDLE 0x1U
#define POISE_POWER_STATUS_DECIDED 0x2U
#define POISE_POWER_STATUS_SLEEP 0x4U
#define POISE_POWER_STATUS_HELD 0x8U /* The budget allows no new sleep for now. */
#define POISE_POWER_STATUS_WINNER(status) (((status) >> 8) & 0x1FU)

/* sarsa's winners. learn's are 0 to 16, for timeouts of 64, 96, 128, 192, ... 16,384 ticks. */
#define POISE_POWER_WINNER_TIMEOUT 0U
#define POISE_POWER_WINNER_GREEDY 1U
#define POISE_POWER_WINNER_PREDICTIVE 2U
#define POISE_POWER_WINNER_ALWAYS_ON 3U

#define POISE_POWER_TICKS_PER_BREAK_EVEN 4096U
#define POISE_POWER_LONGEST_TIMEOUT 16384U /* Of learn, in ticks. */
#define POISE_POWER_LEAST_TICK 4U
#define POISE_POWER_MOST_VALUE 0xFFFFFFU /* For TICK, MIN_TIMEOUT and BUDGET. */

static inline uint32_t poise_power_read(const volatile uint32_t* base, uint32_t offset) {
  return base[offset / 4];
}

/* Starts afresh, and leaves BUDGET as it is. */
static inline void poise_power_start(volatile uint32_t* base, uint32_t tick, uint32_t min_timeout) {
  base[POISE_POWER_CONTROL / 4] = 0;
  base[POISE_POWER_TICK / 4] = tick;
  base[POISE_POWER_MIN_TIMEOUT / 4] = min_timeout;
  base[POISE_POWER_CONTROL / 4] = POISE_POWER_CONTROL_ENABLE | POISE_POWER_CONTROL_CLEAR;
}

/* Starts afresh, with the three values that `poise power registers` gives. Returns 0, and leaves
 * the block disabled, if it was built without BUDGET and so would not limit the sleeps. */
static inline int poise_power_start_with_budget(volatile uint32_t* base, uint32_t tick,
                                                uint32_t min_timeout, uint32_t budget) {
  base[POISE_POWER_CONTROL / 4] = 0;
  base[POISE_POWER_BUDGET / 4] = budget;
  if (base[POISE_POWER_BUDGET / 4] != budget) return 0;
  poise_power_start(base, tick, min_timeout);
  return 1;
}

#endif
