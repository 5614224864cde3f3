// Curves of memory over time. Each has a title that says no more than its source can tell.

const MAX_HOLDING_LINES = 3; // for each process
const FREES_UNSEEN = /DeviceReset|CtxDestroy|PrimaryCtxReset/; // these free memory with no call for it

class Curve {
  /** `points` are [time, bytes]. Between readings the value is unknown; between calls it is exact. */
  constructor({ process, processName }, title, points, areReadings) {
    Object.assign(this, { process, processName, title, areReadings });
    this.points = points.sort((a, b) => a[0] - b[0]);
    this.peak = points.reduce((peak, [, bytes]) => Math.max(peak, bytes), 0);
    this.end = points.at(-1)[0];
  }

  /** The latest point at this time, if the curve reaches there. */
  pointAt(time, tolerance = 0) {
    if (time > this.end + tolerance) return undefined;
    const index = firstIndex(this.points, 0, ([at]) => at > time);
    return this.points[index - 1] ?? (this.points[0][0] <= time + tolerance ? this.points[0] : undefined);
  }
}

/** OpenCL states no size for a release that leaves other references, and a null pointer has none. */
const freesNothing = (span) => span.name === 'clReleaseMemObject' || Number(span.attribute('gpu.memory.address')) === 0;

/** Adds up one runtime's calls. If they cannot give the live memory, it gives what was allocated. */
function curveOfCalls(calls, end) {
  const bytesOf = (span) => span.attribute('gpu.memory.bytes');
  const isFree = (span) => span.kind.texts['gpu.operation'] === 'free';
  const sum = (spans) => {
    let total = 0;
    return spans.filter(bytesOf).sort((a, b) => a.end - b.end)
      .map((span) => [span.end, total += isFree(span) ? -bytesOf(span) : bytesOf(span)]);
  };
  const allocated = sum(calls.filter((span) => !isFree(span)));
  if (allocated.length === 0) return null;
  const live = sum(calls);
  // CUDA programs start their runtime with a cudaFree(0), before they allocate.
  const since = live.length > allocated.length ? allocated[0][0] : -Infinity;
  const flaw = (calls.some((span) => isFree(span) && span.end >= since && !bytesOf(span) && !freesNothing(span)) && 'frees have no size')
    || (live.some(([, bytes]) => bytes < 0) && 'earlier allocations are missing')
    || (calls[0].attribute('gpuspan.log.place') && !calls.some(isFree) && 'the log has no frees');
  const title = flaw ? `allocated so far (live memory is unknown: ${flaw})` : 'live memory, by the calls that allocate and free';
  const curve = new Curve(calls[0].kind, title, flaw ? allocated : live, false);
  curve.end = Math.max(curve.end, end);
  return curve;
}

function curvesOfCalls(spans) {
  return groupsOf(spans, (span) => span.kind.process).flatMap((ofProcess) => {
    const succeeded = ofProcess.filter(({ layer, kind }) => layer === 'api' && kind.failure === null && !kind.isUnfinished);
    const end = succeeded.find((span) => FREES_UNSEEN.test(span.name))?.start
      ?? ofProcess.reduce((last, span) => Math.max(last, span.end), 0);
    // A runtime passes a call on to the one below, as HIP does to HSA. Registering allocates nothing.
    const calls = succeeded.filter((span) => span.kind.category === 'alloc' && span.timed && span.end <= end
      && span.parent?.layer !== 'api' && !/register/i.test(span.name));
    const apiOf = (span) => span.kind.texts['gpu.api'];
    const hasHip = calls.some((span) => apiOf(span) === 'hip');
    const byApi = groupsOf(calls.filter((span) => !hasHip || apiOf(span) !== 'hsa'), apiOf);
    return byApi.flatMap((ofApi) => {
      const curve = curveOfCalls(ofApi, end);
      if (curve && byApi.length > 1) curve.title += ` · ${apiOf(ofApi[0])}`;
      return curve ?? [];
    });
  });
}

function curvesOfHoldings(spans) {
  const held = spans.filter((span) => span.kind.isHolding && span.attribute('gpu.memory.live_bytes') > 0);
  const lineOf = (span) => [span.location(), ...['gpu.object.function', 'gpu.device.name', 'gpu.device.index']
    .map((key) => span.attribute(key))].join(' ');
  const curveOf = (reports) => new Curve(
    reports[0].kind,
    `memory held by ${reports[0].location() ?? reports[0].attribute('gpu.object.function') ?? 'an unknown line'}, as reported`,
    reports.map((span) => [span.end, span.attribute('gpu.memory.live_bytes')]),
    true);
  return groupsOf(held, (span) => span.kind.process)
    .flatMap((ofProcess) => groupsOf(ofProcess, lineOf).map(curveOf).sort((a, b) => b.peak - a.peak).slice(0, MAX_HOLDING_LINES));
}

function memoryCurves({ spans, gauges }, lacksCalls) {
  const ofCalls = lacksCalls ? [] : curvesOfCalls(spans);
  const ofGauges = gauges.map((gauge) => {
    const place = [gauge.device, gauge.api].filter(Boolean).join(' · ');
    return new Curve(gauge, `live memory, as read by the metrics · ${place}`, gauge.readings, true);
  });
  // A short run is read once, at its exit, when all is freed.
  const addsNothing = (curve) => curve.peak === 0 && ofCalls.some(({ process }) => process === curve.process);
  return [...ofCalls, ...ofGauges.filter((curve) => !addsNothing(curve)), ...curvesOfHoldings(spans)];
}
