# Readings are cleaned, averaged and fanned out, by five processes:  tidegate run examples/workflows/overlay.yaml
sources: $(dir)/Mean.java

processes:
  sensor:
    command: [tidegate, pub, readings, $(dir)/readings.csv]
    publishes: readings

  filter:
    stones:
      - from: readings
        where: status == "ok"
        select: [celsius]
        to: valid

  aggregate:
    stones:
      - from: valid
        class: Mean
        settings: {batch: 10}
        to: summaries

  log:
    stones:
      - from: summaries

  alarm:
    stones:
      - from: summaries
        where: mean > 80
        select: {tooHot: mean}
