// Policy files and checkpoints. An input is the header, a zero byte and the data, so that the
// header can change its length.
#include <array>
#include <cstring>

#include "poise/core/stored_policy.hpp"
#include "support/error.hpp"
#include "target.hpp"
#include "train/checkpoint.hpp"
#include "train/policy.hpp"
#include "train/resolve.hpp"
#include "train/trainer.hpp"

namespace poise::fuzz {
namespace {

constexpr std::array kStoredRuns = {"tests/stored/dqn/", "tests/stored/sarsa/"};

std::string unframed(const std::string& file) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), sizeof length);
  return file.substr(sizeof length).insert(length, 1, '\0');
}

/// An input that starts with a zero is taken as the file itself.
std::string framed(std::string_view input) {
  const std::uint64_t length = input.find('\0');
  if (length == input.npos) return std::string(input);
  const std::string data(input.substr(length + 1));
  if (length == 0) return data;
  return std::string(reinterpret_cast<const char*>(&length), sizeof length)
      .append(input.substr(0, length))
      .append(data);
}

Config stored_config(const std::string& run) {
  return resolve(assignments_in_toml(sample(run + "config.toml"), run));
}

void load_as_firmware(const std::string& bytes) {
  static const Config kConfig = stored_config(kStoredRuns[0]);
  static const OwnedTask kTask(kConfig);
  std::vector<std::byte> memory(bytes_needed<QNetwork>(*kTask, kConfig.dqn_settings().shape));
  Arena arena(memory);
  QNetwork network(arena, *kTask, kConfig.dqn_settings().shape);
  network.reset({});
  std::ignore = StoredPolicy(bytes).load_into(network);
}

void read_policy(std::string_view input) {
  const std::string bytes = framed(input);
  load_as_firmware(bytes);
  const PolicyFile file(bytes, "input");
  const Config config = resolve(file.settings());
  Policy policy(config, file);
  const std::vector<float> inputs((*OwnedTask(config)).inputs(), 0.1F);
  int action = 0;
  policy.act(inputs.data(), 1, &action);
  if (action < 0 || action >= (*OwnedTask(config)).actions) throw std::logic_error("no action");
}

void read_checkpoint(std::string_view input) {
  static const std::array kConfigs = {stored_config(kStoredRuns[0]), stored_config(kStoredRuns[1])};
  Trainer trainer(kConfigs[take_choice(input, kConfigs.size())], 1);
  load_checkpoint(saved(resealed(framed(input))),
                  [&](TensorVisitor& visit) { trainer.visit_state(visit); });
  trainer.restored();
}

}  // namespace

Target policy_target() {
  Target target{{}, read_policy};
  for (const std::string run : kStoredRuns) {
    target.seeds.push_back(unframed(sample(run + kPolicyFileName)));
  }
  return target;
}

Target checkpoint_target() {
  Target target{{}, read_checkpoint};
  for (const std::string run : kStoredRuns) {
    target.seeds.push_back(
        with_choice(target.seeds.size(), unframed(sample(run + "checkpoint.safetensors"))));
  }
  return target;
}

}  // namespace poise::fuzz
