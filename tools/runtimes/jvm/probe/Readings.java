package loadlab.probe;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Appends one line with the process's figures, twice a second. */
final class Readings implements Probe.Task {
  private static final long INTERVAL_MS = 500;

  private final Output output;
  private final RequestPool pool;
  private final Threads threads;
  private final Contention contention;
  private final Instrumentation instrumentation;
  private final OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
  private long classCount;
  private boolean hasClients;

  Readings(Output output, RequestPool pool, Threads threads, OwnCode ownCode, Instrumentation instrumentation) {
    contention = new Contention(ownCode);
    this.instrumentation = instrumentation;
    this.output = output;
    this.pool = pool;
    this.threads = threads;
  }

  @Override
  public long run() throws IOException {
    Runtime runtime = Runtime.getRuntime();
    long startMs = System.currentTimeMillis();
    Map<String, Number> figures = new LinkedHashMap<>();
    figures.put("timeMs", startMs);
    figures.put("cpuSeconds", system.getProcessCpuTime() / 1e9);
    figures.put("gcPauseSeconds", pauseSeconds());
    figures.put("processors", runtime.availableProcessors());
    figures.put("memoryBytes", residentBytes());
    figures.put("heapBytes", runtime.totalMemory() - runtime.freeMemory());
    figures.put("heapLimitBytes", runtime.maxMemory());
    contention.read(threads.all(), figures);
    try {
      pool.read(figures);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
      output.problem("The JVM probe could not read the server's thread pool (" + error.getClass().getName() + ").");
    }

    StringBuilder fields = new StringBuilder();
    figures.forEach((name, value) -> fields.append(value == null ? "" : ",\"" + name + "\":" + value));
    if (hasClients()) fields.append(",\"hasClients\":true");
    output.append("probe", fields);
    return Math.max(INTERVAL_MS / 2, Math.min(INTERVAL_MS, startMs + INTERVAL_MS - System.currentTimeMillis()));
  }

  private boolean hasClients() {
    long count = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    if (!hasClients && count != classCount) hasClients = Client.isAnyLoaded(instrumentation);
    classCount = count;
    return hasClients;
  }

  /** Some collectors also count the time in which they work beside the service, which is no pause. */
  private double pauseSeconds() {
    return collectors.stream()
            .filter(collector -> !collector.getName().endsWith("Cycles") && !collector.getName().equals("ZGC"))
            .mapToLong(collector -> Math.max(0, collector.getCollectionTime()))
            .sum()
        / 1e3;
  }

  /** Only Linux tells it to a Java program. */
  private static Long residentBytes() throws IOException {
    Path status = Paths.get("/proc/self/status");
    if (!Files.isReadable(status)) return null;
    for (String line : Files.readAllLines(status, StandardCharsets.ISO_8859_1)) {
      if (line.startsWith("VmRSS:")) return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
    }
    return null;
  }
}
