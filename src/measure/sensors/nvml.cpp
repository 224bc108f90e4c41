#include <dlfcn.h>
#include <fmt/core.h>

#include <memory>
#include <utility>

#include "measure/sensors/finders.hpp"

namespace poise::measure {
namespace {

/// NVIDIA's management library. It comes with the driver, so it is loaded when needed; these few
/// declarations follow nvml.h. It is never unloaded, since a call into it may still hang.
class Nvml {
 public:
  using Device = void*;
  struct Utilization {
    unsigned gpu;
    unsigned memory;
  };
  struct Memory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
  };
  static constexpr int kSuccess = 0;
  static constexpr int kDriverNotLoaded = 9;
  static constexpr int kFunctionNotFound = 13;
  static constexpr int kVersionMismatch = 18;

  explicit Nvml(void* library) : library_(library), status_(call("nvmlInit_v2")) {}
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml() {
    if (status_ == kSuccess) call("nvmlShutdown");
  }

  [[nodiscard]] int status() const { return status_; }

  template <class... Args>
  bool get(const char* function, Args... args) const {
    return call(function, args...) == kSuccess;
  }

 private:
  template <class... Args>
  int call(const char* function, Args... args) const {
    const auto address = reinterpret_cast<int (*)(Args...)>(dlsym(library_, function));
    return address != nullptr ? address(args...) : kFunctionNotFound;
  }

  void* library_;
  int status_;
};

class GpuPower : public Sensor {
 public:
  GpuPower(std::shared_ptr<Nvml> nvml, Nvml::Device device, const std::string& name, Role role)
      : nvml_(std::move(nvml)), device_(device) {
    // The counter (Volta and later) moves ten times a second; the power may be a mean over one.
    unsigned long long millijoules = 0;
    const bool counts = nvml_->get("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules);
    channels = {
        {Kind::kPower, name, role, counts ? Method::kCounter : Method::kSampled, counts ? 0.1 : 1}};
  }

  void read(std::span<double> values) override {
    if (channels[0].method == Method::kCounter) {
      unsigned long long millijoules = 0;
      if (nvml_->get("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules))
        values[0] = static_cast<double>(millijoules) / 1000;
    } else if (unsigned milliwatts = 0;
               nvml_->get("nvmlDeviceGetPowerUsage", device_, &milliwatts)) {
      values[0] = milliwatts / 1000.0;
    }
  }

 private:
  std::shared_ptr<Nvml> nvml_;
  Nvml::Device device_;
};

class GpuState : public Sensor {
 public:
  GpuState(std::shared_ptr<Nvml> nvml, Nvml::Device device, const std::string& name)
      : nvml_(std::move(nvml)), device_(device) {
    channels = {{Kind::kLoad, name}, {Kind::kMemory, name}, {Kind::kTemperature, name}};
  }

  void read(std::span<double> values) override {
    constexpr int kDieSensor = 0;
    if (Nvml::Utilization busy{}; nvml_->get("nvmlDeviceGetUtilizationRates", device_, &busy))
      values[0] = busy.gpu;
    if (Nvml::Memory bytes{}; nvml_->get("nvmlDeviceGetMemoryInfo", device_, &bytes))
      values[1] = static_cast<double>(bytes.used) / (1 << 20);
    if (unsigned celsius = 0; nvml_->get("nvmlDeviceGetTemperature", device_, kDieSensor, &celsius))
      values[2] = celsius;
  }

 private:
  std::shared_ptr<Nvml> nvml_;
  Nvml::Device device_;
};

}  // namespace

void find_nvidia_gpus(Machine& machine) {
  // The driver's library would bring in a second C library, of another version.
  if (POISE_STATIC) return;
  const std::filesystem::path folder = machine.root == "/" ? "" : machine.root / "usr/lib";
  void* library = dlopen((folder / "libnvidia-ml.so.1").c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return;
  const auto nvml = std::make_shared<Nvml>(library);
  if (nvml->status() != Nvml::kSuccess) {
    const char* remedy = nvml->status() == Nvml::kDriverNotLoaded ? "load NVIDIA's driver"
                         : nvml->status() == Nvml::kVersionMismatch
                             ? "the driver was updated, so reboot"
                             : "see whether nvidia-smi works";
    machine.add_problem(fmt::format("NVML did not start (error {}): {}", nvml->status(), remedy));
    return;
  }
  // A Jetson's own rails already hold its GPU.
  const Role role = machine.has_rail(Role::kBoardPart) ? Role::kInside : Role::kGpu;
  unsigned count = 0;
  nvml->get("nvmlDeviceGetCount_v2", &count);
  for (unsigned i = 0; i < count; ++i) {
    Nvml::Device device = nullptr;
    if (!nvml->get("nvmlDeviceGetHandleByIndex_v2", i, &device)) continue;
    const std::string name = fmt::format("gpu{}", i);
    machine.sensors.push_back(std::make_shared<GpuPower>(nvml, device, name, role));
    machine.sensors.push_back(std::make_shared<GpuState>(nvml, device, name));
  }
}

}  // namespace poise::measure
