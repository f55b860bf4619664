package loadlab.probe;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What a thread is doing. Its state cannot tell: a socket read is "runnable", and a lock and a future both park. */
enum Activity {
  SLEEP,
  WAIT,
  LOCK,
  IO,
  CPU;

  private static final Pattern JDK = Pattern.compile("(java|javax|jdk|sun|com\\.sun)\\.");
  private static final Pattern TRANSFER =
      Pattern.compile(
          "sun\\.nio\\.(ch|fs)\\.|java\\.net\\.|jdk\\.internal\\.net\\.http\\.|java\\.io\\.\\w*File"
              + "|org\\.apache\\.tomcat\\.util\\.net\\.");
  private static final Pattern NATIVE_TRANSFER =
      Pattern.compile("(?i)poll|kevent|select|accept|^(read|recv|write|send)");
  /** What lies between the code that takes a lock and its wait: the lock, or a collection that has one. */
  private static final Pattern LOCKING =
      Pattern.compile(
          "java\\.util\\.(concurrent\\.(locks\\.|ConcurrentHashMap)|Collections\\$Synchronized|Hashtable|Vector)"
              + "|(sun|jdk\\.internal)\\.misc\\.|jdk\\.internal\\.vm\\.|java\\.lang\\.(VirtualThread|System\\$)");

  /** `stack` starts at the leaf. A lock of the runtime or a library, as for class loading or logs, is a wait. */
  static Activity of(Thread.State state, StackTraceElement[] stack, Predicate<StackTraceElement> isOwn) {
    Activity activity = of(state, stack);
    if (activity != LOCK) return activity;
    for (StackTraceElement frame : stack) {
      if (!LOCKING.matcher(frame.getClassName()).lookingAt()) return isOwn.test(frame) ? LOCK : WAIT;
    }
    return WAIT;
  }

  private static Activity of(Thread.State state, StackTraceElement[] stack) {
    StackTraceElement leaf = stack[0];
    String method = leaf.getMethodName();
    if (state == Thread.State.BLOCKED && !method.startsWith("wait")) return LOCK;
    // A thread that was woken is runnable while it still stands in the call.
    boolean standsInWait = isJdk(leaf) && (method.startsWith("park") || method.startsWith("sleep"));
    if (state != Thread.State.RUNNABLE || standsInWait) return reasonToWait(stack);
    if (!leaf.isNativeMethod()) return CPU;
    if (TRANSFER.matcher(leaf.getClassName()).lookingAt() || NATIVE_TRANSFER.matcher(method).find()) return IO;
    return method.startsWith("wait") ? WAIT : CPU;
  }

  /** The JDK's frames at the leaf tell, and the frame that called them. */
  private static Activity reasonToWait(StackTraceElement[] stack) {
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      if (type.equals("java.lang.Thread") && frame.getMethodName().startsWith("sleep")) return SLEEP;
      if (Contention.isLock(type)) return LOCK;
      if (TRANSFER.matcher(type).lookingAt()) return IO;
      if (!isJdk(frame)) break;
    }
    return WAIT;
  }

  private static boolean isJdk(StackTraceElement frame) {
    return JDK.matcher(frame.getClassName()).lookingAt();
  }
}
