package io.gpuspan.demo.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Two routes that use the GPU. Spring puts the current trace and span into each log line. */
@RestController
class Scores {
  private static final Logger LOG = LoggerFactory.getLogger(Scores.class);

  private final Model model;
  private final AsyncTaskExecutor gpuThread;
  private final ObservationRegistry observations;

  Scores(Model model, AsyncTaskExecutor gpuThread, ObservationRegistry observations) {
    this.model = model;
    this.gpuThread = gpuThread;
    this.observations = observations;
  }

  /** Hands its work to the GPU thread. */
  @GetMapping("/score/{item}")
  CompletableFuture<Integer> score(@PathVariable int item) {
    return gpuThread.submitCompletable(() -> run(item));
  }

  /** Works on the request's own thread, in a span with a tag for the agent's option by=model. */
  @GetMapping("/preview/{item}")
  Integer preview(@PathVariable int item) {
    return Observation.createNotStarted("preview", observations)
        .lowCardinalityKeyValue("model", "small")
        .observe(() -> run(item));
  }

  private int run(int item) {
    LOG.info("Scoring item {}", item);
    return model.score(item);
  }
}
