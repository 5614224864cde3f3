package io.gpuspan.hooks.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the Java side to what the C compiler makes of record.h and fields.h. */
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
        "src/test/c/core/layout.c",
        "src/main/c/record/fields.c");
    printed = run(program);
  }

  private static List<String> run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }

  @Test
  void enumerationsAgree() {
    for (Layer layer : Layer.values()) {
      assertThat(layer == Layer.BATCH || printed.contains(layer + " " + layer.ordinal())).isTrue();
    }
    for (Operation operation : Operation.values()) {
      assertThat(printed).contains(operation + " " + operation.ordinal());
    }
    for (RecordSource.Field.Type type : RecordSource.Field.Type.values()) {
      assertThat(printed).contains(type + " " + (type.ordinal() + 1));
    }
    for (int api = 1; api < Records.APIS.size(); api++) {
      assertThat(printed).contains(Records.APIS.get(api).toUpperCase(Locale.ROOT) + " " + api);
    }
  }

  @Test
  void constantsAgree() throws Exception {
    List<String> javaOnly = List.of("PARENT_SAMPLED", "FELL_BACK");
    for (Field constant : Records.class.getFields()) {
      if (constant.getType() == int.class && !javaOnly.contains(constant.getName())) {
        assertThat(printed).contains(constant.getName() + " " + constant.get(null));
      }
    }
  }

  @Test
  void readsWhatCWrote() {
    long[] words =
        printed.stream()
            .filter(line -> line.startsWith("word "))
            .mapToLong(line -> Long.parseLong(line.substring(5)))
            .toArray();
    assertThat(Records.length(words, 0)).isEqualTo(words.length);
    assertThat(Records.layer(words, 0)).isEqualTo(Layer.DEVICE);
    assertThat(Records.APIS.get(Records.api(words, 0))).isEqualTo("hsa");
    assertThat(Records.operation(words, 0)).isEqualTo(Operation.COPY);
    assertThat(Records.has(words, 0, Records.MORE_FOLLOWS)).isTrue();
    assertThat(Records.has(words, 0, Records.NO_SPAN)).isFalse();
    long[] header = {
      Records.name(words, 0), Records.error(words, 0), Records.id(words, 0),
      Records.parent(words, 0), Records.lane(words, 0), Records.start(words, 0),
      Records.end(words, 0), Records.written(words, 0), Records.pending(words, 0)
    };
    assertThat(header).containsExactly(11, 12, 13, 14, 15, 16, 17, 18, 19);
    assertThat(Records.field(words, 0, Records.COPY_BYTES)).isEqualTo((1L << 55) - 1);
    assertThat(Records.field(words, 0, Records.MEMORY_CHANGE)).isEqualTo(-20);
    assertThat(Records.field(words, 0, Records.QUEUE_WAIT)).isEqualTo(Records.ABSENT);
    assertThat(Records.message(words, 0)).isEqualTo("größer als 8");
  }
}
