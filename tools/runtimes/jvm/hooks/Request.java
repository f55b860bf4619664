package loadlab.probe;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A request that the service got. */
final class Request extends Call {
  /** Of its latest query, whose rows are being read. */
  volatile List<Frame> queryFrames = Collections.emptyList();
  /** For each of an ORM's lazy objects, the frames of the query that gave it. */
  final Map<Object, List<Frame>> lazyObjects = Collections.synchronizedMap(new IdentityHashMap<>(2));

  Request(long id, CallLog log) {
    super(id, log);
  }

  @Override
  void end(Throwable error) {
    super.end(error);
    lazyObjects.clear();
    queryFrames = Collections.emptyList();
  }
}
