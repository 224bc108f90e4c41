#include "kernels/kernels.hpp"

namespace poise {

const Kernels& portable_kernels() {
  static constexpr Kernels kPortable = {"portable",
                                        PortableBackend::dense,
                                        PortableBackend::head,
                                        PortableBackend::propagate,
                                        PortableBackend::descend,
                                        nullptr};
  return kPortable;
}

const Kernels& best_kernels() {
  static const Kernels* const kBest = usable_kernels().front();
  return *kBest;
}

}  // namespace poise
