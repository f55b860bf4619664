package com.example.drivers;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import java.net.URI;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.Pipeline;

final class Caches {
  private Caches() {}

  static void addRoutes() {
    Main.ROUTES.put("/jedis", Caches::useJedis);
    Main.ROUTES.put("/lettuce", Caches::useLettuce);
  }

  private static Object useJedis() {
    try (JedisPool pool = new JedisPool(URI.create(System.getenv("REDIS_URL")));
        Jedis redis = pool.getResource()) { // FAULT:jedis-take
      redis.set("secret", "1"); // FAULT:jedis-set
      Pipeline pipeline = redis.pipelined();
      for (int turn = 0; turn < 5; turn++) pipeline.incr("secret"); // FAULT:jedis-pipeline
      pipeline.sync();
      return redis.get("secret"); // FAULT:jedis-get
    }
  }

  private static Object useLettuce() throws Exception {
    try (StatefulRedisConnection<String, String> redis = RedisClient.create(System.getenv("REDIS_URL")).connect()) {
      redis.sync().set("secret", "1"); // FAULT:lettuce-set
      redis.async().incr("secret").get(); // FAULT:lettuce-incr
      return redis.reactive().get("secret").block(); // FAULT:lettuce-get
    }
  }
}
