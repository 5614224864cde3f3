// The stand-in runs no kernel, so only these kernels' names and needs matter.

// 1 KiB of LDS, and 41 VGPRs and 21 SGPRs, which the hardware allocates as 44 and 32.
kernel void reverse(global float *values) {
  local float tile[256];
  int i = __builtin_amdgcn_workitem_id_x();
  __asm__ volatile("" ::: "v40", "s20");
  tile[i] = values[i];
  __builtin_amdgcn_s_barrier();
  values[i] = tile[255 - i];
}

// Named as hipcc names `void scale(float *, int)`.
kernel void _Z5scalePfi(global float *values, int factor) { *values *= factor; }

#define FOR_THREAD(n) kernel void thread##n(global float *values) { *values = n; }
FOR_THREAD(0)
FOR_THREAD(1)
FOR_THREAD(2)
FOR_THREAD(3)
