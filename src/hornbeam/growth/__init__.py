"""Steers the kernels that grow a tree."""
