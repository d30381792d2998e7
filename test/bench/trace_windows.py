"""The overview and windows of a generated trace."""
SECTIONS = []
