package io.tidegate.examples.stencil;

/** This process's rank, and the number of ranks. */
record Place(int rank, int size) {
    /** Where the ranks of the simulation write their contact files. A workflow gives each run a folder of its own. */
    static final String CONTACTS = System.getenv().getOrDefault("STENCIL_CONTACTS", "run/ranks/");

    /** Slurm comes last, because an mpirun inside a Slurm job passes on the job's variables too. */
    private static final String[][] LAUNCHERS = {
        {"TIDEGATE_RANK", "TIDEGATE_RANKS"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}
    };

    /** Asks the launcher. Without one, this process is the only rank. */
    static Place fromEnvironment() {
        for (String[] names : LAUNCHERS) {
            String rank = System.getenv(names[0]);
            String size = System.getenv(names[1]);
            if (rank != null && size != null) {
                return new Place(Integer.parseInt(rank), Integer.parseInt(size));
            }
        }
        return new Place(0, 1);
    }

    /** Returns where this rank's share of so many indexes begins. */
    int share(int count) {
        return count * rank / size;
    }
}
