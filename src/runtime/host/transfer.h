// Copies and fills of boxes in the host's memory. Large ones use all the given seats.
#pragma once

#include "runtime/host/topology.h"
#include "runtime/support/box.h"

namespace lanewise {

void copyBox(SeatRange seats, Strided to, Strided from, const Extent &size);
void fillBox(SeatRange seats, Strided to, const Pattern &pattern, const Extent &size);

} // namespace lanewise
