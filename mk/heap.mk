# The library that `profrun --heap` preloads.
