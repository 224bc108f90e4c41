#include "train/lockstep.hpp"

#include <algorithm>

namespace poise {
namespace {

/// The arithmetic is laid out by lane, so that compilers vectorise it.
template <RigModel kModel, bool kRubs>
void push_lanes(const Lanes<Rig::State*>& rigs, const Lanes<Rig::Push>& pushes, int count) {
  std::array<Lanes<float>, 4> motion;
  Lanes<float> mass, moment, inertia, length, gravity, friction, damping, pivot, grip, force,
      seconds;
  for (int i = 0; i < kLockstepLanes; ++i) {
    const int lane = std::min(i, count - 1);
    const RigBody& body = rigs[lane]->body;
    for (int k = 0; k < 4; ++k) motion[k][i] = rigs[lane]->motion[k];
    mass[i] = body.mass;
    moment[i] = body.moment;
    inertia[i] = body.inertia;
    length[i] = body.length;
    gravity[i] = body.gravity;
    friction[i] = body.cart_friction;
    damping[i] = body.cart_damping;
    pivot[i] = body.pivot_damping;
    grip[i] = body.grip;
    force[i] = pushes[lane].force;
    seconds[i] = pushes[lane].seconds;
  }

  Lanes<float> widest_angle;
  for (int i = 0; i < kLockstepLanes; ++i) {
    const RigBody body = {mass[i],     moment[i],  inertia[i], length[i], gravity[i],
                          friction[i], damping[i], pivot[i],   grip[i],   1};
    float widest = 0;
    const Motion moved = body.substep<kModel, kRubs>(
        {motion[0][i], motion[1][i], motion[2][i], motion[3][i]}, force[i], seconds[i],
        [&](float angle) {
          widest = widest > math::abs(angle) ? widest : math::abs(angle);
          return math::small_sin_cos(angle);
        });
    for (int k = 0; k < 4; ++k) motion[k][i] = moved[k];
    widest_angle[i] = widest;
  }

  for (int i = 0; i < count; ++i) {
    Rig::State& rig = *rigs[i];
    if (rig.body.substeps == 1 && widest_angle[i] <= math::kSmallAngle) [[likely]] {
      rig.motion = {motion[0][i], motion[1][i], motion[2][i], motion[3][i]};
    } else {
      rig.motion = rig.body.advance(kModel, rig.motion, force[i], seconds[i]);
    }
  }
}

}  // namespace

// With AVX2, one vector holds every lane. ThreadSanitizer is not yet up when a clone is chosen.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
[[gnu::flatten, gnu::target_clones("avx2", "default")]]
#endif
void push_in_lockstep(const RigSettings& settings, const Lanes<Rig::State*>& rigs,
                      const Lanes<Rig::Push>& pushes, int count) {
  with_rig_kind(settings.model, settings.rubs(),
                [&](auto model, auto rubs) { push_lanes<model, rubs>(rigs, pushes, count); });
}

}  // namespace poise
