package io.gpuspan.hooks.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.hooks.record.RecordedBatch.Totals;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.assertj.core.util.Lists;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the Java side to what the C compiler makes of the headers in record/. */
@SuppressWarnings("EnumOrdinal")
class RecordLayoutTest {
  private static List<String> printed;

  @BeforeAll
  static void runTheCProgram(@TempDir Path folder) throws Exception {
    String program = folder.resolve("layout").toString();
    run(
        "cc",
        "-Werror",
        "-Isrc/main/c",
        "-o",
        program,
        "src/test/c/support/layout.c",
        "src/main/c/record/fields.c");
    printed = run(program);
  }

  private static List<String> run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }

  private static long[] words(String label) {
    return printed.stream()
        .filter(line -> line.startsWith(label + " "))
        .mapToLong(line -> Long.parseLong(line.substring(label.length() + 1)))
        .toArray();
  }

  /** Checks the values of an enumeration, apart from those that C lacks or names otherwise. */
  private static <E extends Enum<E>> void assertNumberedAlike(Class<E> type, List<E> except) {
    for (E value : EnumSet.allOf(type)) {
      if (!except.contains(value)) {
        assertThat(printed).contains(value.name() + " " + value.ordinal());
      }
    }
  }

  @Test
  void enumerationsAgree() {
    assertNumberedAlike(Layer.class, List.of(Layer.BATCH));
    assertNumberedAlike(Operation.class, List.of());
    assertNumberedAlike(TraceFate.class, List.of());
    assertNumberedAlike(SampleMode.class, List.of());
    assertNumberedAlike(Metric.class, List.of(Metric.FALLBACKS));
    assertNumberedAlike(Verdict.class, List.of(Verdict.ERROR));
    assertThat(printed).contains("FAILED " + Verdict.ERROR.ordinal());
    for (RecordSource.Field.Type type : RecordSource.Field.Type.values()) {
      assertThat(printed).contains(type + " " + (type.ordinal() + 1));
    }
    for (int api = 1; api < Record.APIS.size(); api++) {
      assertThat(printed).contains(Record.APIS.get(api).toUpperCase(Locale.ROOT) + " " + api);
    }
  }

  @Test
  void constantsAgree() throws Exception {
    for (Class<?> type : List.of(Record.class, MetricPoint.class)) {
      for (Field constant : type.getFields()) {
        if (constant.getType() == int.class) {
          assertThat(printed).contains(constant.getName() + " " + constant.get(null));
        }
      }
    }
  }

  @Test
  void theWordsOfABatchHeaderAgree() {
    assertNumberedAlike(RecordedBatch.Word.class, List.of());
    assertThat(printed)
        .contains(
            "TOTALS " + RecordedBatch.TOTALS, "BATCH_HEADER_WORDS " + RecordedBatch.HEADER_WORDS);
  }

  @Test
  void readsABatchThatCWrote() {
    RecordedBatch batch = new RecordedBatch(words("batch"));
    assertThat(batch.fate()).isEqualTo(TraceFate.OVER_LIMIT);
    assertThat(batch.verdict()).isEqualTo(Verdict.ERROR);
    assertThat(batch.totals()).isEqualTo(new Totals(1, 2, 3, 4, 5, 6));
    assertThat(batch.excess()).isEqualTo(new Totals(7, 8, 9, 10, 11, 12));
    assertThat(batch).map(batch::isNew).containsExactly(false, true);
    assertThat(batch.newSpans()).isEqualTo(1);
  }

  @Test
  void readsAJavaRecordThatCWrote() {
    Record call = Lists.newArrayList(new RecordedBatch(words("batch"))).get(0);
    assertThat(call.layer()).isEqualTo(Layer.JAVA);
    assertThat(call.isSpan()).isFalse();
    assertThat(new long[] {call.site(), call.details(), call.threadId(), call.threadName()})
        .containsExactly(21, 22, 23, 24);
  }

  @Test
  void readsANativeRecordThatCWrote() {
    Record copy = Lists.newArrayList(new RecordedBatch(words("batch"))).get(1);
    assertThat(copy.layer()).isEqualTo(Layer.DEVICE);
    assertThat(Record.APIS.get(copy.api())).isEqualTo("hsa");
    assertThat(copy.operation()).isEqualTo(Operation.COPY);
    assertThat(copy.has(Record.SYNCHRONISES)).isTrue();
    assertThat(copy.has(Record.FELL_BACK)).isFalse();
    long[] header = {copy.name(), copy.error(), copy.id(), copy.parent(), copy.start(), copy.end()};
    assertThat(header).containsExactly(11, 12, 13, 14, 15, 16);
    assertThat(copy.field(Record.COPY_BYTES)).isEqualTo((1L << 55) - 1);
    assertThat(copy.field(Record.QUEUE_WAIT)).isEqualTo(-20);
    assertThat(copy.field(Record.DEVICE_IDENTITY)).isEqualTo(Record.ABSENT);
    assertThat(copy.message()).isEqualTo("größer als 8");
  }

  @Test
  void readsMetricsThatCWrote() {
    List<MetricPoint> points = MetricPoint.parse(words("points"), null);
    assertThat(points)
        .map(MetricPoint::metric)
        .containsExactly(Metric.COPY_SIZE, Metric.ERRORS, Metric.ALLOCATED);
    assertThat(points).map(MetricPoint::isOverflow).containsExactly(false, true, false);
    assertThat(points).map(MetricPoint::sum).containsExactly(2.5 * 0x1p64, 0.0, -37.0);
    MetricPoint sizes = points.get(0);
    assertThat(Record.APIS.get(sizes.api())).isEqualTo("cuda");
    assertThat(new long[] {sizes.subject(), sizes.device(), sizes.min(), sizes.max()})
        .containsExactly(0x80000001, 32, 33, 34);
    assertThat(sizes.buckets()).hasSize(MetricPoint.BUCKETS).startsWith(35).endsWith(36);
  }
}
