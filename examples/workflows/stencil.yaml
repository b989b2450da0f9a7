# A simulation on four ranks, its analysis on two, and a writer of one plane:  tidegate run examples/workflows/stencil.yaml
# The means go to run/, and the planes to heat.zarr, which must not exist yet.
sources: $(dir)/../src/main/java/io/tidegate/examples/stencil
env:
  STENCIL_CONTACTS: $(contacts:run)

processes:
  simulation:
    # The arguments: readers to wait for, the cube's side, the steps, and how often to stage.
    command: [java, io.tidegate.examples.stencil.Rank, $(subscribers:run), 64, 20, 5]
    count: 4
    publishes: run

  analysis:
    command: [java, io.tidegate.examples.stencil.Analysis]
    count: 2
    subscribes: run

  writer:
    command: [tidegate, array, receive, run, heat.zarr, --select, "heat[:,:,16]"]
    subscribes: run
