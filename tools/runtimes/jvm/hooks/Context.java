package loadlab.probe;

import java.util.Collections;
import java.util.List;

/** Whose work a thread is doing. */
final class Context {
  static final Context NONE = new Context(null, Collections.emptyList(), Kind.TASK);

  enum Kind {
    /** The server has called the service's handler. */
    HANDLER,
    TASK,
    /** On a thread that the request started, which may live on to do other work. */
    THREAD,
    /** Inside a driver or a pool: what happens there belongs to the call, or is housekeeping. */
    DRIVER
  }

  private static final Context IN_DRIVER = new Context(null, Collections.emptyList(), Kind.DRIVER);
  private static final ThreadLocal<Context> CURRENT =
      new InheritableThreadLocal<Context>() {
        @Override
        protected Context childValue(Context parent) {
          if (parent == null || parent.request == null) return null;
          return new Context(parent.request, parent.origin, Kind.THREAD);
        }
      };

  /** Null outside a request. */
  final Request request;
  /** The own frames that led to this work and are no longer on the stack. */
  final List<Frame> origin;
  final Kind kind;

  Context(Request request, List<Frame> origin, Kind kind) {
    this.request = request;
    this.origin = origin;
    this.kind = kind;
  }

  static Context current() {
    Context context = CURRENT.get();
    return context == null || context.kind == Kind.THREAD && context.request.hasEnded() ? NONE : context;
  }

  static boolean isInDriver() {
    return CURRENT.get() == IN_DRIVER;
  }

  /** Nothing is recorded on this thread until the hooked method ends and `then`, which may be null, has its turn. */
  static Hook.Exit enterDriver(Hook.Exit then) {
    return IN_DRIVER.enter(then);
  }

  void set() {
    CURRENT.set(this);
  }

  /** Holds until the hooked method ends. `then` may be null. */
  Hook.Exit enter(Hook.Exit then) {
    Context before = CURRENT.get();
    Hook.Exit restore =
        (result, error) -> {
          CURRENT.set(before);
          if (then != null) then.exit(result, error);
        };
    set();
    return restore;
  }
}
