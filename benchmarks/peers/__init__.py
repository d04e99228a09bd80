"""The same work as qseg does, on existing libraries. A script says what it takes from qseg."""
