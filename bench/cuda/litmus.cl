// Tests of memory order between groups. ACQUIRE, RELEASE, BOTH and TOTAL are memory orders, which
// the control makes relaxed. Each work-item adds to `met` if it saw what another group did, and to
// `forbidden` if it saw what those orders rule out.

#define TEST(name) kernel void name(global atomic_int *x, global atomic_int *y, global int *data, \
                                    global int *met, global int *forbidden)
#define LOAD(cell, order) atomic_load_explicit(cell, order, memory_scope_device)
#define STORE(cell, value, order) atomic_store_explicit(cell, value, order, memory_scope_device)
#define ADD(cell, value, order) atomic_fetch_add_explicit(cell, value, order, memory_scope_device)
#define SWAP(cell, value, order) atomic_exchange_explicit(cell, value, order, memory_scope_device)
#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, memory_scope_device)
#define RELAXED memory_order_relaxed
#define POLLS 64

// The work-item at the same place in the neighbouring group.
size_t partner(void)
{
    return get_global_id(0) ^ get_local_size(0);
}

void record(global int *met, global int *forbidden, bool has_met, bool is_wrong)
{
    if (has_met)
        atomic_inc(met);
    if (has_met && is_wrong)
        atomic_inc(forbidden);
}

// Whoever sees the flag must see the data that was written before it.
#define MESSAGE(name, send, poll, then)                            \
    TEST(name)                                                     \
    {                                                              \
        size_t own = get_global_id(0), other = partner();          \
        data[own] = 1;                                             \
        send;                                                      \
        int flag = 0;                                              \
        for (int turn = 0; turn < POLLS && !flag; turn++)          \
            flag = poll;                                           \
        then;                                                      \
        record(met, forbidden, flag, flag && data[other] != 1);    \
    }

MESSAGE(message_by_store, STORE(x + own, 1, RELEASE), LOAD(x + other, ACQUIRE), )
MESSAGE(message_by_update, ADD(x + own, 1, RELEASE), ADD(x + other, 0, ACQUIRE), )
MESSAGE(message_by_fence, FENCE(RELEASE); STORE(x + own, 1, RELAXED), LOAD(x + other, RELAXED),
        FENCE(ACQUIRE))

// Each of a pair writes its own cell and reads the other's, so they cannot both miss the write.
// The second to finish judges.
#define BUFFERING(name, write)                                                     \
    TEST(name)                                                                     \
    {                                                                              \
        size_t own = get_global_id(0), other = partner();                          \
        write;                                                                     \
        int seen = LOAD(x + other, TOTAL);                                         \
        int earlier = ADD(y + min(own, other), 1 + seen, RELAXED);                 \
        record(met, forbidden, earlier, earlier == 1 && !seen);                    \
    }

BUFFERING(buffering_of_stores, STORE(x + own, 1, TOTAL))
BUFFERING(buffering_past_a_fence, STORE(x + own, 1, RELAXED); FENCE(TOTAL))

// Under the lock, the plain count must keep step with the atomic one.
TEST(lock)
{
    for (int round = 0; round < 8 && get_local_id(0) % 32 == 0; round++) {
        while (SWAP(x, 1, ACQUIRE))
            ;
        int ticket = ADD(y, 1, RELAXED);
        int count = data[0];
        data[0] = ticket + 1;
        SWAP(x, 0, RELEASE);
        record(met, forbidden, ticket, count != ticket);
    }
}

// At each place, the last group to finish must see what all the others wrote.
TEST(last_group)
{
    size_t place = get_local_id(0);
    data[get_global_id(0)] = 1;
    if (ADD(x + place, 1, BOTH) != get_num_groups(0) - 1)
        return;
    size_t sum = 0;
    for (size_t index = place; index < get_global_size(0); index += get_local_size(0))
        sum += data[index];
    record(met, forbidden, true, sum != get_num_groups(0));
}

TEST(whole_grid)
{
    for (int round = 1; round <= 4; round++) {
        data[get_global_id(0)] = round;
        GRID_BARRIER;
        record(met, forbidden, true, data[partner()] != round);
        GRID_BARRIER;
    }
}
