/* The host's side of the cl_lanewise_grid extension. */
#ifndef CL_LANEWISE_H
#define CL_LANEWISE_H

#define cl_lanewise_grid 1

/* For clSetKernelExecInfo: one to three size_t values, which get_stage_in_grid_origin() and
 * get_stage_in_grid_size() return. No values restore the default: the launch's offset and size. */
#define CL_KERNEL_EXEC_INFO_STAGE_IN_ORIGIN_LANEWISE 0x4C570001
#define CL_KERNEL_EXEC_INFO_STAGE_IN_SIZE_LANEWISE 0x4C570002

/* For clGetKernelWorkGroupInfo: a size_t, the most groups in a launch that uses grid_barrier(). */
#define CL_KERNEL_MAX_CONCURRENT_GROUPS_LANEWISE 0x4C570003

#endif
