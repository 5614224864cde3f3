package io.gpuspan.tools.report.requests;

import io.gpuspan.tools.report.figures.Column;
import java.util.List;

/** What {@link Part#REST} is split into, by where it lies among the request's GPU calls. */
public enum Rest {
  BEFORE(Column.REST_BEFORE),
  /** None of the request's commands was outstanding, so its device work waited for the host. */
  BETWEEN(Column.REST_BETWEEN),
  IN_CALLS(Column.REST_IN_CALLS),
  AFTER(Column.REST_AFTER);

  static final List<Rest> ALL = List.of(values());

  public final Column column;

  Rest(Column column) {
    this.column = column;
  }
}
