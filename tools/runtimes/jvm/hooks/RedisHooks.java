package loadlab.probe;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** The commands of Jedis and Lettuce, by their names alone. */
final class RedisHooks {
  private static final String JEDIS = "redis/clients/jedis/Connection";
  private static final List<String> HOUSEKEEPING = Arrays.asList("AUTH", "CLIENT", "HELLO", "PING", "QUIT", "SELECT");

  private final Recorder recorder;
  private final Reflection reflection;
  private final WeakIdentityMap<Pipeline> pipelines = new WeakIdentityMap<>();

  /** The commands that a connection sent before it read a reply. They are one round trip, and so one query. */
  private static final class Pipeline {
    Call query;
    int unanswered;
  }

  RedisHooks(Recorder recorder, Reflection reflection) {
    this.recorder = recorder;
    this.reflection = reflection;
  }

  List<Hook> list() {
    return Arrays.asList(
        new Hook(JEDIS, "sendCommand", "\\(Lredis/", (connection, args) -> send(connection, args[0])),
        new Hook(JEDIS, "readProtocolWithCheckingBroken", "", (connection, args) -> read(connection)),
        new Hook(
            "io/lettuce/core/RedisChannelHandler",
            "dispatch",
            "\\(Lio/lettuce/core/protocol/RedisCommand;",
            (connection, args) -> dispatch(args[0])));
  }

  private Hook.Exit send(Object connection, Object sent) throws ReflectiveOperationException {
    if (Context.isInDriver()) return null;
    Pipeline open = pipelines.get(connection);
    Pipeline pipeline = open == null ? new Pipeline() : open;
    if (open == null) {
      boolean hasArguments = Reflection.isA(sent, "redis.clients.jedis.CommandArguments");
      Object raw = reflection.call(hasArguments ? reflection.call(sent, "getCommand") : sent, "getRaw");
      pipeline.query = begin((byte[]) raw);
      if (pipeline.query == null) return null;
    }
    // Only now: a first command opens the connection, whose handshake has replies of its own.
    return Context.enterDriver(
        (result, error) -> {
          pipeline.unanswered++;
          pipelines.put(connection, pipeline);
          if (error != null) pipelines.remove(connection).query.end(error);
        });
  }

  private Hook.Exit read(Object connection) {
    Pipeline pipeline = pipelines.get(connection);
    if (pipeline == null) return null;
    return (reply, error) -> {
      if (--pipeline.unanswered > 0 && error == null) return;
      pipelines.remove(connection);
      pipeline.query.end(error);
    };
  }

  private Hook.Exit dispatch(Object command) throws ReflectiveOperationException {
    if (Context.isInDriver() || !Reflection.isA(command, "io.lettuce.core.protocol.CompleteableCommand")) return null;
    Call query = begin((byte[]) reflection.call(reflection.call(command, "getType"), "getBytes"));
    if (query == null) return null;
    BiConsumer<Object, Throwable> end = (result, error) -> query.end(error);
    // Before it is sent, as a reactive command that has its reply takes no more listeners.
    reflection.callWith(command, "onComplete", BiConsumer.class, end);
    return Context.enterDriver(
        (result, error) -> {
          if (error != null) query.end(error);
        });
  }

  private Call begin(byte[] command) {
    String name = new String(command, StandardCharsets.UTF_8).toUpperCase(Locale.ROOT);
    return HOUSEKEEPING.contains(name) ? null : recorder.query(name, "redis");
  }
}
