package loadlab.probe;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Starts a thread each for the readings, the loaded files, the stacks and the calls. */
public final class Probe {
  static final String THREAD_NAME = "loadlab probe";

  private static final long RETRY_MS = 1000;

  /** Work that is done again and again. */
  interface Task {
    /** Gives the milliseconds until the next time. */
    long run() throws Exception;
  }

  private Probe() {}

  public static void start(Instrumentation instrumentation) {
    File inTemp = new File(System.getProperty("java.io.tmpdir"), "loadlab-probe-" + Output.PID + ".jsonl");
    Output readings = new Output(setting("LOADLAB_PROBE_FILE", inTemp));
    Archives.check(readings);
    Reflection reflection = new Reflection(instrumentation);
    Threads threads = new Threads(reflection, readings);
    // Before the service starts: beside its load, the search of a large project would cost the first seconds' stacks.
    OwnCode ownCode = new OwnCode(instrumentation, new Sources(setting("LOADLAB_PROJECT", null)));
    repeat(
        "readings",
        readings::problem,
        () -> new Readings(readings, new RequestPool(reflection), threads, ownCode, instrumentation));

    File loaded = setting("LOADLAB_LOADED_FILE", null);
    if (loaded != null) {
      repeat("what was loaded", readings::problem, () -> new LoadedFiles(instrumentation, new Output(loaded)));
    }

    File stacks = setting("LOADLAB_STACKS_FILE", null);
    if (stacks != null) {
      Requests requests = new Requests(readings, ownCode);
      StackTable table = new StackTable(new Output(stacks));
      repeat("stacks", readings::problem, () -> new Sampler(threads, ownCode, requests, table));
    }

    File calls = setting("LOADLAB_CALLS_FILE", null);
    if (calls != null) recordCalls(instrumentation, reflection, ownCode, new CallLog(new Output(calls)));
  }

  private static void recordCalls(
      Instrumentation instrumentation, Reflection reflection, OwnCode ownCode, CallLog log) {
    repeat("calls", log::problem, () -> log);
    try {
      Class.forName("loadlab.probe.Calls")
          .getDeclaredMethod("start", Instrumentation.class, Reflection.class, OwnCode.class, CallLog.class)
          .invoke(null, instrumentation, reflection, ownCode, log);
    } catch (ClassNotFoundException plainAgent) {
      log.problem("The JVM probe has no hooks, as they could not be built. They need ASM from Maven Central.");
    } catch (ReflectiveOperationException error) {
      Throwable cause = error.getCause() == null ? error : error.getCause();
      log.problem("The JVM probe could not set its hooks (" + cause + ").");
    }
  }

  private static File setting(String name, File otherwise) {
    String path = System.getenv(name);
    return path == null || path.trim().isEmpty() ? otherwise : new File(path.trim()).getAbsoluteFile();
  }

  static void repeat(String subject, Consumer<String> problems, Callable<Task> create) {
    Runnable loop =
        () -> {
          Task task = null;
          for (long pauseMs = 0; ; ) {
            try {
              Thread.sleep(pauseMs);
              pauseMs = RETRY_MS;
              if (task == null) task = create.call();
              pauseMs = task.run();
            } catch (InterruptedException | OutOfMemoryError passing) {
              // A service that is short of memory is when the probe is needed most.
            } catch (Throwable error) {
              problems.accept("The JVM probe could not record " + subject + " (" + error.getClass().getName() + ").");
            }
          }
        };
    // Outside the service's group, which some hosts wait for or interrupt.
    Thread thread = new Thread(Threads.rootGroup(), loop, THREAD_NAME);
    thread.setDaemon(true);
    // The service's default handler may end the process.
    thread.setUncaughtExceptionHandler((ended, error) -> {});
    thread.start();
  }
}
