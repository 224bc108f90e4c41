/* Stands in for libnvidia-ml.so.1. FAKE_GPUS has a letter for each GPU:
 *   c  50 W, with an energy counter that gains 50 J a reading
 *   p  200 W, without one
 *   x  supports nothing
 * or is "!" for a driver that does not match the library. */
#include <stdlib.h>
#include <string.h>

enum { kSuccess = 0, kNotSupported = 3, kMismatch = 18 };

static char* gpus(void) { return getenv("FAKE_GPUS"); }

int nvmlInit_v2(void) { return gpus()[0] == '!' ? kMismatch : kSuccess; }

int nvmlShutdown(void) { return kSuccess; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = (unsigned)strlen(gpus());
  return kSuccess;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const char** device) {
  *device = gpus() + index;
  return kSuccess;
}

int nvmlDeviceGetTotalEnergyConsumption(const char* device, unsigned long long* millijoules) {
  static unsigned long long total = 1ULL << 40;
  if (*device != 'c') return kNotSupported;
  *millijoules = total += 50000;
  return kSuccess;
}

int nvmlDeviceGetPowerUsage(const char* device, unsigned* milliwatts) {
  *milliwatts = *device == 'c' ? 50000 : 200000;
  return *device == 'x' ? kNotSupported : kSuccess;
}

int nvmlDeviceGetUtilizationRates(const char* device, unsigned gpu_and_memory[2]) {
  gpu_and_memory[0] = 75;
  gpu_and_memory[1] = 10;
  return *device == 'x' ? kNotSupported : kSuccess;
}

int nvmlDeviceGetMemoryInfo(const char* device, unsigned long long total_free_used[3]) {
  total_free_used[0] = 8ULL << 30;
  total_free_used[1] = 7ULL << 30;
  total_free_used[2] = 1ULL << 30;
  return *device == 'x' ? kNotSupported : kSuccess;
}

int nvmlDeviceGetTemperature(const char* device, int sensor, unsigned* celsius) {
  *celsius = 60;
  return *device == 'x' || sensor != 0 ? kNotSupported : kSuccess;
}
