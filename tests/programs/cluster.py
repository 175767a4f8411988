"""Starts a trainer on several ranks of this machine, which talk through shared memory."""

from __future__ import annotations

# Open MPI reads its options from the environment too.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers may forbid the others
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def mpirun(*groups: tuple[object, ...]) -> list[object]:
    """The command for groups of ranks, each a number of them and what they run."""
    words: list[object] = ["mpirun", "--quiet"]
    for count, *command in groups:
        words += ["-n", count, *command, ":"]
    return words[:-1]
