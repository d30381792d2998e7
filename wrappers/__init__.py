"""Generates the MPI wrappers from an installed mpi.h and the table in semantics.py."""
