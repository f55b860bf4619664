package loadlab.probe;

import java.util.concurrent.atomic.AtomicBoolean;

/** Something that has begun: a request, a query, an outgoing request or a wait for a pool. */
class Call {
  final long id;
  private final CallLog log;
  private final AtomicBoolean hasEnded = new AtomicBoolean();

  Call(long id, CallLog log) {
    this.id = id;
    this.log = log;
  }

  /** Only the first end counts. `error` is null if it succeeded. */
  void end(Throwable error) {
    if (!hasEnded.getAndSet(true)) log.add("end", ",\"id\":" + id + (error == null ? "" : ",\"failed\":true"));
  }

  boolean hasEnded() {
    return hasEnded.get();
  }
}
