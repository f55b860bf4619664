package loadlab.probe;

import java.util.Arrays;
import java.util.List;

/** Waits for a pooled connection, and its release. A DataSource is a pool if it tells its size: the others wrap one. */
final class PoolHooks {
  private static final String JEDIS = "redis/clients/(jedis/)?util/Pool";
  /** Those of DBCP and Jedis, Tomcat and Druid, c3p0 and Oracle, and H2. */
  private static final String[] SIZE = {"getMaxTotal", "getMaxActive", "getMaxPoolSize", "getMaxConnections"};
  private static final Pool NO_POOL = new Pool(null, 0, null);

  private final Recorder recorder;
  private final Reflection reflection;
  private final WeakIdentityMap<Pool> pools = new WeakIdentityMap<>();
  private final WeakIdentityMap<Call> taken = new WeakIdentityMap<>();

  private static final class Pool {
    final String name;
    final long id;
    final Number size;

    Pool(String name, long id, Number size) {
      this.name = name;
      this.id = id;
      this.size = size;
    }
  }

  PoolHooks(Recorder recorder, Reflection reflection) {
    this.recorder = recorder;
    this.reflection = reflection;
  }

  List<Hook> list() {
    return Arrays.asList(
        // Not its DataSource, which has no name or size until the first connection is taken.
        new Hook("com/zaxxer/hikari/pool/HikariPool", "getConnection", "\\(J", (pool, args) -> take(pool)),
        new Hook(
            Hook.ANY_CLASS,
            "getConnection",
            "\\((Ljava/lang/String;)*\\)Ljava/sql/Connection;",
            (self, args) -> Reflection.isA(self, "javax.sql.DataSource") ? take(self) : null),
        new Hook(".*(Connection|\\$Proxy\\d)[^/]*", "close abort", "", (connection, args) -> release(connection)),
        new Hook("com/zaxxer/hikari/pool/HikariPool", "evictConnection", "", (pool, args) -> release(args[0])),
        new Hook(JEDIS, "getResource", "", (pool, args) -> take(pool)),
        new Hook(JEDIS, "returnResource returnBrokenResource", "", (pool, args) -> release(args[0])));
  }

  private Hook.Exit take(Object source) throws ReflectiveOperationException {
    if (Context.isInDriver()) return null;
    Pool pool = find(source);
    if (pool == NO_POOL) return null;
    Call wait = recorder.pool(pool.name, pool.id, pool.size);
    return Context.enterDriver(
        (connection, error) -> {
          wait.end(error);
          taken.put(connection, wait);
        });
  }

  /** Written first, as another thread may have the connection before this one returns. */
  private Hook.Exit release(Object connection) {
    Call wait = taken.remove(connection);
    if (wait == null) return null;
    recorder.release(wait);
    return Context.enterDriver(null);
  }

  private Pool find(Object source) throws ReflectiveOperationException {
    Pool known = pools.get(source);
    if (known != null) return known;
    synchronized (pools) {
      if (pools.get(source) == null) pools.put(source, describe(source));
      return pools.get(source);
    }
  }

  private Pool describe(Object source) throws ReflectiveOperationException {
    String name = source.getClass().getName();
    Object size;
    if (Reflection.isA(source, "com.zaxxer.hikari.pool.HikariPool")) {
      name = source.toString();
      size = reflection.call(reflection.field(source, "config"), "getMaximumPoolSize");
    } else if (name.equals("io.agroal.pool.DataSource")) {
      name = "Agroal";
      Object settings = reflection.call(reflection.call(source, "getConfiguration"), "connectionPoolConfiguration");
      size = reflection.call(settings, "maxSize");
    } else {
      name = name.endsWith(".DataSource") ? name : name.substring(name.lastIndexOf('.') + 1);
      // Before version 4, Jedis wraps its pool.
      Object inner = reflection.field(source, "internalPool");
      size = reflection.call(inner == null ? source : inner, SIZE);
    }
    if (!(size instanceof Number)) return NO_POOL;
    return new Pool(name, recorder.nextId(), ((Number) size).intValue() > 0 ? (Number) size : null);
  }
}
