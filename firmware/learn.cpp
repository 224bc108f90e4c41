// Learns to balance the rig, from random weights.
#include "rig_learner.hpp"

bool board::run() {
  firmware::RigLearner learner({});
  return learner.reset() && learner.learn();
}
