import gc

# Compiling makes many objects, and scanning them at the default rate takes a seventh of its time.
gc.set_threshold(500_000)
