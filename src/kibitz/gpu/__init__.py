"""Games and searches on a CUDA GPU: each thread runs the CPU's own kernels on a batch of one."""
