/* A room to keep at 21 degrees, with a heater that is slow to warm up and to cool down.
 *
 *     cc -O2 -shared -fPIC room.c -o libroom.so
 *     poise train ./libroom.so
 */
#include <poise/plugin.h>
#include <stdlib.h>

typedef struct {
  float air, radiator;
} Room;

static void* create(void) { return malloc(sizeof(Room)); }

static void observe(const Room* room, float* observation) {
  observation[0] = room->air;
  observation[1] = room->radiator;
}

static const char* reset(void* state, uint64_t seed, float* observation) {
  Room* room = state;
  room->air = 15 + 12 * (float)(seed & 0xffff) / 0xffff;
  room->radiator = 15 + 50 * (float)(seed >> 16 & 0xffff) / 0xffff;
  observe(room, observation);
  return NULL;
}

static const char* step(void* state, int heating, float* observation, poise_outcome* outcome) {
  Room* room = state;
  room->radiator += (heating ? 6.0F : 0.0F) - 0.15F * (room->radiator - room->air);
  room->air += 0.02F * (room->radiator - room->air) - 0.03F * (room->air - 10);
  observe(room, observation);
  outcome->reward = room->air > 21 ? 21 - room->air : room->air - 21;
  return NULL;
}

const poise_env* poise_environment(void) {
  static const poise_env env = {.version = POISE_PLUGIN_VERSION,
                                .observations = 2,
                                .actions = 2,
                                .reset = reset,
                                .step = step,
                                .create = create,
                                .destroy = free,
                                .name = "room",
                                .observation_names = "air_c radiator_c",
                                .time_limit = 100,
                                .period_s = 60,
                                .has_target = 1,
                                .target_return = -40};
  return &env;
}
