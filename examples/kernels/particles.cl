// The same step for particles that are stored in two ways. See docs/tutorial.md.
#define FIELDS 24

float pull(float x) { return x - 0.01f * x * rsqrt(1 + x * x); }

// Each particle's fields lie together.
kernel void step_by_particle(global float *state, int field) {
    global float *own = state + get_global_id(0) * FIELDS;
    own[field] = pull(own[field]);
}

// Each field's values for all particles lie together.
kernel void step_by_field(global float *state, int field) {
    global float *own = state + get_global_id(0);
    own[field * get_global_size(0)] = pull(own[field * get_global_size(0)]);
}
