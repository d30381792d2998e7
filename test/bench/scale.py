"""pprof on generated runs of many ranks."""
SECTIONS = []
