"""Kernels, the threads that run them, and the progress they make."""
