// Precedes every OpenCL C program, after the standard types and macros of opencl-c-base.h.

#define CL_VERSION_3_1 310
#ifdef __lanewise_c_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// Clang refuses __int128 for SPIR, but OpenCL C reserves long long for just that type.
#ifdef __SIZEOF_INT128__
#define __int128 long long
typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;
#endif

// Clang cannot make constants of these types.
#if defined(__opencl_c_pipes) && defined(__opencl_c_device_enqueue)
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#undef CLK_NULL_RESERVE_ID
clk_event_t __attribute__((const)) __lanewise_null_event(void);
queue_t __attribute__((const)) __lanewise_null_queue(void);
reserve_id_t __attribute__((const)) __lanewise_null_reservation(void);
#define CLK_NULL_EVENT __lanewise_null_event()
#define CLK_NULL_QUEUE __lanewise_null_queue()
#define CLK_NULL_RESERVE_ID __lanewise_null_reservation()
#endif

// Programs call these without the prefix, which keeps them clear of their macros: see
// builtin_lookup.h.
#ifdef cl_lanewise_grid
uint __attribute__((overloadable, const)) __lanewise_get_local_thread_id(void);
size_t __attribute__((overloadable, const)) __lanewise_get_stage_in_grid_origin(uint);
size_t __attribute__((overloadable, const)) __lanewise_get_stage_in_grid_size(uint);
__global void *__attribute__((overloadable, const)) __lanewise_get_sync_buffer(void);
void __attribute__((overloadable, convergent)) __lanewise_grid_barrier(void);
#endif
