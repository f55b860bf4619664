package loadlab.probe;

import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The file of calls. The service's threads only queue their events, and never wait for the disk or for each other. */
final class CallLog implements Probe.Task {
  private static final long INTERVAL_MS = 100;
  private static final long MAX_BYTES = 64L << 20;
  private static final int MAX_LINES_A_WRITE = 1000;

  private final Output output;
  private final long originMicros = System.currentTimeMillis() * 1000 - System.nanoTime() / 1000;
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();
  private final Set<String> said = ConcurrentHashMap.newKeySet();
  private long bytes;
  private volatile boolean isCut;

  CallLog(Output output) {
    this.output = output;
  }

  /** Each of `fields` starts with a comma. */
  void add(String type, String fields) {
    if (!isCut) lines.add(format(type, fields));
  }

  void problem(String sentence) {
    if (said.add(sentence)) add("problem", ",\"problem\":" + Output.quote(sentence));
  }

  void unhooked(String driver) {
    if (said.add(driver)) add("unhooked", ",\"driver\":" + Output.quote(driver));
  }

  @Override
  public synchronized long run() {
    while (!isCut && !lines.isEmpty()) {
      StringJoiner batch = new StringJoiner("\n");
      for (int count = 0; count < MAX_LINES_A_WRITE && !lines.isEmpty(); count++) batch.add(lines.remove());
      bytes += batch.toString().getBytes(StandardCharsets.UTF_8).length + 1;
      isCut = bytes >= MAX_BYTES;
      if (isCut) batch.add(format("cut", ""));
      output.appendLine(batch.toString());
    }
    if (isCut) lines.clear();
    return INTERVAL_MS;
  }

  private String format(String type, String fields) {
    long micros = originMicros + System.nanoTime() / 1000;
    String timeMs = micros / 1000 + "." + String.valueOf(1000 + micros % 1000).substring(1);
    return "{\"type\":\"" + type + "\",\"pid\":" + Output.PID + ",\"timeMs\":" + timeMs + fields + "}";
  }
}
