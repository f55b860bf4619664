package com.example.drivers;

import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.mongodb.client.MongoClients;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

final class Databases {
  private static final String POSTGRES = System.getenv("POSTGRES_URL");

  private Databases() {}

  static void addRoutes() {
    String mysql = System.getenv("MYSQL_URL");
    Main.ROUTES.put("/postgresql", () -> useDriver(POSTGRES));
    Main.ROUTES.put("/mysql", () -> useDriver("jdbc:mysql:" + mysql));
    Main.ROUTES.put("/mariadb", () -> useDriver("jdbc:mariadb:" + mysql));
    Main.ROUTES.put("/sqlite", () -> useDriver("jdbc:sqlite::memory:"));
    Main.ROUTES.put("/h2", () -> useDriver("jdbc:h2:mem:"));
    Main.ROUTES.put("/hikari", () -> usePool(hikari()));
    Main.ROUTES.put("/dbcp", () -> usePool(dbcp()));
    Main.ROUTES.put("/tomcat", () -> usePool(tomcat()));
    Main.ROUTES.put("/c3p0", () -> usePool(c3p0()));
    Main.ROUTES.put("/exhausted", Databases::exhaust);
    Main.ROUTES.put("/mongodb", Databases::loadMongoDb);
  }

  static Object selectOne() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
      return connection.createStatement().execute("SELECT 1"); // FAULT:one
    }
  }

  private static Object useDriver(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement plain = connection.createStatement()) {
      connection.isValid(5);
      plain.executeUpdate("CREATE TEMPORARY TABLE item (name varchar(20))"); // FAULT:create
      PreparedStatement insert = connection.prepareStatement("INSERT INTO item VALUES (?)");
      for (String name : new String[] {"secret one", "secret two"}) {
        insert.setString(1, name);
        insert.addBatch();
      }
      insert.executeBatch(); // FAULT:batch
      ResultSet count = connection.prepareStatement("SELECT count(*) FROM item").executeQuery(); // FAULT:count
      count.next();
      try {
        return plain.execute("SELECT missing FROM item"); // FAULT:missing
      } catch (SQLException expected) {
        return count.getInt(1) + " rows";
      }
    }
  }

  private static Object usePool(DataSource pool) throws SQLException {
    for (int turn = 0; turn < 2; turn++) {
      try (Connection connection = pool.getConnection()) { // FAULT:take
        connection.prepareStatement("SELECT 2").executeQuery(); // FAULT:pooled
      }
    }
    return pool.getConnection().isClosed(); // FAULT:keep
  }

  private static Object exhaust() throws SQLException {
    HikariDataSource pool = hikari();
    pool.setMaximumPoolSize(1);
    pool.setConnectionTimeout(1500);
    pool.getConnection();
    return pool.getConnection();
  }

  private static Object loadMongoDb() {
    // It need reach no MongoDB to be loaded, so it gets this service's own port.
    MongoClients.create("mongodb://127.0.0.1:" + System.getenv("PORT")).close();
    return "loaded";
  }

  private static HikariDataSource hikari() {
    HikariDataSource pool = new HikariDataSource();
    pool.setPoolName("orders");
    pool.setJdbcUrl(POSTGRES);
    pool.setMaximumPoolSize(3);
    return pool;
  }

  private static DataSource dbcp() {
    BasicDataSource pool = new BasicDataSource();
    pool.setUrl(POSTGRES);
    pool.setMaxTotal(3);
    pool.setValidationQuery("SELECT 0");
    pool.setTestOnReturn(true);
    pool.setPoolPreparedStatements(true);
    return pool;
  }

  private static DataSource tomcat() {
    org.apache.tomcat.jdbc.pool.DataSource pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setDriverClassName("org.postgresql.Driver");
    pool.setUrl(POSTGRES);
    pool.setInitialSize(1);
    pool.setMaxActive(3);
    pool.setValidationQuery("SELECT 0");
    pool.setTestOnBorrow(true);
    return pool;
  }

  private static DataSource c3p0() {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(POSTGRES);
    pool.setMaxPoolSize(3);
    pool.setPreferredTestQuery("SELECT 0");
    pool.setTestConnectionOnCheckin(true);
    return pool;
  }
}
