"""The heap profile, beside heaptrack."""
SECTIONS = []
