package loadlab.probe;

import static java.util.stream.Collectors.toList;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Waiting for `synchronized` and for the locks of java.util.concurrent. The JVM counts only the first kind, so the time
 * is estimated from the threads found waiting at the user's own locks. The count is a lower bound, and of any lock.
 */
final class Contention {
  private static final int MAX_STACKS = 8;

  private final OwnCode ownCode;
  private final ThreadMXBean bean = ManagementFactory.getThreadMXBean();
  private Map<Long, ThreadInfo> before = new HashMap<>();
  private long beforeNanos = System.nanoTime();
  private long contentions;
  private long waitMs;

  Contention(OwnCode ownCode) {
    this.ownCode = ownCode;
  }

  void read(List<Thread> threads, Map<String, Number> figures) {
    long nowNanos = System.nanoTime();
    waitMs += Math.round(countWaiters(threads) * (nowNanos - beforeNanos) / 1e6);
    beforeNanos = nowNanos;

    Map<Long, ThreadInfo> now = new HashMap<>();
    for (ThreadInfo info : bean.getThreadInfo(Threads.platformIds(threads))) {
      if (info == null) continue;
      now.put(info.getThreadId(), info);
      ThreadInfo earlier = before.get(info.getThreadId());
      contentions += info.getBlockedCount() - (earlier == null ? 0 : earlier.getBlockedCount());
      boolean isNewWait = earlier == null || info.getWaitedCount() > earlier.getWaitedCount();
      if (isNewWait && info.getLockInfo() != null && isLock(info.getLockInfo().getClassName())) contentions++;
    }
    before = now;
    figures.put("lockContentions", contentions);
    figures.put("lockWaitSeconds", waitMs / 1e3);
  }

  static boolean isLock(String className) {
    return className.startsWith("java.util.concurrent.locks.Reentrant")
        || className.startsWith("java.util.concurrent.locks.StampedLock");
  }

  /** Only a stack tells whose lock it is. A stack is dear, so a random few stand for all. */
  private double countWaiters(List<Thread> threads) {
    List<Thread> waiters = threads.stream().filter(Contention::waitsForLock).collect(toList());
    if (waiters.isEmpty()) return 0;
    Collections.shuffle(waiters);
    List<Thread> chosen = waiters.subList(0, Math.min(waiters.size(), MAX_STACKS));
    return (double) waiters.size() * chosen.stream().filter(this::waitsForOwnLock).count() / chosen.size();
  }

  private boolean waitsForOwnLock(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0 && Activity.of(thread.getState(), stack, ownCode::isOwn) == Activity.LOCK;
  }

  private static boolean waitsForLock(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return thread.getState() == Thread.State.BLOCKED || blocker != null && isLock(blocker.getClass().getName());
  }
}
