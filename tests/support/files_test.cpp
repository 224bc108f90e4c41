#include "support/files.hpp"

#include "testing.hpp"

namespace poise {
namespace {

TEST(Files, AnAbandonedWriteLeavesTheOldFileAndNothingElse) {
  const test::ScratchDir dir;
  write_file(dir / "a", "old");
  AtomicFile(dir / "a").write("new");
  EXPECT_EQ(read_file(dir / "a", 3), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
}

TEST(Files, ReadingNamesWhatIsWrong) {
  const test::ScratchDir dir;
  write_file(dir / "a", "four");
  EXPECT_THAT([&] { read_file(dir / "a", 3); }, test::refuses("limit of 3 bytes"));
  EXPECT_THAT([&] { read_file("/dev/zero", 3); }, test::refuses("limit of 3 bytes"));
  EXPECT_THAT([&] { read_file(dir / "b", 3); }, test::refuses("No such file"));
  EXPECT_THAT([&] { read_file(dir.path(), 3); }, test::refuses("is a folder"));
}

}  // namespace
}  // namespace poise
