// What Linux says of an Arm processor, whose own registers a program may not read. It is apart from
// os.h, because the resolver has to do without the C++ runtime.
#pragma once

#include <sys/auxv.h>

namespace lanemath::os {

// The bits are the kernel's HWCAP_ASIMDDP and HWCAP2_BF16, which older headers lack.
inline bool has_dotprod() { return (getauxval(AT_HWCAP) & 1UL << 20) != 0; }
inline bool has_bf16() { return (getauxval(AT_HWCAP2) & 1UL << 14) != 0; }

}  // namespace lanemath::os
