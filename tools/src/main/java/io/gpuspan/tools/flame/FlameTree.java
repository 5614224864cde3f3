package io.gpuspan.tools.flame;

import io.gpuspan.model.profile.Requester;
import io.gpuspan.tools.report.figures.Sums;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Device time by stack and requester. When it is full it loses detail, but never time. */
public final class FlameTree {
  static final Frame OTHER_STACKS = new Frame(Frame.Kind.OTHER, "(other stacks)");
  static final Frame OTHER_WORK = new Frame(Frame.Kind.OTHER, "(other work)");
  static final Requester OTHERS = new Requester(Requester.OTHERS, Map.of());

  // Bytes are counted, and not nodes, because a name may have ten characters or a thousand.
  private static final int BYTES_FOR_STACKS = 12 << 20;
  private static final int BYTES_IN_ALL = 20 << 20;
  private static final int BYTES_OF_AN_ENTRY = 120;
  private static final int MAX_SAMPLES = 100_000;

  /** A frame with all its callers. Its number counts from 1, and is above its caller's. */
  public static final class Node {
    public final int number;
    public final @Nullable Node caller;
    public final Frame frame;

    private Node(int number, @Nullable Node caller, Frame frame) {
      this.number = number;
      this.caller = caller;
      this.frame = frame;
    }
  }

  public record Sample(Node leaf, Requester requester) {}

  private record Place(@Nullable Node caller, Frame frame) {}

  private final Map<Frame, Frame> frames = new HashMap<>();
  private final Map<Place, Node> nodes = new LinkedHashMap<>();
  private final Map<Sample, Long> samples = new LinkedHashMap<>();
  private long bytes;
  private long totalNs;

  /** Returns the node of a stack that is given from its root, or null for an empty one. */
  @Nullable Node stack(List<Frame> callers) {
    Node node = null;
    for (Frame frame : callers) {
      node = find(node, frame, BYTES_FOR_STACKS);
      if (node == null) {
        return always(null, OTHER_STACKS);
      }
    }
    return node;
  }

  void add(@Nullable Node stack, Frame work, Requester requester, long ns) {
    if (ns <= 0) {
      return;
    }
    Sample sample = new Sample(leaf(stack, work), requester);
    if (samples.size() >= MAX_SAMPLES && !samples.containsKey(sample)) {
      sample = new Sample(sample.leaf, requester.equals(Requester.NOBODY) ? requester : OTHERS);
    }
    samples.merge(sample, ns, Sums::plus);
    totalNs = Sums.plus(totalNs, ns);
  }

  /** The kernel matters more than its stack, so leaves have room after the stacks have none. */
  private Node leaf(@Nullable Node stack, Frame work) {
    Node leaf = find(stack, work, (BYTES_FOR_STACKS + BYTES_IN_ALL) / 2);
    if (leaf != null) {
      return leaf;
    }
    Node others = always(null, OTHER_STACKS);
    leaf = find(others, work, BYTES_IN_ALL);
    return leaf != null ? leaf : always(others, OTHER_WORK);
  }

  private @Nullable Node find(@Nullable Node caller, Frame frame, int mostBytes) {
    return bytes < mostBytes ? always(caller, frame) : nodes.get(new Place(caller, frame));
  }

  private Node always(@Nullable Node caller, Frame frame) {
    Node node = nodes.get(new Place(caller, frame));
    if (node == null) {
      Frame known = frames.putIfAbsent(frame, frame);
      node = new Node(nodes.size() + 1, caller, known != null ? known : frame);
      nodes.put(new Place(caller, node.frame), node);
      bytes += known != null ? BYTES_OF_AN_ENTRY : 2 * BYTES_OF_AN_ENTRY + length(frame);
    }
    return node;
  }

  private static int length(Frame frame) {
    return frame.name().length() + (frame.file() == null ? 0 : frame.file().length());
  }

  /** Returns them in the order of their numbers. Some may have no time beneath them. */
  public Collection<Node> nodes() {
    return nodes.values();
  }

  /** Returns the nanoseconds of each. */
  public Map<Sample, Long> samples() {
    return samples;
  }

  public long totalNs() {
    return totalNs;
  }
}
