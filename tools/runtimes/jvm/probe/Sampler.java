package loadlab.probe;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.RUNNABLE;
import static java.util.stream.Collectors.toList;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Samples stacks by wall clock. Each sample stops the JVM briefly, so its size and rate are held to a budget. */
final class Sampler implements Probe.Task {
  private static final int MAX_THREADS = 128;
  private static final int MAX_DEPTH = 2048;
  private static final double SHARE_OF_TIME = 0.005;
  private static final double SHORTEST_PAUSE_MS = 100;
  private static final double LONGEST_PAUSE_MS = 500;
  private static final long WINDOW_MS = 1000;

  private final ThreadMXBean bean = ManagementFactory.getThreadMXBean();
  private final Threads threads;
  private final OwnCode ownCode;
  private final Frames frames;
  private final Requests requests;
  private final StackTable table;
  private long fromMs = System.currentTimeMillis();
  private long beforeNanos = System.nanoTime();
  private double costMs;

  Sampler(Threads threads, OwnCode ownCode, Requests requests, StackTable table) {
    this.threads = threads;
    this.ownCode = ownCode;
    frames = new Frames(ownCode);
    this.requests = requests;
    this.table = table;
  }

  @Override
  public long run() {
    List<Thread> all = threads.all();
    // Of many threads, a random few stand for all.
    Collections.shuffle(all);
    List<Thread> chosen = all.subList(0, Math.min(all.size(), MAX_THREADS));

    long nowMs = System.currentTimeMillis();
    long nowNanos = System.nanoTime();
    double threadMs = (nowNanos - beforeNanos) / 1e6 * all.size() / chosen.size();
    beforeNanos = nowNanos;
    samplePlatform(chosen.stream().filter(thread -> !Threads.isVirtual(thread)).collect(toList()), threadMs);
    chosen.stream().filter(Threads::isVirtual).forEach(thread -> sampleVirtual(thread, threadMs));

    // An even rhythm could keep step with the service's own.
    double jitter = ThreadLocalRandom.current().nextDouble(0.5, 1.5);
    long pauseMs = (long) (jitter * Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, costMs / SHARE_OF_TIME)));
    if (nowMs + pauseMs - fromMs > WINDOW_MS || nowMs < fromMs) {
      table.write(Math.min(fromMs, nowMs), nowMs);
      fromMs = nowMs;
    }
    return pauseMs;
  }

  private void samplePlatform(List<Thread> chosen, double threadMs) {
    List<Thread> blocked = chosen.stream().filter(thread -> thread.getState() == BLOCKED).collect(toList());
    long startNanos = System.nanoTime();
    ThreadInfo[] infos = bean.getThreadInfo(Threads.platformIds(chosen), MAX_DEPTH);
    costMs += ((System.nanoTime() - startNanos) / 1e6 - costMs) / 4;
    blocked.removeIf(thread -> thread.getState() != BLOCKED);

    for (int index = 0; index < infos.length; index++) {
      if (infos[index] == null) continue;
      Thread.State state = infos[index].getThreadState();
      // While a monitor is between two owners, a dump calls all the threads that queue for it runnable.
      boolean queues = state == RUNNABLE && blocked.contains(chosen.get(index));
      record(queues ? BLOCKED : state, infos[index].getStackTrace(), threadMs);
    }
  }

  /** The state and the stack are read apart, so a thread that moved on in between is judged by its stack alone. */
  private void sampleVirtual(Thread thread, double threadMs) {
    Thread.State state = thread.getState();
    StackTraceElement[] stack = thread.getStackTrace();
    record(thread.getState() == state ? state : RUNNABLE, stack, threadMs);
  }

  private void record(Thread.State state, StackTraceElement[] stack, double threadMs) {
    // A carrier's time is that of the virtual thread on it.
    if (stack.length == 0 || stack[0].getClassName().equals("jdk.internal.vm.Continuation")) return;
    Activity activity = Activity.of(state, stack, ownCode::isOwn);
    if (!requests.counts(stack, activity)) return;
    table.add(frames.describe(stack, state == BLOCKED), activity, threadMs);
  }
}
