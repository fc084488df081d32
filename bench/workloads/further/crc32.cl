// The CRC-32 of each packet, four bytes at a time through tables in local memory.
__kernel void checksum(__global const uint *packets, __global const uint *tables,
                       __global uint *checksums, uint words, uint count)
{
    __local uint table[4][256];
    for (uint i = get_local_id(0); i < 1024; i += get_local_size(0))
        table[i / 256][i % 256] = tables[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    uint packet = get_global_id(0);
    if (packet >= count)
        return;
    uint crc = 0xffffffff;
    for (uint i = 0; i < words; i++) {
        crc ^= packets[packet * words + i];
        crc = table[3][crc & 0xff] ^ table[2][(crc >> 8) & 0xff] ^ table[1][(crc >> 16) & 0xff] ^
              table[0][crc >> 24];
    }
    checksums[packet] = ~crc;
}
