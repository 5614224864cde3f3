package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Function;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jocl.CL;

class ClassLoadersIT {
  /** As in OSGi, only {@code java.*} comes from outside. */
  static final class Bundle extends URLClassLoader {
    Bundle(URL... jars) {
      super(jars, null);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      return name.startsWith("java.") || name.startsWith("jdk.internal.reflect.")
          ? ClassLoader.getPlatformClassLoader().loadClass(name)
          : findClass(name);
    }
  }

  public static final class Plugin {
    public static void run(String label) {
      Device device = Device.open();
      Lines.next(label);
      CL.clFinish(device.queue());
      Lines.done();
    }
  }

  static final class Host {
    public static void main(String[] arguments) throws Exception {
      System.setProperty("uniqueLibraryNames", "true"); // lets JOCL load twice
      URL classes = Path.of(arguments[0]).toUri().toURL();
      Path jocl = Path.of(arguments[1]);
      WeakReference<?> bundle = run(new Bundle(classes, jocl.toUri().toURL()), "bundle");

      ModuleLayer boot = ModuleLayer.boot();
      Configuration modules =
          boot.configuration().resolve(ModuleFinder.of(jocl), ModuleFinder.of(), Set.of("jocl"));
      ClassLoader layer = boot.defineModulesWithOneLoader(modules, null).findLoader("jocl");
      run(new URLClassLoader(new URL[] {classes}, layer), "named module");

      for (int i = 0; i < 50 && !bundle.refersTo(null); i++) {
        System.gc();
        Thread.sleep(20);
      }
      System.out.println(bundle.refersTo(null) ? "unloaded" : "kept");
    }

    private static WeakReference<?> run(ClassLoader loader, String label) throws Exception {
      loader.loadClass(Plugin.class.getName()).getMethod("run", String.class).invoke(null, label);
      return new WeakReference<>(loader);
    }
  }

  /** Two copies of JNA, which load at the same time, so that two threads start ByteBuddy. */
  static final class JnaHost {
    public static void main(String[] arguments) throws Exception {
      URL[] jars = {Path.of(arguments[0]).toUri().toURL(), Path.of(arguments[1]).toUri().toURL()};
      List<Callable<Object>> plugins = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        Class<?> plugin = new Bundle(jars).loadClass(JnaPlugin.class.getName());
        plugins.add(() -> plugin.getMethod("run").invoke(null));
      }
      ExecutorService threads = Executors.newCachedThreadPool();
      List<Future<Object>> results = threads.invokeAll(plugins);
      threads.shutdown();
      for (Future<Object> result : results) {
        result.get();
      }
    }
  }

  public static final class JnaPlugin {
    public static void run() {
      Function.getFunction("OpenCL", "clFinish").invokeInt(new Object[] {null});
    }
  }

  @OnEachJdk
  void aTemplateIsCopiedIntoEachLoadersClass(Jdk jdk) {
    Path classes = Folders.TARGET.resolve("test-classes");
    Result result =
        Jvm.app(jdk, JnaHost.class, classes, Folders.TARGET.resolve("lib/jna.jar"))
            .onlyClassPath(classes)
            .run();

    assertThat(result.assertSuccess().notices()).isEmpty();
    assertThat(result.spans().assertContract().named("JNA.clFinish"))
        .extracting(span -> span.text("error.type"))
        .containsExactly("CL_INVALID_COMMAND_QUEUE", "CL_INVALID_COMMAND_QUEUE");
  }

  @OnEachJdk
  void bindingsAreTracedInAnyLoader(Jdk jdk) {
    Path classes = Folders.TARGET.resolve("test-classes");
    Object[] arguments = {classes, Folders.TARGET.resolve("lib/jocl.jar")};
    Result bare = Jvm.app(jdk, Host.class, arguments).onlyClassPath(classes).withoutAgent().run();
    Result result = Jvm.app(jdk, Host.class, arguments).onlyClassPath(classes).run();
    Labelled spans = new Labelled(result.assertSuccess().spans().assertContract());

    assertThat(result.stdout()).isEqualTo(bare.assertSuccess().stdout());
    assertThat(result.notices()).isEmpty();
    for (String label : Set.of("bundle", "named module")) {
      Span span = spans.one(label);
      assertThat(span.name()).isEqualTo("CL.clFinish");
      assertThat(span.children().names()).containsExactly("clFinish");
    }
  }
}
