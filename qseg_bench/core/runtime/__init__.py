"""The running program: its clock, its other processes, and what it is busy with."""
