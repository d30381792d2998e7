# `make fuzz`.
