// Goes on from a policy that a desktop learned for the standard rig, on a rig that differs.
#include "poise/core/stored_policy.hpp"
#include "rig_learner.hpp"

// The policy's file goes into flash as it is.
asm(R"(
  .pushsection .rodata
policy_start: .incbin "desktop/policy.safetensors"
policy_end:
  .popsection
)");
extern "C" const char policy_start[], policy_end[];

bool board::run() {
  firmware::RigLearner learner({.cart_mass_kg = 0.6F, .rod_length_m = 0.6F});
  const poise::StoredPolicy desktop({policy_start, policy_end});
  if (!learner.reset()) return false;
  if (const poise::LoadResult loaded = desktop.load_into(learner.dqn().policy()); !loaded) {
    print(loaded.refusal);
    print("\n");
    report("in_file", static_cast<std::int64_t>(loaded.in_file));
    report("in_learner", static_cast<std::int64_t>(loaded.in_learner));
    return false;
  }
  learner.dqn().policy_replaced();
  report("starts_held_at_first", learner.starts_held());
  return learner.learn();
}
