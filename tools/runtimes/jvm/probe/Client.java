package loadlab.probe;

import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Database drivers and HTTP clients, each known by a class that loads only when it is used. */
final class Client {
  private static final Map<String, Client> BY_CLASS = new HashMap<>();

  /** Null if its calls are recorded. */
  final String unhookedName;

  static {
    add(null, "sun.net.www.protocol.http.HttpURLConnection", "jdk.internal.net.http.HttpClientImpl");
    add(null, "org.apache.http.impl.client.CloseableHttpClient", "okhttp3.OkHttpClient");
    add(null, "org.apache.hc.client5.http.impl.classic.CloseableHttpClient");
    add(null, "reactor.netty.http.client.HttpClientOperations");
    add(null, "redis.clients.jedis.Connection", "io.lettuce.core.RedisChannelHandler");
    add("R2DBC", "io.r2dbc.spi.ConnectionFactoryOptions", "io.r2dbc.spi.Statement");
    add("MongoDB", "com.mongodb.connection.ClusterId");
    add("Cassandra", "com.datastax.oss.driver.internal.core.session.DefaultSession");
    add("Cassandra", "com.datastax.driver.core.Cluster");
    add("Neo4j", "org.neo4j.driver.internal.InternalDriver");
    add("Couchbase", "com.couchbase.client.core.Core");
    add("Redisson", "org.redisson.client.RedisClient");
    add("Memcached", "net.spy.memcached.MemcachedConnection", "net.rubyeye.xmemcached.XMemcachedClient");
    add("Vert.x SQL client", "io.vertx.sqlclient.SqlConnectOptions");
    add("Vert.x Redis client", "io.vertx.redis.client.impl.RedisConnectionManager");
    add("Vert.x HTTP client", "io.vertx.core.http.impl.HttpClientRequestImpl");
    add("Jetty HTTP client", "org.eclipse.jetty.client.HttpExchange");
    add("Jetty HTTP client", "org.eclipse.jetty.client.transport.HttpExchange");
    add("Apache HttpAsyncClient", "org.apache.http.impl.nio.client.CloseableHttpAsyncClientBase");
    add("Apache HttpAsyncClient", "org.apache.hc.client5.http.impl.async.AbstractHttpAsyncClientBase");
    add("AsyncHttpClient", "org.asynchttpclient.DefaultAsyncHttpClient");
    add("Micronaut HTTP client", "io.micronaut.http.client.netty.DefaultHttpClient");
    add("Ktor CIO client", "io.ktor.client.engine.cio.CIOEngine");
    add("gRPC client", "io.grpc.internal.ClientCallImpl");
  }

  private Client(String unhookedName) {
    this.unhookedName = unhookedName;
  }

  /** Null for a class that marks none. */
  static Client markedBy(String className) {
    return BY_CLASS.get(className);
  }

  static boolean isAnyLoaded(Instrumentation instrumentation) {
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (BY_CLASS.containsKey(type.getName())) return true;
      // A JDBC driver. Tomcat loads the interface alone.
      if (Arrays.stream(type.getInterfaces()).anyMatch(each -> each.getName().equals("java.sql.Driver"))) return true;
    }
    return false;
  }

  private static void add(String unhookedName, String... classNames) {
    for (String className : classNames) BY_CLASS.put(className, new Client(unhookedName));
  }
}
