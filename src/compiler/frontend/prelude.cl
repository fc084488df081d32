// Precedes every OpenCL C program, after the standard types and macros of opencl-c-base.h.

#ifdef cl_lanewise_grid
uint __attribute__((overloadable, const)) get_local_thread_id(void);
size_t __attribute__((overloadable, const)) get_stage_in_grid_origin(uint);
size_t __attribute__((overloadable, const)) get_stage_in_grid_size(uint);
__global void *__attribute__((overloadable, const)) get_sync_buffer(void);
void __attribute__((overloadable, convergent)) grid_barrier(void);
#endif
