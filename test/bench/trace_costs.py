"""What tracing costs, beside uftrace and EZTrace."""
SECTIONS = []
