#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "power/traces/formats.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#ifdef POISE_PCAP_LIBRARY
#include <dlfcn.h>
#include <pcap/pcap.h>
#endif

namespace poise::power {

bool is_pcap(std::string_view head) {
  // Microseconds and nanoseconds in either byte order, then pcapng.
  constexpr std::array<std::string_view, 5> kMagics = {
      "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d", "\n\r\r\n"};
  const bool binary = head.substr(0, 24).find('\0') != head.npos;
  return binary && std::ranges::count(kMagics, head.substr(0, 4)) > 0;
}

#ifdef POISE_PCAP_LIBRARY

namespace {

/// libpcap is loaded on first use: linking it would load D-Bus and systemd for every command.
template <class Function>
Function* pcap_function(const char* name) {
  static void* const library = dlopen(POISE_PCAP_LIBRARY, RTLD_LAZY);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    throw std::runtime_error("reading a capture needs " POISE_PCAP_LIBRARY "; install libpcap");
  }
  return reinterpret_cast<Function*>(symbol);
}
#define POISE_PCAP_FUNCTION(name) pcap_function<decltype(name)>(#name)

struct PacketPlace {
  std::string file;
  std::uint64_t packet = 1;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}, packet {}: {}", file, packet,
                     fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace

void read_pcap(const std::filesystem::path& path, PeriodBuilder& out) {
  const auto open = POISE_PCAP_FUNCTION(pcap_fopen_offline_with_tstamp_precision);
  const auto next = POISE_PCAP_FUNCTION(pcap_next_ex);
  const auto close = POISE_PCAP_FUNCTION(pcap_close);

  File file = open_input(path == "-" ? "/dev/stdin" : path);
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  const std::unique_ptr<pcap_t, decltype(close)> capture(
      open(file.get(), PCAP_TSTAMP_PRECISION_NANO, error.data()), close);
  if (!capture) throw InputError("{}: {}", path.string(), error.data());
  std::ignore = file.release();  // Closing the capture closes it.

  for (PacketPlace place{path.string()};; ++place.packet) {
    pcap_pkthdr* header = nullptr;
    const u_char* bytes = nullptr;
    const int status = next(capture.get(), &header, &bytes);
    if (status == PCAP_ERROR_BREAK) return;
    if (status != 1) place.fail("{}", POISE_PCAP_FUNCTION(pcap_geterr)(capture.get()));
    const Nanos seconds = header->ts.tv_sec;
    if (seconds < 0 || seconds > UINT32_MAX) place.fail("its time is out of range");
    // At this precision the field for microseconds holds nanoseconds.
    out.add(seconds * kSecond + header->ts.tv_usec, 0, place);
  }
}

#else

void read_pcap(const std::filesystem::path& path, PeriodBuilder& /*out*/) {
  throw InputError("{} is a packet capture, and this build has POISE_PCAP off", path.string());
}

#endif

}  // namespace poise::power
