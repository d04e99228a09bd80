"""The same work as qseg does, written on existing libraries. None of it imports qseg."""
