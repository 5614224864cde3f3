package io.gpuspan.hooks.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private static final int TEXTS_AT = FlightFile.HEADER_BYTES + 64;

  private final ByteBuffer file =
      ByteBuffer.allocate(TEXTS_AT + 2 * 2048).order(ByteOrder.LITTLE_ENDIAN).putInt(8, 3);

  private static Overview of(String sample) {
    return new Overview(
        sample,
        5,
        true,
        List.of(
            new Overview.Destination("my spans.jsonl", 1, 2, 3, Map.of("a", 4L, "b", 5L)),
            new Overview.Destination("http://collector", 6, 7, 0, Map.of())));
  }

  /** Writes as flight/overview.c does, and returns where. */
  private int write(int id, Overview overview) {
    byte[] text = overview.text().getBytes(UTF_8);
    int at = TEXTS_AT + id % 2 * 2048;
    file.putInt(at, id).putInt(at + 4, text.length).put(at + 16, text);
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < 16 + text.length; i += i == 7 ? 9 : 1) {
      hash = (hash ^ (file.get(at + i) & 0xff)) * 0x100000001b3L;
    }
    file.putLong(at + 8, hash);
    return at;
  }

  @Test
  void theNewestWholeTextIsRead() throws IOException {
    assertThat(new FlightFile(file).overview()).isNull();
    write(1, of("auto"));
    int newest = write(2, of("all"));
    assertThat(new FlightFile(file).overview()).isEqualTo(of("all"));

    file.put(newest + 16, (byte) 'x');
    assertThat(new FlightFile(file).overview()).isEqualTo(of("auto"));
    assertThat(new FlightFile(file.putInt(8, 2)).overview()).isNull();
  }

  @Test
  void aTextOfAnotherFormIsLeftOut() {
    assertThat(Overview.parse("auto")).isNull();
    assertThat(Overview.parse(of("all").text().replace('7', 'x'))).isNull();
  }
}
