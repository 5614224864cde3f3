package io.gpuspan.agent.binding.library;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.CarrierAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.ConstantPool;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.model.Notices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The rows of the known libraries, then the user's. A method belongs to the first that has it. */
public final class EntryPointTable extends Binding {
  private final Library[] libraries = Library.values();
  private final Map<Library, List<Row>> builtIn = new ConcurrentHashMap<>();
  private final List<UserRow> usersRows = new ArrayList<>();

  /** Takes the entries of the {@code methods} option, and skips the bad ones. */
  public EntryPointTable(List<String> methods) {
    for (String typed : methods) {
      UserRow row = UserRow.parse(typed);
      if (row != null) {
        usersRows.add(row);
      }
    }
  }

  /** A library's rows are made when its first class loads. */
  private List<? extends Row> rowsFor(String className) {
    for (Library library : libraries) {
      if (className.startsWith(library.root)) {
        if (!builtIn.containsKey(library)) {
          builtIn.putIfAbsent(library, library.rows());
        }
        List<Row> rows = new ArrayList<>(builtIn.get(library));
        rows.addAll(usersRows);
        return rows;
      }
    }
    return usersRows;
  }

  @Override
  public boolean advises(String className) {
    for (Row row : rowsFor(className)) {
      if (row.advises(className)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public @Nullable Advice advise(Member method) {
    for (UserRow row : usersRows) {
      if (row.has(method)) {
        row.matched = true;
      }
    }
    Advice found = null;
    for (Row row : rowsFor(method.owner())) {
      Advice advice = row.advise(method);
      if (advice instanceof EntryAdvice) {
        return advice;
      }
      found = found == null ? advice : found;
    }
    return found;
  }

  @Override
  public List<String> libraries() {
    List<String> names = new ArrayList<>();
    for (Library library : libraries) {
      library.addOwnCode(names);
    }
    return names;
  }

  /** Only exact names are marked: hints cost time for each class that loads. */
  @Override
  public boolean marks(Member callee) {
    for (UserRow row : usersRows) {
      if (row.exactClass != null && row.hasName(callee)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public List<String> callerHints() {
    List<String> simpleNames = new ArrayList<>();
    for (UserRow row : usersRows) {
      if (row.exactClass != null) {
        simpleNames.add(row.exactClass);
      }
    }
    return simpleNames;
  }

  /** A method that may park needs advice around the native methods of its class that it calls. */
  @Override
  public @Nullable Advice adviseNativeCall(Member callee, ConstantPool calleeConstants) {
    boolean mayPark = false;
    for (Row row : rowsFor(callee.owner())) {
      if (row.has(callee)) {
        return null;
      }
      mayPark |= row.mayPark() && row.hasClass(callee.owner());
    }
    return mayPark ? CarrierAdvice.NATIVE_CALL : null;
  }

  /** Says which entries never turned up, since a misspelt name is otherwise just silence. */
  public void reportMissing() {
    List<String> missing = new ArrayList<>();
    for (UserRow row : usersRows) {
      if (!row.matched) {
        missing.add(row.text);
      }
    }
    if (!missing.isEmpty()) {
      Notices.once(
          "methods",
          "methods= matched nothing for "
              + String.join(", ", missing)
              + ": name a class that the application loads and that has the method's body");
    }
  }
}
