"""The search for waits in a generated trace."""
SECTIONS = []
