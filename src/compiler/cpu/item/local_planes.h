#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// Lays out a local array as `[index % stride][index / stride]`, if lanes mostly access members
/// that lie that stride apart: one member of short vectors or structs, a column or a diagonal.
/// Those accesses become whole vectors, and the rarer ones pay with shuffles or gathers.
void layOutLocalPlanes(ItemFunction &item, bool smallObjects);

} // namespace lanewise::cpu
