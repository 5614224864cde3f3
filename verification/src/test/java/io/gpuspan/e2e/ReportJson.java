package io.gpuspan.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What {@code report --json} prints. */
public record ReportJson(JsonObject json) {
  public static ReportJson of(Object... arguments) {
    Object[] words = Stream.concat(Stream.of("report", "--json"), Stream.of(arguments)).toArray();
    String printed = Jvm.command(Jdk.JDK17, words).run().assertSuccess().stdout();
    return new ReportJson(JsonParser.parseString(printed).getAsJsonObject());
  }

  /** Runs a short program twice, and holds the profile of one run to the spans of the other. */
  public static void assertProfileAgreesWithSpans(Supplier<Jvm> program) {
    ReportJson spans = of(program.get().run().assertSuccess().spansFile());
    ReportJson profile =
        of(program.get().option("sample", "off").run().assertSuccess().spansFile());
    assertThat(spans.rows("totals")).isEmpty();
    assertThat(spans.rows("kernels")).isNotEmpty();
    assertThat(profile.rows("kernels")).allMatch(row -> row.get("total_ns").getAsLong() > 0);
    for (String table : List.of("kernels", "copies", "call_sites", "devices")) {
      String[] fields = {
        "name", "direction", "count", "site", table.equals("copies") ? "bytes" : ""
      };
      assertThat(profile.cells(table, fields))
          .as(table)
          .containsExactlyInAnyOrderElementsOf(spans.cells(table, fields));
    }
  }

  public List<JsonObject> rows(String table) {
    return json.getAsJsonArray(table).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  /** Returns some fields of each row, between spaces. */
  public List<String> cells(String table, String... fields) {
    return rows(table).stream()
        .map(row -> Stream.of(fields).filter(row::has).map(row::get).map(ReportJson::text).toList())
        .map(cells -> String.join(" ", cells))
        .toList();
  }

  private static String text(JsonElement cell) {
    return (cell instanceof JsonObject site ? site.get("location") : cell).getAsString();
  }
}
