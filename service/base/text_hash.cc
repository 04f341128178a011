#include "base/text_hash.h"

#include "base/random.h"

namespace actionlog {

const std::uint64_t hash_seed = random_seed();

}  // namespace actionlog
