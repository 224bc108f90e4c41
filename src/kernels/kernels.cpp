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

}  // namespace poise
