package io.gpuspan.exporter.otlp;

import static io.gpuspan.model.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JaegerHintsTest {
  private static final AttributeKey<String> IP = stringKey("ip");

  @TempDir Path tables;

  private static Attributes with(String name, Object value) {
    return Attributes.builder().add(AttributeKey.fitting(name, value), value).build();
  }

  @Test
  void aReplayedResourceIsGivenOnlyWhatItSaysItself() {
    assertThat(JaegerHints.resource(with("host.ip", List.of("10.0.0.7", "10.0.0.8"))).get(IP))
        .isEqualTo("10.0.0.7");
    assertThat(JaegerHints.resource(with("host.name", "gpu-3")).asMap().values())
        .containsExactly("gpu-3", "gpu-3");
    assertThat(JaegerHints.resource(Attributes.empty()).asMap().values())
        .containsExactly("unknown", "unknown");
  }

  @Test
  void theUsersAddressWinsOverThisMachines() {
    for (String name : List.of("ip", "host.ip")) {
      assertThat(JaegerHints.resource(JaegerHints.ofThisHost(with(name, "10.0.0.7"))).get(IP))
          .isEqualTo("10.0.0.7");
    }
  }

  @Test
  void theAddressIsTheOneThatOtherMachinesWouldUse() throws IOException {
    assertThat(HostAddress.in(tables.toFile())).isEmpty();

    listIpv4("127.0.0.1", "169.254.0.3");
    Files.writeString(
        tables.resolve("if_inet6"),
        """
        fe800000000000000000000000000001 04 40 20 80     eth0
        00000000000000000000000000000001 01 80 10 80       lo
        20010db8000000000000000000000002 04 40 00 82     eth0
        """);
    assertThat(HostAddress.in(tables.toFile())).hasValue("2001:0db8:0000:0000:0000:0000:0000:0002");

    listIpv4("10.8.0.1", "127.0.0.1", "172.17.0.1", "192.168.1.20");
    Files.writeString(
        tables.resolve("route"),
        "Iface\tDestination\tGateway\ndocker0\t000011AC\t00000000\t0001\neth0\t00000000\tFE01A8C0\t0003\n");
    assertThat(HostAddress.in(tables.toFile())).hasValue("192.168.1.20");
  }

  private void listIpv4(String... addresses) throws IOException {
    StringBuilder trie = new StringBuilder("Main:\n  |-- 192.168.1.255\n     /32 link BROADCAST\n");
    for (String address : addresses) {
      trie.append("  |-- ").append(address).append("\n     /32 host LOCAL\n");
    }
    Files.writeString(tables.resolve("fib_trie"), trie);
  }
}
