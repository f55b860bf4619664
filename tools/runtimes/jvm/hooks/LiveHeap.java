package loadlab.probe;

import java.io.File;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;

/** Forces full collections, and writes what each leaves alive. */
final class LiveHeap implements Probe.Task {
  private static final long INTERVAL_MS = 1500;
  private static final long IDLE_MS = 100;

  private final Recorder recorder;
  private final CallLog log;
  /** loadlab makes this file once it has found a leak. */
  private final File sign = new File(System.getenv("LOADLAB_CALLS_FILE").trim() + ".trace").getAbsoluteFile();
  private final Supplier<Allocations> trace;
  private Allocations allocations;

  LiveHeap(Recorder recorder, CallLog log, Supplier<Allocations> trace) {
    this.recorder = recorder;
    this.log = log;
    this.trace = trace;
  }

  @Override
  public long run() throws Exception {
    if (!recorder.isUnderLoad) return IDLE_MS;
    // Events that are not written yet would count as the service's.
    log.run();
    long startNanos = System.nanoTime();
    if (!collect()) {
      log.problem("This JVM does not collect on demand, so a memory leak cannot be seen.");
      return Long.MAX_VALUE;
    }
    long ms = (System.nanoTime() - startNanos) / 1_000_000;
    log.add("heap", ",\"bytes\":" + countLiveBytes() + ",\"ms\":" + ms);
    if (allocations == null && sign.exists()) allocations = trace.get();
    if (allocations != null) log.add("kept", ",\"sites\":" + allocations.countKept(startNanos));
    // A large heap takes seconds, and the service has to get on in between.
    return Math.max(INTERVAL_MS - ms, 2 * ms);
  }

  private static boolean collect() throws JMException {
    long before = countCollections();
    System.gc();
    if (countCollections() > before) return true;
    // -XX:+DisableExplicitGC leaves this way open.
    ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null);
    return countCollections() > before;
  }

  private static long countCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  /** As of the collection's end: the heap's present use has the garbage made since. */
  private static long countLiveBytes() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage usage = pool.getCollectionUsage();
      if (pool.getType() == MemoryType.HEAP && usage != null) bytes += usage.getUsed();
    }
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      if (pool.getName().equals("direct")) bytes += pool.getMemoryUsed();
    }
    return bytes;
  }
}
