#include "described_machine.h"

using namespace lanewise;

namespace {

using Ranges = std::vector<SeatRange>;

bool mayRunOn(const Topology &topology, uint32_t seat, uint32_t cpu) {
  return CPU_ISSET_S(cpu, sizeof(CoreSet), topology.coresOf(seat)->data());
}

} // namespace

TEST(Topology, SeatsAreNumberedByNodeAndCache) {
  const Topology server = DescribedMachine(2, 8, 8, 2).read();
  EXPECT_EQ(server.partition({0, 256}, AffinityDomain::Node), (Ranges{{0, 128}, {128, 128}}));
  EXPECT_EQ(server.partition({10, 30}, AffinityDomain::LastCache),
            (Ranges{{10, 6}, {16, 16}, {32, 8}}));
  EXPECT_EQ(countOf(*server.coresOf(17)), 16U);
  EXPECT_TRUE(mayRunOn(server, 17, 8) && mayRunOn(server, 17, 136) && mayRunOn(server, 128, 64));
  EXPECT_FALSE(server.hasUnequalCores());
}

TEST(Topology, SmallTeamsLieCloseButOnSeparateCores) {
  const Topology server = DescribedMachine(2, 8, 8, 2).read();
  EXPECT_EQ(server.teamOf({0, 256}, 8).seats, (SeatRange{0, 16}));
  EXPECT_EQ(server.teamOf({128, 128}, 16).seatOf(15), 158U);
  EXPECT_EQ(server.teamOf({0, 256}, 1000).size, 256U);
}

TEST(Topology, TeamsAreCutBetweenNodesFirst) {
  const Topology server = DescribedMachine(3, 3, 4, 1).read();
  const Team team = server.teamOf({0, 36}, 36);
  EXPECT_EQ(server.middleOf(team, 0, 36), 12U);
  EXPECT_EQ(server.middleOf(team, 0, 14), 12U);
  EXPECT_EQ(server.middleOf(team, 12, 24), 16U);
  EXPECT_EQ(server.middleOf(team, 16, 20), 18U);
}

TEST(Topology, OnlyAProcessThatFillsItsCpusIsPlaced) {
  const DescribedMachine machine(2, 1, 8, 1);
  EXPECT_EQ(machine.read(0, 16, 4).coresOf(0), nullptr);
  EXPECT_EQ(machine.read(0, 8, 8).coresOf(0), nullptr);
  EXPECT_EQ(machine.read(6, 12, 6).partition({0, 6}, AffinityDomain::Node),
            (Ranges{{0, 2}, {2, 4}}));
}

TEST(Topology, DoubtfulDescriptionsPlaceNothing) {
  EXPECT_EQ(DescribedMachine(1, 8, 1, 2).read().coresOf(0), nullptr);
  const DescribedMachine machine(2, 1, 8, 1);
  for (const char *list : {"", "x", "8-11", "0-99999999999"}) {
    machine.write("system/node/node1/cpulist", list);
    EXPECT_EQ(machine.read().coresOf(0), nullptr) << list;
  }
}

TEST(Topology, HybridCoresAreNoticed) {
  const DescribedMachine intel(1, 1, 12, 1);
  intel.write("cpu_atom/cpus", "8-11");
  EXPECT_TRUE(intel.read().hasUnequalCores());
  EXPECT_FALSE(intel.read(0, 8, 8).hasUnequalCores());
  const DescribedMachine arm(1, 1, 8, 1);
  arm.write("system/cpu/cpu0/cpu_capacity", "414");
  arm.write("system/cpu/cpu7/cpu_capacity", "1024");
  EXPECT_TRUE(arm.read().hasUnequalCores());
}
