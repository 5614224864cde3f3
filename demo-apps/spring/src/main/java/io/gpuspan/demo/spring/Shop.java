package io.gpuspan.demo.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Starts the service. */
@SpringBootApplication
public class Shop {
  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }

  /** The decorator makes the caller's span current while its task runs. */
  @Bean
  ThreadPoolTaskExecutor gpuThread() {
    ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor(); // one thread, and a queue
    executor.setThreadNamePrefix("gpu-");
    executor.setTaskDecorator(new ContextPropagatingTaskDecorator());
    return executor;
  }
}
