#include "support/names.hpp"
#include "support/text_table.hpp"
#include "testing.hpp"

namespace poise {
namespace {

TEST(Names, MatchInAnyCaseOrSuggestTheNearest) {
  const std::string_view known[] = {"dqn.batch", "dqn.hidden", "train.max_steps"};
  EXPECT_EQ(find_name("key", "DQN.Hidden", known), 1U);
  EXPECT_THAT([&] { find_name("key", "dqn.hiden", known); }, test::refuses("mean 'dqn.hidden'"));
  EXPECT_THAT([&] { find_name("key", "steps", known); }, test::refuses("mean 'train.max_steps'"));
}

TEST(TextTable, AlignsByCharactersRatherThanBytes) {
  EXPECT_EQ(aligned_text({{"zone", "°C"}, {"cpu", "101"}}), "zone   °C\ncpu   101\n");
}

}  // namespace
}  // namespace poise
