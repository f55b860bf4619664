package com.example.shop;

import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** The shop of tests/runtimes/calls/shop.js, on HikariCP and JDBC. */
public final class Shop {
  private static final String FAULT = System.getenv().getOrDefault("FAULT", "none");
  private static final String ORDERS =
      "SELECT orders.id, customer_id, total, name%s FROM orders JOIN customer ON customer.id = customer_id"
          + " ORDER BY orders.id LIMIT 30";

  private final HikariDataSource pool = new HikariDataSource();
  private final AtomicInteger reports = new AtomicInteger();
  private final Queue<byte[]> kept = new ConcurrentLinkedQueue<>();

  private interface Endpoint {
    Object answer(String id) throws Exception;
  }

  private Shop() throws SQLException {
    URI url = URI.create(System.getenv("DATABASE_URL"));
    pool.setJdbcUrl("jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath());
    pool.setUsername(url.getUserInfo().replaceAll(":.*", ""));
    pool.setPassword(url.getUserInfo().replaceAll(".*:", ""));
    pool.setMaximumPoolSize(FAULT.equals("small-pool") ? 1 : 10);
    pool.setConnectionTimeout(2000);
    try (Connection connection = pool.getConnection()) {
      if (FAULT.equals("dropped-index")) connection.createStatement().execute("DROP INDEX IF EXISTS event_order_id");
    }
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    Shop shop = new Shop();
    int port = Integer.parseInt(System.getenv("PORT"));
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 1024);
    serve(server, "/health", id -> "ok");
    serve(server, "/orders", id -> shop.listOrders());
    serve(server, "/events/", id -> shop.listEvents(Integer.parseInt(id)));
    serve(server, "/price/", id -> shop.price(Integer.parseInt(id)));
    serve(server, "/report", id -> shop.report());
    server.setExecutor(Executors.newFixedThreadPool(200));
    server.start();
  }

  private static void serve(HttpServer server, String path, Endpoint endpoint) {
    server.createContext(
        path,
        exchange -> {
          int status = 200;
          Object reply;
          try {
            reply = endpoint.answer(exchange.getRequestURI().getPath().substring(path.length()));
          } catch (Exception error) {
            error.printStackTrace();
            status = 500;
            reply = "failed";
          }
          byte[] body = reply.toString().getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(status, body.length);
          try (OutputStream stream = exchange.getResponseBody()) {
            stream.write(body);
          }
        });
  }

  private Object listOrders() throws SQLException {
    String sql = String.format(ORDERS, FAULT.equals("larger-reply") ? ", note" : "");
    try (Connection connection = pool.getConnection()) {
      List<List<Object>> orders = read(prepare(connection, sql).executeQuery()); // FAULT:larger-reply
      if (!FAULT.equals("n-plus-one")) return orders;
      for (List<Object> order : orders) {
        PreparedStatement customer = prepare(connection, "SELECT name FROM customer WHERE id = ?", order.get(1));
        order.set(3, read(customer.executeQuery()).get(0).get(0)); // FAULT:n-plus-one
      }
      return orders;
    }
  }

  private Object listEvents(int id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      PreparedStatement events = prepare(connection, "SELECT id, kind FROM event WHERE order_id = ?", id);
      return read(events.executeQuery()); // FAULT:dropped-index
    }
  }

  private Object price(int id) throws SQLException, IOException {
    Object total;
    try (Connection connection = pool.getConnection()) {
      total = read(prepare(connection, "SELECT total FROM orders WHERE id = ?", id).executeQuery());
    }
    URI rate = URI.create(System.getenv("RATES_URL") + "/rates/EUR?ms=" + (FAULT.equals("slow-call") ? 150 : 2));
    try (InputStream reply = rate.toURL().openStream()) { // FAULT:slow-call
      return total + new Scanner(reply, "UTF-8").nextLine();
    }
  }

  private Object report() throws SQLException, InterruptedException {
    if (FAULT.equals("memory-leak")) kept.add(new byte[100_000]); // FAULT:memory-leak
    if (FAULT.equals("connection-leak") && reports.incrementAndGet() % 4 == 0) {
      return pause(pool.getConnection()); // FAULT:connection-leak
    }
    try (Connection connection = pool.getConnection()) { // FAULT:small-pool
      if (FAULT.equals("small-pool")) Thread.sleep(60);
      return pause(connection);
    }
  }

  private static Object pause(Connection connection) throws SQLException {
    return read(prepare(connection, "SELECT pg_sleep(0.03)").executeQuery());
  }

  private static PreparedStatement prepare(Connection connection, String sql, Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int index = 0; index < values.length; index++) statement.setObject(index + 1, values[index]);
    return statement;
  }

  private static List<List<Object>> read(ResultSet result) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) row.add(result.getObject(column));
      rows.add(row);
    }
    result.getStatement().close();
    return rows;
  }
}
