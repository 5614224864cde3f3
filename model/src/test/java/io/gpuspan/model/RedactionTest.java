package io.gpuspan.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactionTest {
  @ParameterizedTest
  @CsvSource({
    "http://host:4318/otlp, http://host:4318/otlp",
    "http://host:4318?token=secret, http://host:4318",
    "https://[::1]:4318/a#secret, https://[::1]:4318/a",
    "http://me:secret@host/a?b, http://host/a",
    "http://me:sec@ret@host, http://host",
    "http://me:sec/ret@host, http://***@host",
    "http://me:sec?ret@host, http://***",
    "http://me:sec ret@host, http://host",
    "http://host/?mail=me@home&token=secret, http://host/",
    "me:secret@host:4318?secret, host:4318",
    "/login?next=secret, /login"
  })
  void aUrlKeepsOnlyItsPlace(String url, String shown) {
    assertThat(Redaction.url(url)).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "Unmatched: 'http://me:secret@host?a=b', 'x' | Unmatched: 'http://host', 'x'",
        "Unknown: '--to=http://host?secret' | Unknown: '--to=http://host'",
        "Cannot POST /v1/traces?key=secret. | Cannot POST /v1/traces.",
        "http:/me:secret@host: no such file | http:/host: no such file",
        "Why? Ask me@home about $1, gemm? or a=b | Why? Ask me@home about $1, gemm? or a=b"
      })
  void aMessageKeepsAllButThat(String text, String shown) {
    assertThat(Redaction.text(text)).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource({
    "sample=most, sample=most",
    "summry, summry",
    "include=gemm?, include=gemm?",
    "GPUSPAN_ENDPOINT=host?sec ret, GPUSPAN_ENDPOINT=host...",
    "endpiont=http://me:sec ret@host, endpiont=http://host...",
    "http://host?token=secret, http://host...",
    "headers=authorization=Bearer secret, headers=***"
  })
  void aSettingKeepsWhatHelpsToMendIt(String setting, String shown) {
    assertThat(Redaction.setting(setting)).isEqualTo(shown);
  }

  @Test
  void valuesThatWereSentAreHiddenWhereverTheyComeBack() {
    Redaction sent = new Redaction(List.of("Bearer abcdef", "x%2Byz1", "1", "100%"));

    assertThat(sent.apply("1 bad token: abcdef, x+yz1 or x%2Byz1"))
        .isEqualTo("1 bad token: ***, *** or ***");
  }
}
