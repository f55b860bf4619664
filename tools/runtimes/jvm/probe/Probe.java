package loadlab.probe;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.Callable;

/** Starts a thread each for the readings, the loaded files and the stacks. */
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
    repeat("readings", readings, () -> new Readings(readings, new RequestPool(reflection), threads));

    File loaded = setting("LOADLAB_LOADED_FILE", null);
    if (loaded != null) repeat("what was loaded", readings, () -> new LoadedFiles(instrumentation, new Output(loaded)));

    File stacks = setting("LOADLAB_STACKS_FILE", null);
    if (stacks == null) return;
    // Before the service starts: beside its load, the search of a large project would cost the first seconds' stacks.
    Sources sources = new Sources(setting("LOADLAB_PROJECT", null));
    repeat(
        "stacks",
        readings,
        () -> {
          Frames frames = new Frames(instrumentation, sources);
          return new Sampler(threads, frames, new Requests(readings), new StackTable(new Output(stacks)));
        });
  }

  private static File setting(String name, File otherwise) {
    String path = System.getenv(name);
    return path == null || path.trim().isEmpty() ? otherwise : new File(path.trim()).getAbsoluteFile();
  }

  private static void repeat(String subject, Output problems, Callable<Task> create) {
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
              problems.problem("The JVM probe could not record " + subject + " (" + error.getClass().getName() + ").");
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
