#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// Lays out local arrays of short vectors or structs as `[member][element]`, if lanes read
/// neighbouring elements much more often than they write them. The shuffles that separate the
/// members then run once for each store, and not for each load.
void layOutLocalPlanes(const ItemFunction &item, bool smallObjects);

} // namespace lanewise::cpu
