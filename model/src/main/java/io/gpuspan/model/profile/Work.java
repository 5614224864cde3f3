package io.gpuspan.model.profile;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands that are alike.
 *
 * @param subject the kernel, a copy's direction, or the name of other work such as a fill
 * @param call what Java called to enqueue them
 * @param requesters at least one. They share the work equally, and one may be listed twice
 * @param count exact, like the bytes. A command's time may follow in the next interval
 * @param stacks where the time came from, by a sample; empty if no stack was taken
 */
public record Work(
    Operation operation,
    @Nullable String subject,
    @Nullable String api,
    DeviceIdentity device,
    @Nullable CallSite site,
    @Nullable String call,
    List<Requester> requesters,
    long count,
    long bytes,
    Time time,
    List<Stack> stacks) {

  /**
   * The commands' time on the device.
   *
   * @param ns of all of them. Unless each was timed, it is an estimate
   * @param errorNs the standard error of that
   * @param timed how many were timed
   * @param maxNs the longest of those
   * @param meanWaitNs from enqueue to start, or -1 if it is not known
   */
  public record Time(long ns, long errorNs, long timed, long maxNs, long meanWaitNs) {}

  /**
   * One way in which the commands were reached.
   *
   * @param frames the application's own, innermost first
   * @param weight a rough estimate of its time, above 0. Add the weights up over many intervals,
   *     and divide the work's time in proportion to them
   */
  public record Stack(List<CallSite> frames, long weight) {}
}
