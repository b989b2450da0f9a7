package io.tidegate.tests.workflows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MpirunWorkflowTest extends WorkflowFixture {
    private static final String ALONE =
            "unshare --user --map-root-user --net sh -c 'PATH=$PATH:/usr/sbin; ip link set lo up && %s'";

    @BeforeEach
    void needsOpenMpi() {
        assumeTrue(
                "true".equals(System.getenv("CI"))
                        || shell(ALONE.formatted("mpirun --version | grep Open.MPI"))
                                        .awaitExit()
                                == 0,
                "it needs Open MPI's mpirun, and a network namespace");
    }

    @Override
    Child run(String file) {
        return shell(ALONE.formatted("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 tidegate run " + file
                + " --launcher mpirun"));
    }

    @Test
    void theStencilExampleGivesWhatOneRankDoes() throws IOException {
        succeed(run(ROOT + "/examples/workflows/stencil.yaml"));
        assertStencilResults();
    }

    @Test
    void argumentsArriveAsWrittenAndOutputIsLabelled() throws IOException {
        checkArgumentsAndOutput();
    }

    @Test
    void aRanksFailureEndsTheWorkflowWithItsCause() throws IOException {
        // mpirun does not always name a rank that fails at once.
        assertThat(failRank()).matches("tidegate: job(\\.1)? failed with exit status 3: .*the disk is full.*");
    }
}
