// For each of the report's tables, whether a span is one of those that a row sums up.

const hasName = (span, name) => span.name === name || (span.kind.listedAs === name && span.label === span.kind.shortName);
const directionOf = (span) => (span.attribute('gpu.copy.direction') ?? 'unknown')
  + (span.attribute('gpu.copy.migration') ? ' (unified memory migration)' : '');
const isTheRequest = (row, span) => span.traceId === row.trace_id && span.id === row.span_id;
// A row's figures may come from the calls, but work that hung belongs to it all the same.
const isSeenBy = (row, span) => span.layer === row.layer || span.isOutstanding;

const IN_ROW = {
  requests: (row, span) => span.kind.isOfApplication && hasName(span, row.name) && span.kind.processName === row.service,
  request_time: isTheRequest,
  slowest_requests: isTheRequest,
  totals: (row, span) => (row.name !== 'in summaries' && span.layer === 'device')
    || (row.name !== 'with spans' && span.attribute('gpu.summary.launches') !== undefined),
  kernels: (row, span) => isSeenBy(row, span) && span.attribute('gpu.operation') === 'launch'
    && span.kind.listedAs === row.name,
  copies: (row, span) => isSeenBy(row, span) && span.attribute('gpu.operation') === 'copy'
    && directionOf(span) === row.direction,
  call_sites: (row, span) => ['java', 'api'].includes(span.layer) && hasName(span, row.name)
    && span.location() === row.site?.location,
  ranges: (row, span) => span.layer === 'range' && hasName(span, row.name),
  calls: (row, span) => span.layer === row.layer && hasName(span, row.name),
  errors: (row, span) => IN_ROW.calls(row, span) && (span.attribute('error.type') ?? 'unknown') === row.error
    && span.kind.category === 'failed' && span.location() === row.site?.location,
  devices: (row, span) => span.layer === 'device' && span.kind.processName === row.process
    && (span.attribute('gpu.device.name') ?? 'unnamed') === row.name
    && span.attribute('gpu.device.index') === (row.device_index ?? undefined),
  memory: (row, span) => (span.kind.isHolding || span.attribute('gpu.operation') === 'alloc')
    && span.location() === row.site?.location,
  stages: (row, span) => span.attribute('spark.app.id') === row.app && span.attribute('spark.stage.id') === row.stage
    && span.attribute('spark.stage.attempt') === row.stage_attempt,
  executors: (row, span) => span.attribute('spark.app.id') === row.app
    && span.attribute('spark.executor.id') === row.executor,
};

const isInRow = (table, row, span) => IN_ROW[table]?.(row, span) ?? false;

/** Returns a test for the spans to keep vivid: a row's own, and for one request all of its trace. */
function spansOfRow(table, row) {
  if (row.trace_id) return (span) => (isTheRequest(row, span) ? 1 : span.traceId === row.trace_id && 2);
  return (span) => isInRow(table, row, span) && (span.isOutstanding ? 1 : 2);
}
